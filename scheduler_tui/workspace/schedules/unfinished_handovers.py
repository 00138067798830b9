"""Notes a take-over or a hand-back while it writes, so that one that is killed is not forgotten."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from scheduler_tui.files import replacing
from scheduler_tui.frozen import frozen
from scheduler_tui.workspace.workspace import Workspace

_FILE = "unfinished"


@frozen
class Move:
    # Those of the schedules that change hands.
    sources: list[str]
    # The crontab's path, or "" for the user's own. Version 0.1.0 did not note it.
    place: str | None = None
    trouble: str = "a take-over or a hand-back was cut short, so its jobs may run nowhere or twice"
    remedy: str = "repeat `scheduler import crontab --take-over` or `scheduler export --hand-back`"


@contextmanager
def moving(ws: Workspace) -> Iterator[None]:
    """While this lock is held, the note is of a move that is still under way."""
    with _locked(ws.spool.crontab_backups, fcntl.LOCK_EX):
        yield


def cut_short(ws: Workspace) -> list[tuple[Move, datetime]]:
    """The moves of every user whose notes we may read, and when they were noted."""
    found = []
    for folder in ws.spool.everyones_crontab_backups():
        with suppress(OSError), _locked(folder, fcntl.LOCK_SH | fcntl.LOCK_NB):
            noted = datetime.fromtimestamp((folder / _FILE).stat().st_mtime, UTC)
            found += [(move, noted) for move in _read(folder)]
    return found


def unfinished_at(ws: Workspace, place: str) -> Move | None:
    moves = _read(ws.spool.crontab_backups)
    return next((move for move in moves if move.place in (place, None)), None)


def set_unfinished(ws: Workspace, place: str, move: Move | None) -> None:
    folder = ws.spool.crontab_backups
    moves = [each for each in _read(folder) if each.place not in (place, None)]
    moves += [move] if move else []
    if not moves:
        (folder / _FILE).unlink(missing_ok=True)
        return
    with replacing(folder / _FILE) as draft:
        draft.write_text(json.dumps([asdict(each) for each in moves]), encoding="utf-8")


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _read(folder: Path) -> list[Move]:
    try:
        text = (folder / _FILE).read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, PermissionError):
        return []
    with suppress(ValueError, TypeError):
        return [Move(**each) for each in json.loads(text)]
    # As 0.1.0 wrote it: a source on each line.
    return [Move(text.split())]
