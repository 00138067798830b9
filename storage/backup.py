"""Writes a copy of a store that fires nothing. It appears whole, or not at all."""

import os
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from scheduler_tui.errors import BadInput, Conflict, SchedulerError, StoreUnavailable
from scheduler_tui.timing.instants import format_second
from storage.copying import copy_to_file
from storage.database import Database
from storage.sqlite import SqliteDatabase
from storage.store import SqlStore

_SIDE_FILES = ("-wal", "-shm")


def back_up(source: Database, target: Path, now: datetime, *, replace: bool = False) -> None:
    _check_target(source, target, replace)
    try:
        # Beside the target, because only a move within one file system is all or nothing.
        with tempfile.TemporaryDirectory(prefix=".scheduler-backup-", dir=target.parent) as folder:
            draft = Path(folder) / "draft"
            if isinstance(source, SqliteDatabase):
                source.copy_to(draft)
            else:
                copy_to_file(source, draft)
            _seal(draft, now)
            _check_target(source, target, replace)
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


def _seal(path: Path, now: datetime) -> None:
    database = SqliteDatabase(path, patience=1.0)
    with closing(SqlStore(database)) as copy:
        # The database's own, because the copy of a store that has moved takes no other.
        with database.transaction():
            copy.seal(
                f"this is a backup, made {format_second(now)};"
                " no loop works on it until `scheduler store review` unseals it"
            )
            for host in copy.hosts.all():
                copy.hosts.update(host, stopped_at=host.stopped_at or now)
        # Closing would do the same, but keep quiet about a full disk.
        database.query("PRAGMA wal_checkpoint(TRUNCATE)")
