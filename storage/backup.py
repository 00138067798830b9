"""Writes a copy of a store that fires nothing. It appears whole, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from scheduler_tui.errors import BadInput, Conflict, SchedulerError, StoreUnavailable
from scheduler_tui.timing.text.instants import format_second
from storage.codecs import microseconds
from storage.database import Database
from storage.sqlite.connection import SqliteDatabase
from storage.store_copy import copy_to_file

_SIDE_FILES = ("-wal", "-shm")


def back_up(source: Database, target: Path, now: datetime, *, replace: bool = False) -> None:
    _check_target(source, target, replace)
    with _sealed_draft(target, now) as draft:
        if isinstance(source, SqliteDatabase):
            source.copy_to(draft)
        else:
            copy_to_file(source, draft)
        _check_target(source, target, replace)


@contextmanager
def draft_before_migration(target: Path) -> Iterator[Path]:
    """Gives a file to fill. It replaces what an earlier try at the migration left."""
    try:
        with _sealed_draft(target, datetime.now(UTC), before_migration=True) as draft:
            yield draft
            for suffix in _SIDE_FILES:
                Path(f"{target}{suffix}").unlink(missing_ok=True)
    except SchedulerError as error:
        raise StoreUnavailable(f"it cannot be migrated: {error.message}", field="store") from None


@contextmanager
def _sealed_draft(target: Path, now: datetime, *, before_migration: bool = False) -> Iterator[Path]:
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Beside the target, because only a move within one file system is all or nothing.
        with tempfile.TemporaryDirectory(prefix=".scheduler-backup-", dir=target.parent) as folder:
            yield (draft := Path(folder) / "draft")
            _seal(draft, now, before_migration)
            draft.replace(target)
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise SchedulerError(f"{target} cannot be written: {error.strerror}") from None
    except StoreUnavailable as error:
        raise SchedulerError(f"{target} was not written: {error}") from None


def _check_target(source: Database, target: Path, replace: bool) -> None:
    if str(target.resolve()) in [source.location + suffix for suffix in ("", *_SIDE_FILES)]:
        raise BadInput(f"{target} is the store itself; name another file", field="file")
    if not target.parent.is_dir():
        raise BadInput(f"there is no folder {target.parent}; make it first", field="file")
    if target.exists() and not target.is_file():
        raise BadInput(f"{target} is not a file; give a file's name", field="file")
    if os.path.lexists(target) and not replace:
        raise Conflict(f"{target} exists; name another file, or replace it with --force")
    # SQLite would take these for changes to the new file.
    if any(os.path.exists(f"{target}{suffix}") for suffix in _SIDE_FILES):
        raise Conflict(f"{target} is a store that is in use, or was not closed; name another file")


def _seal(path: Path, now: datetime, before_migration: bool) -> None:
    """In plain SQL, because opening it as a store would migrate it."""
    occasion = " before a migration" if before_migration else ""
    reason = (
        f"this is a backup, made {format_second(now)}{occasion};"
        " no loop works on it until `scheduler store review` unseals it"
    )
    # Only a backup that somebody asked for brings back a store that has moved.
    which = "WHERE moved = 0" if before_migration else ""
    with closing(SqliteDatabase(path, patience=1.0)) as copy:
        with copy.transaction():
            copy.query(f"UPDATE scheduler_store SET sealed = ?, moved = 0 {which}", (reason,))
            copy.query(
                "UPDATE hosts SET stopped_at = ? WHERE stopped_at IS NULL", (microseconds(now),)
            )
        # Closing would do the same, but keep quiet about a full disk.
        copy.query("PRAGMA wal_checkpoint(TRUNCATE)")
