"""Writes a copy of a store that fires nothing."""

import os
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from scheduler_tui.errors import BadInput, Conflict
from storage.database import Database
from storage.migrations.upgrade import FORMATS, migrate
from storage.sqlite.connection import SqliteDatabase
from storage.sqlite.drafts import SIDE_FILES, draft_before_migration, draft_of, seal
from storage.store_copy import copy_tables, copy_to_file


def back_up(source: Database, target: Path, now: datetime, *, replace: bool = False) -> None:
    _check_target(source, target, replace)
    with draft_of(target) as draft:
        if isinstance(source, SqliteDatabase):
            source.copy_to(draft)
        else:
            copy_to_file(source, draft)
        with closing(SqliteDatabase(draft, patience=1.0)) as copy:
            seal(copy, now)
        _check_target(source, target, replace)


def copy_before_migration(source: Database, version: int, target: Path) -> None:
    """Table by table, into a file of that format. The source must be in a transaction."""
    with (
        draft_before_migration(target) as draft,
        closing(SqliteDatabase(draft, patience=1.0)) as copy,
    ):
        migrate(copy, FORMATS[:version])
        with copy.transaction():
            copy_tables(source, copy)
        seal(copy, datetime.now(UTC), before_migration=True)


def _check_target(source: Database, target: Path, replace: bool) -> None:
    if str(target.resolve()) in [source.location + suffix for suffix in ("", *SIDE_FILES)]:
        raise BadInput(f"{target} is the store itself; name another file", field="file")
    if not target.parent.is_dir():
        raise BadInput(f"there is no folder {target.parent}; make it first", field="file")
    if target.exists() and not target.is_file():
        raise BadInput(f"{target} is not a file; give a file's name", field="file")
    if os.path.lexists(target) and not replace:
        raise Conflict(f"{target} exists; name another file, or replace it with --force")
    # SQLite would take these for changes to the new file.
    if any(os.path.exists(f"{target}{suffix}") for suffix in SIDE_FILES):
        raise Conflict(f"{target} is a store that is in use, or was not closed; name another file")
