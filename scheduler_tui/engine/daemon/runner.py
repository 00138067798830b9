"""Keeps a loop going, for a daemon or an app: sleeping, waking, and living through trouble."""

import os
import select
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime, timedelta

from scheduler_tui.engine.daemon.grace import see_jobs_out
from scheduler_tui.engine.daemon.maintenance import Maintenance
from scheduler_tui.engine.isolation import unforeseen
from scheduler_tui.engine.loop import LEAD, Loop
from scheduler_tui.engine.zone_updates import ZoneUpdates
from scheduler_tui.errors import SchedulerError, StoreTooNew
from scheduler_tui.keeper.journal import JournalTooNewError
from scheduler_tui.model.team.host import LoopMode
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.spool import RESTART_DAEMON, STOP_DAEMON, write_file
from scheduler_tui.workspace.workspace import Workspace

# The monotonic clock stops in a suspend, so the wall clock is read at least this often.
_LONGEST_SLEEP = 1.0
_NEAR = timedelta(seconds=_LONGEST_SLEEP) + 2 * LEAD
_POLL = 0.1
_GATHER_EACH = 0.0005
_GATHER_MOST = 0.04
_CLOCK_JUMP = timedelta(seconds=30)

# Told what the trouble is when it begins or changes, and None when it is over.
TroubleListener = Callable[[str | None], None]


class Runner:
    """Runs the host's loop whenever it can have the lock, until `stop`."""

    def __init__(
        self,
        ws: Workspace,
        host: str,
        mode: LoopMode,
        labels: tuple[str, ...] = (),
        on_trouble: TroubleListener = lambda trouble: None,
    ) -> None:
        self.loop = Loop(ws, host, mode, labels)
        self.maintenance = Maintenance(self.loop)
        self._zones = ZoneUpdates(self.loop.ws, self.loop.folder)
        self.trouble: Exception | None = None
        self.is_leading = False
        # What it raises ends `serve`.
        self.before_step: Callable[[], None] = lambda: None
        # Asked at a stop: how many seconds jobs get before they are ended. With None they go on.
        self.time_for_jobs: Callable[[], float | None] = lambda: None
        self.has_seen_jobs_out = False
        # Set to wait no longer for them.
        self.is_hurried = False
        self.is_asked_to_restart = False
        self._mode = mode
        self._on_trouble = on_trouble
        self._stopping = False
        self._clock = ws.clock
        self._clocks = (ws.now(), time.monotonic())
        # Its own, because the host's wakeup could wake another process's loop instead.
        self._woken, self._waker = os.pipe()

    def is_stopping(self) -> bool:
        return self._stopping

    def stop(self) -> None:
        """Safe from a signal handler or another thread."""
        if not self._stopping:
            self._stopping = True
            with suppress(OSError):
                os.write(self._waker, b".")

    def serve(self, on_ready: Callable[[], None] = lambda: None) -> None:
        """`on_ready` is called after each first step with the lock. Raises `StoreTooNew`."""
        lock = self.loop.folder.loop_lock
        try:
            while not self._stopping:
                if self._gives_way() or not lock.acquire():
                    _sleep([self._woken], _POLL if self._mode == "daemon" else _LONGEST_SLEEP / 2)
                    continue
                with closing(self.loop.folder.open_wakeup()) as wakeup:
                    try:
                        self.is_leading = True
                        self._lead(wakeup.fileno(), on_ready)
                    finally:
                        self.is_leading = False
                        with suppress(Exception):
                            self.maintenance.sign_off(host_ends=self.has_seen_jobs_out)
                        self._report(None)
                        lock.release()
        finally:
            self._stopping = True
            os.close(self._woken)
            os.close(self._waker)

    def _gives_way(self) -> bool:
        return self._mode != "daemon" and self.loop.folder.daemon_lock.is_held()

    def _lead(self, wakeup: int, on_ready: Callable[[], None]) -> None:
        self.loop.folder.trouble.unlink(missing_ok=True)
        self._clocks = (self.loop.ws.now(), time.monotonic())
        self._step()
        on_ready()
        while not self._stopping and not self._gives_way():
            self._rest(wakeup)
            self.before_step()
            if not self._stopping:
                self._step()
        if self._stopping and (seconds := self.time_for_jobs()) is not None:
            self.has_seen_jobs_out = True
            see_jobs_out(self.loop, self._step, seconds, lambda: self.is_hurried)

    def _step(self) -> None:
        try:
            self._notice_clock_jump()
            if self._zones.follow():
                self.loop.look_again()
            due = self._due_to_prepare()
            if due and due - self.loop.ws.now() <= LEAD:
                self.loop.step_ahead(due)
            else:
                self.loop.step()
        except StoreTooNew:
            raise
        except (SchedulerError, OSError, JournalTooNewError) as error:
            self._report(error)
        except Exception as error:  # Ending would leave every other schedule unserved.
            self._report(SchedulerError(unforeseen(error)))
        else:
            self._report(None)
            self.maintenance.tend()

    def _rest(self, wakeup: int) -> None:
        loop = self.loop
        seconds = _POLL if loop.needs_polling else _LONGEST_SLEEP
        if loop.next_due and not self.trouble:
            wake_at = loop.next_due - LEAD if self._due_to_prepare() else loop.next_due
            seconds = min(seconds, (wake_at - loop.ws.now()).total_seconds())
        watched = [wakeup, self._woken]
        if not self.trouble:
            keeper = loop.keeper.fileno() if loop.keeper else None
            watched += filter(None, (keeper, loop.ws.store.wake_fileno()))
        gather = min(_GATHER_EACH * (loop.running_here - 1), _GATHER_MOST)
        if loop.room:
            gather = min(gather, seconds)
        has_ends = False
        if gather > 0:
            has_ends = self._gather_ends([wakeup, self._woken], gather)
            seconds = 0 if has_ends else seconds - gather
        readable = _sleep(watched, seconds)
        # The relay wakes the loop for its news, but not for its own death.
        if not (readable or has_ends or self.trouble or loop.needs_polling or loop.elsewhere):
            readable = self._doze(watched)
        if wakeup in readable:
            with suppress(BlockingIOError):
                heard = os.read(wakeup, 1 << 16)
                self.is_asked_to_restart |= RESTART_DAEMON in heard
                if STOP_DAEMON in heard and self._mode == "daemon":
                    self.stop()

    def _gather_ends(self, wakers: list[int], seconds: float) -> bool:
        """With many jobs going their ends come thick, and one commit can record a batch of them.

        It stops at half, so that the rest keep the machine busy during the pass. A server's pass
        may outlast them all anyway, and then larger batches do better. Says whether any ended.
        """
        loop, ended = self.loop, 0
        if loop.keeper is None or self.trouble:
            _sleep(wakers, seconds)
            return False
        enough = loop.running_here / (1 if loop.ws.store.is_server else 2)
        deadline, keeper = time.monotonic() + seconds, loop.keeper.fileno()
        while ended < enough and (left := deadline - time.monotonic()) > 0:
            if _sleep([keeper, *wakers], left) != [keeper] or not (more := loop.keeper.drain()):
                break
            ended += more
        return ended > 0

    def _doze(self, watched: list[int]) -> list[int]:
        """Sleeps on while nothing is near. After a second's sleep, each line run is a slow one."""
        loop, clock = self.loop, self._clock
        since = clock()
        times = (loop.heartbeat.next_due(since), loop.next_due, self.maintenance.next_due(since))
        until = min(filter(None, (*times, loop.leases.next_look(since)))) - _NEAR
        # The step that follows will meet the same trouble, and report it.
        with suppress(SchedulerError):
            # The store first: after a suspend, that is what sets a server's clock right.
            while not (loop.store_changed() or self._gives_way()) and since <= clock() < until:
                if readable := select.select(watched, (), (), _LONGEST_SLEEP)[0]:
                    return readable
        return []

    def _due_to_prepare(self) -> datetime | None:
        """Not while a job runs: it might end in that last moment, and so be in nobody's way."""
        return None if self.trouble or self.loop.running else self.loop.next_due

    def _notice_clock_jump(self) -> None:
        """Only to tell of it: to the step, a jump forward is missed time like any other."""
        ws = self.loop.ws
        (wall, steady), self._clocks = self._clocks, (ws.now(), time.monotonic())
        jump = self._clocks[0] - wall - timedelta(seconds=self._clocks[1] - steady)
        if jump > _CLOCK_JUMP:
            message = f"the clock went forward by {brief_duration(jump)}, or the machine slept"
            with ws.transaction():
                record_event(ws, "clock_changed", message)

    def _report(self, error: Exception | None) -> None:
        earlier, self.trouble = self.trouble, error
        if str(error) == str(earlier):
            return
        trouble = str(error) if error else None
        # The store may be the trouble, so `status` reads it from a file.
        with suppress(OSError):
            if trouble:
                write_file(self.loop.folder.trouble, trouble.encode(errors="replace"))
            else:
                self.loop.folder.trouble.unlink(missing_ok=True)
        self._on_trouble(trouble)


def _sleep(descriptors: list[int], seconds: float) -> list[int]:
    """Returns those that became readable. `select`, unlike `poll`, times to the microsecond."""
    return select.select(descriptors, [], [], max(0.0, seconds))[0]
