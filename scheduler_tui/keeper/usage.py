"""The processor time and the memory of a job, without those of what started it."""

import sys

from scheduler_tui.keeper.files import best_effort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resource import struct_rusage

_UNIT = 1 if sys.platform == "darwin" else 1024
# The kernel's counts of pages are not exact.
_MARGIN = 1.1


class Meter:
    """On Linux a process inherits the peak of whatever it was before it became the job.

    So a peak that is no higher says only that the job was small, and is given as 0.
    """

    def __init__(self) -> None:
        self._keepers_peak = 0

    def read(
        self, usage: "struct_rusage", launchers: tuple[float, int] | None
    ) -> tuple[float, int]:
        """Seconds and bytes."""
        # Asked again only for a job that seems larger, so a small one costs no system call.
        if launchers is None and usage.ru_maxrss > self._keepers_peak * _MARGIN:
            self._keepers_peak = _own_peak()
        seconds, inherited = launchers or (0.0, self._keepers_peak)
        peak = usage.ru_maxrss * _UNIT if usage.ru_maxrss > inherited * _MARGIN else 0
        return round(max(0.0, usage.ru_utime + usage.ru_stime - seconds), 3), peak


def _own_peak() -> int:
    """`getrusage` would give the loop's, which the keeper inherited in the same way."""
    with best_effort, open("/proc/self/status", "rb") as file:
        return next((int(line.split()[1]) for line in file if line.startswith(b"VmHWM:")), 0)
    return 0
