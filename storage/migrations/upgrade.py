"""Brings a store to this program's format. A released format is never edited: add the next."""

from collections.abc import Callable, Sequence

from scheduler_tui.errors import StoreTooNew
from storage.database import Database
from storage.migrations import format_1, format_2

Migration = Callable[[Database], None]
FORMATS: tuple[Migration, ...] = (format_1.migrate, format_2.migrate)


def migrate(database: Database, formats: Sequence[Migration] = FORMATS) -> None:
    if (version := _version(database)) == len(formats):
        return
    check_version(database, version, len(formats))
    with database.migration():
        # Read again under the lock: another process may have been first.
        version = _version(database)
        check_version(database, version, len(formats))
        if 0 < version < len(formats):
            database.back_up_before_migration(version)
            database.before_migration()
        for migration in formats[version:]:
            migration(database)
        if version == 0:
            from uuid import uuid4

            database.query(
                "INSERT INTO scheduler_store (uuid, version) VALUES (?, 0)", (str(uuid4()),)
            )
        database.query("UPDATE scheduler_store SET version = ?", (len(formats),))
        database.after_migration()


def check_version(database: Database, version: int, known: int = len(FORMATS)) -> None:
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
