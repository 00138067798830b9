"""A backup while it is written. It appears whole and sealed, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from scheduler_tui.errors import SchedulerError, StoreUnavailable
from scheduler_tui.timing.text.instants import format_second
from storage.codecs import microseconds
from storage.database import Database

SIDE_FILES = ("-wal", "-shm")


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Gives a file to fill, which then takes the target's place."""
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Beside the target, because only a move within one file system is all or nothing.
        with tempfile.TemporaryDirectory(prefix=".scheduler-backup-", dir=target.parent) as folder:
            yield (draft := Path(folder) / "draft")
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


@contextmanager
def draft_before_migration(target: Path) -> Iterator[Path]:
    """It replaces what an earlier try at the migration left."""
    try:
        with draft_of(target) as draft:
            yield draft
            for suffix in SIDE_FILES:
                Path(f"{target}{suffix}").unlink(missing_ok=True)
    except SchedulerError as error:
        raise StoreUnavailable(f"it cannot be migrated: {error.message}", field="store") from None


def seal(copy: Database, now: datetime, *, before_migration: bool = False) -> None:
    """In plain SQL, because opening it as a store would migrate it."""
    occasion = " before a migration" if before_migration else ""
    reason = (
        f"this is a backup, made {format_second(now)}{occasion};"
        " no loop works on it until `scheduler store review` unseals it"
    )
    # Only a backup that somebody asked for brings back a store that has moved.
    which = "WHERE moved = 0" if before_migration else ""
    with copy.transaction():
        copy.query(f"UPDATE scheduler_store SET sealed = ?, moved = 0 {which}", (reason,))
        copy.query("UPDATE hosts SET stopped_at = ? WHERE stopped_at IS NULL", (microseconds(now),))
    # Closing would do the same, but keep quiet about a full disk.
    copy.query("PRAGMA wal_checkpoint(TRUNCATE)")
