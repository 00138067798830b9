"""SQLite's failures in plain words, each with what to do about it."""

import sqlite3
from pathlib import Path

from scheduler_tui.errors import StoreBusy, StoreUnavailable

NOT_A_STORE = "is not a scheduler store; name another file"
_ADVICE = {
    "SQLITE_BUSY": "is locked by another process; try again when that has finished",
    "SQLITE_FULL": "cannot be written: the disk is full; free some room",
    "SQLITE_NOTADB": NOT_A_STORE,
    "SQLITE_CORRUPT": "is damaged; run `scheduler doctor`, and restore a backup",
    "SQLITE_READONLY": "is read-only; check the permissions of the file and its folder",
    "SQLITE_CANTOPEN": "cannot be opened; check the permissions of the file and its folder",
    "SQLITE_IOERR": "cannot be read or written; is the disk full or failing?",
}


def explained(path: Path, error: sqlite3.Error) -> StoreUnavailable:
    advice = _ADVICE.get(_code(error), f"failed: {error}")
    kind = StoreBusy if _code(error) == "SQLITE_BUSY" else StoreUnavailable
    return kind(f"{path} {advice}", field="store")


def _code(error: sqlite3.Error) -> str:
    """The primary result code, without the extended part."""
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
