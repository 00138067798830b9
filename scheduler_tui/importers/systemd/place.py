"""A timer as a place of jobs. A drop-in with a condition that never holds takes it over.

Unlike disabling or masking, that works wherever the timer lies, outlasts an upgrade of its
package, and is undone by removing one file.
"""

import ctypes
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from scheduler_tui.errors import NotAllowed, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.systemd.systemctl import Systemctl
from scheduler_tui.importers.systemd.timers import Timer
from scheduler_tui.importers.systemd.units import TAKEN_OVER, Manager
from scheduler_tui.model.schedule import Schedule

_DROP_IN = b"""\
# The scheduler runs this job now. `scheduler export --hand-back --all` gives it back.
[Unit]
ConditionPathExists=!/
"""
# The empty setting clears all of a timer's times.
_NEVER = b"[Timer]\nOnCalendar=\nOnCalendar=2199-01-01\n"


@frozen
class TimerPlace:
    timer: Timer
    runner = "systemd"

    @property
    def label(self) -> str:
        owner = self.timer.manager.owner
        return f"{self.timer.name} of {owner.name}" if owner else self.timer.name

    @property
    def key(self) -> str:
        """Where an administrator's own copy of it would lie, which is a name that finds it."""
        return str(self.timer.manager.own_folder / self.timer.name)

    @property
    def naming(self) -> list[str]:
        return ["--system", self.key if self.timer.manager.owner else self.timer.name]

    @property
    def source(self) -> str:
        manager = self.timer.manager
        whose = manager.loose or (manager.owner and manager.owner.name)
        return f"timer:{whose}/{self.timer.name}" if whose else f"timer:{self.timer.name}"

    @property
    def systemctl(self) -> Systemctl | None:
        """None if its systemd is not running, and so only the files count."""
        manager = self.timer.manager
        user = manager.owner.name if manager.owner else None
        return Systemctl(user) if manager.is_running else None

    def next_elapse(self) -> datetime | None:
        return self.systemctl.next_elapse(self.timer.name) if self.systemctl else None

    @property
    def _drop_in(self) -> Path:
        return Path(f"{self.key}.d", TAKEN_OVER)

    def read(self) -> bytes:
        return _DROP_IN if os.path.exists(self._drop_in) else b""

    def write(self, content: bytes) -> None:
        try:
            self._take_over() if content else self._hand_back()
        except OSError as error:
            kind = NotAllowed if isinstance(error, PermissionError) else SchedulerError
            raise kind(f"cannot change {self._drop_in}: {error.strerror}") from None

    def _take_over(self) -> None:
        self._write_drop_in(_DROP_IN)
        if systemctl := self.systemctl:
            systemctl("stop", "--", self.timer.name)
            systemctl("daemon-reload")

    def _hand_back(self) -> None:
        """systemd must not make up for the runs that were made here."""
        if not (systemctl := self.systemctl):
            self._remove_drop_in()
            return
        name = self.timer.name
        # Some versions count from a timer's previous start. So it starts once, with nothing due.
        self._write_drop_in(_NEVER)
        systemctl("daemon-reload")
        systemctl("start", "--", name)
        systemctl("stop", "--", name)
        self._remove_drop_in()
        systemctl("daemon-reload")
        # A persistent timer counts from its stamp.
        with suppress(SchedulerError):
            systemctl("clean", "--what=state", "--", name)
        systemctl("start", "--", name)

    def _write_drop_in(self, content: bytes) -> None:
        file = self._drop_in
        with _as_owner(self.timer.manager):
            file.parent.mkdir(0o755, parents=True, exist_ok=True)
            with replacing(file, 0o644) as draft:
                draft.write_bytes(content)

    def _remove_drop_in(self) -> None:
        manager = self.timer.manager
        with _as_owner(manager):
            self._drop_in.unlink(missing_ok=True)
            if not manager.is_running:
                (manager.stamp_folder / f"stamp-{self.timer.name}").unlink(missing_ok=True)
            with suppress(OSError):
                self._drop_in.parent.rmdir()

    def marks(self, content: bytes) -> dict[str, str]:
        return {self.source: f"{self.label} stays stopped"} if content else {}

    def taken(self, content: bytes, lines: Mapping[str, int]) -> bytes:
        return _DROP_IN

    def given_back(
        self, content: bytes, sources: Collection[str], schedules: Mapping[str, Schedule]
    ) -> bytes:
        return b"" if self.source in sources else content


@contextmanager
def _as_owner(manager: Manager) -> Iterator[None]:
    """So that no link in a home can lead root's write elsewhere."""
    if manager.owner is None or os.geteuid() != 0 or sys.platform != "linux":
        yield
        return
    # Unlike `seteuid`, this leaves the app's other threads as they are.
    libc = ctypes.CDLL(None)
    libc.setfsuid(manager.home.stat().st_uid)
    try:
        yield
    finally:
        libc.setfsuid(0)
