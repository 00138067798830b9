"""Notices that another version has been installed over the running one."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import scheduler_tui
from scheduler_tui.engine.children import SCHEDULER

# Every installer writes this file anew, and it holds the version.
_MARK = scheduler_tui.__file__
_PACKAGES = [Path(_MARK).parents[1] / name for name in ("scheduler_tui", "storage")]
_QUIET = 1.0
# Less than the minute after which a run counts as missed.
PATIENCE = 30.0

_Stamp = tuple[int, int, int] | None


class ProgramMonitor:
    def __init__(self, say: Callable[[str], None], is_stopping: Callable[[], bool]) -> None:
        self._say = say
        self._is_stopping = is_stopping
        self._own = _stamp(_MARK)
        # The files of an install that does not work, and when to look at them again.
        self._broken: dict[Path, _Stamp] | None = None
        self._next_look = 0.0

    def is_replaced(self) -> bool:
        """Waits for an install that is under way: a job could need a file that is not there yet."""
        if _stamp(_MARK) == self._own or time.monotonic() < self._next_look:
            return False
        if (files := _files()) != self._broken:
            deadline = time.monotonic() + PATIENCE
            while not self._is_stopping() and time.monotonic() < deadline:
                time.sleep(_QUIET)
                earlier, files = files, _files()
                if files == earlier and _starts() and files == _files():
                    return not self._is_stopping()
            self._broken = files
            if not self._is_stopping():
                self._say("the installed program has changed and does not start; install it again")
        elif _starts():
            # What it lacked was a library.
            return not self._is_stopping()
        self._next_look = time.monotonic() + PATIENCE
        return False


def _stamp(path: str | Path) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _files() -> dict[Path, _Stamp]:
    # Unlike `rglob`, a walk passes over a folder that is deleted under it.
    folders = (found for package in _PACKAGES for found in os.walk(package))
    paths = (Path(folder, name) for folder, _, names in folders for name in names)
    return {path: _stamp(path) for path in paths if path.suffix == ".py"}


def _starts() -> bool:
    """Asking the daemon for its help loads all its code, and touches no store."""
    try:
        done = subprocess.run([*SCHEDULER, "daemon", "--help"], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
