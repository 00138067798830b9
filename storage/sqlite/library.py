"""Opens a file with sqlite-utils, leaving out whatever else that library would pick up."""

import sqlite3
from pathlib import Path

from scheduler_tui.optional_imports import hidden

# It imports these if they are installed. The first two would slow every command down, and the
# last would replace Python's SQLite with one that raises other exceptions.
_UNWANTED = ("pandas", "numpy", "pysqlite3")


with hidden(*_UNWANTED):
    import sqlite_utils


def without_plugins(source: Path | sqlite3.Connection) -> sqlite_utils.Database:
    return sqlite_utils.Database(source, execute_plugins=False, recursive_triggers=False)


def open_file(path: Path, patience: float) -> sqlite_utils.Database:
    """With no transaction but those that the caller begins."""
    file = without_plugins(path)
    file.conn.isolation_level = None
    file.execute(f"PRAGMA busy_timeout = {round(patience * 1000)}")
    return file
