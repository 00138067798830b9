"""Brings a store to this program's format. A released script is never edited: add the next."""

from collections.abc import Sequence

from scheduler_tui.errors import StoreTooNew
from storage.database import Database
from storage.migrations.format_1 import FORMAT_1

SCRIPTS: tuple[str, ...] = (FORMAT_1,)


def migrate(database: Database, scripts: Sequence[str] = SCRIPTS) -> None:
    if _version(database) == len(scripts):
        return
    with database.transaction():
        # Read again under the lock: another process may have been first.
        version = _version(database)
        check_version(database, version, len(scripts))
        if 0 < version < len(scripts):
            database.back_up_before_migration(version)
        for script in scripts[version:]:
            for statement in database.spelled(script).split(";"):
                if statement.strip():
                    database.query(statement)
        if version == 0:
            from uuid import uuid4

            database.query(
                "INSERT INTO scheduler_store (uuid, version) VALUES (?, 0)", (str(uuid4()),)
            )
        database.query("UPDATE scheduler_store SET version = ?", (len(scripts),))
        database.after_migration()


def check_version(database: Database, version: int, known: int = len(SCRIPTS)) -> None:
    if version > known:
        raise StoreTooNew(
            f"{database.location} has format {version}, newer than this program's {known};"
            " upgrade scheduler-tui",
            field="store",
        )


def _version(database: Database) -> int:
    if not database.has_table("scheduler_store"):
        return 0
    return int(database.query("SELECT version FROM scheduler_store")[0][0])
