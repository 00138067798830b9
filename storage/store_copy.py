"""Copies every table from one database to another of the same format."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from storage.database import Database
from storage.migrations.upgrade import migrate
from storage.sqlite.connection import SqliteDatabase
from storage.where import marks

_BATCH = 100
# The tables of every format, each after those that it refers to.
_ORDER = (
    *("scheduler_store", "people", "environments", "hosts", "pools", "flow_versions"),
    *("deployments", "schedules", "pauses", "changes", "events", "rules", "deliveries"),
    *("hooks", "run_counts"),
    *("triggers", "signals", "arrivals"),
    *("runs", "steps", "tasks", "attempts", "output", "slots", "mutes", "requests"),
)


def copy_tables(source: Database, target: Database) -> Counter[str]:
    """Replaces all that the target holds, and counts the rows. Both must be in a transaction."""
    copied: Counter[str] = Counter()
    tables = sorted(source.tables(), key=_ORDER.index)
    for table in reversed(tables):
        # That one row is the write lock, so it is changed in place.
        if table != "scheduler_store":
            target.query(f"DELETE FROM {table}")
    for table in tables:
        columns = source.columns(table)
        listed = ", ".join(f'"{column}"' for column in columns)
        order = "ORDER BY id" if "id" in columns else ""
        row_marks = f"({marks(columns)})"
        for rows in source.batches(f"SELECT {listed} FROM {table} {order}", _BATCH):
            values = [value for row in rows for value in row]
            if table == "scheduler_store":
                target.query(f"UPDATE {table} SET ({listed}) = {row_marks}", values)
            else:
                all_marks = ", ".join([row_marks] * len(rows))
                target.query(f"INSERT INTO {table} ({listed}) VALUES {all_marks}", values)
            copied[table] += len(rows)
        # Ids of rows that were removed must stay used.
        if "id" in columns and (last := source.last_id(table)):
            target.set_last_id(table, last)
    return copied


def copy_to_file(source: Database, path: Path) -> None:
    """Writes one moment of the source to a new SQLite file, holding up no writer."""
    with closing(SqliteDatabase(path, patience=1.0)) as target:
        migrate(target)
        with source.snapshot(), target.transaction():
            copy_tables(source, target)
