"""Holds re-runnable jobs to their leases, whatever becomes of the loop or of the keeper.

The keeper asks a job to end when its lease runs out. A guard, which is a fork of the keeper, kills
what is left a grace later, or at once if the keeper dies.
"""

import os
import select
import sys
import time

from scheduler_tui.keeper.files import best_effort
from scheduler_tui.keeper.sessions import kill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container

# A sleep's own clock stops in a suspend, so the lease's is read this often.
LOOK_EVERY = 0.25
# On macOS, CLOCK_MONOTONIC goes on in a suspend.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_OWN_FILES = "/dev/fd" if sys.platform == "darwin" else "/proc/self/fd"


def lease_clock() -> float:
    """The same in all of a machine's processes. Nobody sets it, and it counts a suspend."""
    return time.clock_gettime(_CLOCK)


class Lease:
    def __init__(self, until: float, grace: float) -> None:
        self.until = until
        self.grace = grace
        # The job's, once it has one.
        self.session = 0
        self.is_needed = True

    @property
    def has_run_out(self) -> bool:
        return lease_clock() >= self.until


class Leases:
    def __init__(self) -> None:
        self._by_attempt: dict[int, Lease] = {}
        self._guard = 0
        self._orders = -1

    def __bool__(self) -> bool:
        return bool(self._by_attempt)

    def add(self, attempt: int, lease: Lease) -> None:
        self._by_attempt[attempt] = lease

    def renew(self, attempt: int, until: float) -> None:
        """Never one that has run out: another host may have counted on that."""
        lease = self._by_attempt.get(attempt)
        if lease and not lease.has_run_out and until > lease.until:
            lease.until = until
            self._tell(attempt, lease.session)

    def enrolment(self, attempt: int) -> "Callable[[], None]":
        """For the job's process to call before it becomes the job, which so is never unguarded."""
        self._have_guard()
        lease = self._by_attempt[attempt]
        return lambda: self._order(attempt, os.getpid(), lease)

    def note_exit(self, pid: int) -> None:
        if pid == self._guard:
            os.close(self._orders)
            self._guard = 0

    def tend(self, ending: "Container[int]") -> None:
        """A job that is being ended stays guarded until the last of its session has gone."""
        for attempt, lease in list(self._by_attempt.items()):
            if not (lease.is_needed or lease.session in ending):
                self._tell(attempt, 0)
                del self._by_attempt[attempt]
        if self._by_attempt:
            with best_effort:
                self._have_guard()

    def _tell(self, attempt: int, session: int) -> None:
        if self._guard:
            with best_effort:
                self._order(attempt, session, self._by_attempt[attempt])

    def _order(self, attempt: int, session: int, lease: Lease) -> None:
        os.write(self._orders, b"%d %d %f\n" % (attempt, session, lease.until + lease.grace))

    def _have_guard(self) -> None:
        if self._guard:
            return
        reader, writer = os.pipe()
        try:
            if not (pid := os.fork()):
                try:
                    os.close(writer)
                    _guard(reader)
                finally:
                    os._exit(0)
        except OSError:
            os.close(writer)
            raise
        finally:
            os.close(reader)
        self._guard, self._orders = pid, writer
        for attempt, lease in self._by_attempt.items():
            self._tell(attempt, lease.session)


def _guard(orders: int) -> None:
    """Each order names an attempt, its session or 0 for none, and when to kill that."""
    os.setsid()
    os.dup2(orders, 0)
    # With the keeper's lock or pipes, it would hide the keeper's end.
    for descriptor in filter(None, map(int, os.listdir(_OWN_FILES))):
        with best_effort:
            os.close(descriptor)
    watched: dict[bytes, tuple[float, int]] = {}
    unread, has_keeper = b"", True
    while has_keeper:
        left = min(watched.values())[0] - lease_clock() if watched else None
        if select.select([0], [], [], None if left is None else min(max(left, 0), LOOK_EVERY))[0]:
            received = os.read(0, 1 << 16)
            *lines, unread = (unread + received).split(b"\n")
            has_keeper = bool(received)
            for attempt, session, at in map(bytes.split, lines):
                watched[attempt] = float(at), int(session)
                if not int(session):
                    del watched[attempt]
        now = lease_clock()
        if over := [attempt for attempt, (at, _) in watched.items() if at <= now or not has_keeper]:
            kill([watched.pop(attempt)[1] for attempt in over])
