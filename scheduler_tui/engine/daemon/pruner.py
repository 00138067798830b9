"""When a host prunes the store and trims its daemon's log."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from scheduler_tui.model import limits
from scheduler_tui.workspace.spool import HostFolder, write_file
from scheduler_tui.workspace.upkeep.retention import Sweep
from scheduler_tui.workspace.workspace import Workspace

_EVERY = timedelta(hours=6)
_LOG_BYTES = limits.MIB


class Pruner:
    def __init__(self, ws: Workspace, folder: HostFolder) -> None:
        self._ws = ws
        self._log = folder.log
        # A file, so that ticks, which remember nothing, do not prune each minute.
        self._stamp = folder.path / "pruned"
        self._sweep: Sweep | None = None
        self._last: datetime | None = None
        with suppress(OSError, ValueError):
            self._last = datetime.fromisoformat(self._stamp.read_text(encoding="utf-8"))

    def is_due(self, now: datetime) -> bool:
        return self._last is None or not self._last <= now < self._last + _EVERY

    def do_some(self) -> None:
        """One short transaction at most."""
        self._sweep = self._sweep or Sweep(self._ws)
        if not self._sweep.advance():
            self._done()

    def do_all(self) -> None:
        if self.is_due(self._ws.now()):
            Sweep(self._ws).finish()
            self._done()

    def _done(self) -> None:
        self._sweep, self._last = None, self._ws.now()
        with suppress(OSError):
            write_file(self._stamp, self._last.isoformat().encode())
        with suppress(OSError):
            _trim(self._log)


def _trim(log: Path) -> None:
    """In place, because the daemon has it open. Its end is kept beside it."""
    if log.stat().st_size > _LOG_BYTES:
        with log.open("r+b") as file:
            file.seek(-_LOG_BYTES, os.SEEK_END)
            write_file(log.with_name(log.name + ".1"), file.read())
            file.truncate(0)
