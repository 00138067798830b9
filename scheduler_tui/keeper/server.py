"""The keeper's one thread: take jobs from the loop, start them, watch them, journal their ends."""

import marshal
import os
import select
import time
from types import SimpleNamespace

from scheduler_tui.keeper import signals
from scheduler_tui.keeper.files import JOURNAL, best_effort
from scheduler_tui.keeper.launch.program import CannotStartError
from scheduler_tui.keeper.launch.room import Room
from scheduler_tui.keeper.leases import LOOK_EVERY, Leases
from scheduler_tui.keeper.masking.output import MaskedOutput
from scheduler_tui.keeper.processes import process_start
from scheduler_tui.keeper.recorder import Recorder
from scheduler_tui.keeper.run import Run, discard_output
from scheduler_tui.keeper.sessions import EndingSessions
from scheduler_tui.keeper.usage import Meter

_REQUESTS, _WAKES = 0, 1
_READ_SIZE = 1 << 16
# Few, so that a burst delays no exit, stop or timeout by much.
_STARTS_A_PASS = 8
_RETRY_NO_ROOM = 0.25
# With no job of its own whose end could make room, it waits for this many graces: a minute.
_GRACES_WITHOUT_ROOM = 6
_LONGEST_SLEEP = 86_400.0
# A filter such as `exec > >(tee log)` prints its last lines just after the shell has exited.
_LAST_WORDS = 0.1
# A loop of version 0.1, running since before an upgrade, sends none of these.
_LATER_FIELDS = {
    "script": None,
    "env_command": None,
    "systemd_env": (),
    "secret": (),
    "secret_in_output": (),
    "not_secret": (),
    "limits": None,
    "lease": None,
}


class Server:
    def __init__(self, folder: str, stops: int, grace: float) -> None:
        signals.ignore_requests_to_end()
        os.set_blocking(_WAKES, False)
        self._folder = folder
        self._stops = stops
        self._children = signals.watch_children()
        self._journal = Recorder(f"{folder}/{JOURNAL}")
        self._ending = EndingSessions(grace)
        self._leases = Leases()
        self._room = Room()
        self._meter = Meter()
        self._poller = select.poll()
        # Exits first: a job that has just ended by itself was not stopped.
        for descriptor in (self._children, _REQUESTS, stops):
            self._poller.register(descriptor, select.POLLIN)
        self._request_bytes = bytearray()
        self._stop_bytes = b""
        self._stop_requests: set[int] = set()  # a request can overtake its job
        self._queue: list[Run] = []
        self._running: set[Run] = set()
        self._longest_wait = _GRACES_WITHOUT_ROOM * grace
        self._waits_until: float | None = None
        self._by_pid: dict[int, Run] = {}
        self._by_pipe: dict[int, Run] = {}
        self._by_report: dict[int, Run] = {}
        self._behind: set[MaskedOutput] = set()
        self._deadlines: dict[Run, float] = {}  # its timeout or, after its exit, its last words
        self._loop_gone = False
        self._closed = False
        self._no_room = False
        self._untold_exits = 0

    def serve(self) -> None:
        while True:
            ready = self._poller.poll(self._patience())
            now = time.monotonic()
            # Before exits are read: if the keeper was held up, its guard has killed these.
            if self._leases:
                self._cut_off(now)
            for descriptor, _ in ready:
                if descriptor == _REQUESTS:
                    self._take_requests()
                elif descriptor == self._stops:
                    self._take_stops(now)
                elif descriptor == self._children:
                    self._reap(now)
                elif descriptor in self._by_pipe:
                    self._take_output(descriptor)
                elif run := self._by_report.get(descriptor):
                    self._hear_launcher(run)
            self._meet_deadlines(now)
            self._no_room = not self._start_some()
            if self._leases:
                self._leases.tend(self._ending)
            if self._loop_gone and not self._queue and not self._closed:
                self._journal.record("closed")
                self._closed = True
            if not self._journal.flush():
                self._no_room = True
            elif self._closed and not (self._by_pid or self._by_pipe or self._ending):
                return
            elif self._untold_exits:
                with best_effort:
                    os.write(_WAKES, b"." * self._untold_exits)
                self._untold_exits = 0

    def _patience(self) -> float | None:
        """Milliseconds until something is due; None if only an event can bring work."""
        if self._queue and not self._no_room:
            return 0
        now = time.monotonic()
        due = [*self._deadlines.values(), *(each.due for each in self._behind)]
        if self._ending:
            due.append(self._ending.next_look)
        if self._leases:
            due.append(now + LOOK_EVERY)
        if self._no_room:
            due.append(now + _RETRY_NO_ROOM)
        return 1000 * min(max(min(due) - now, 0), _LONGEST_SLEEP) if due else None

    def _take_requests(self) -> None:
        received = os.read(_REQUESTS, _READ_SIZE)
        if not received:
            self._poller.unregister(_REQUESTS)
            self._loop_gone = True
        pending = self._request_bytes
        pending += received
        while len(pending) >= (end := 4 + int.from_bytes(pending[:4])):
            job = SimpleNamespace(**_LATER_FIELDS | marshal.loads(pending[4:end]))
            del pending[:end]
            # It has a Job's fields; importing that class would bring in `typing`.
            self._queue.append(run := Run(job, self._folder))  # type: ignore[arg-type]
            if run.lease:
                self._leases.add(run.attempt, run.lease)
        self._stop_queued()

    def _take_stops(self, now: float) -> None:
        received = self._stop_bytes + os.read(self._stops, _READ_SIZE)
        *lines, self._stop_bytes = received.split(b"\n")
        for words in map(bytes.split, lines):
            if all(word.isdigit() and len(word) < 20 for word in words):
                if len(words) == 1:
                    self._stop_requests.add(int(words[0]))
                elif len(words) == 2:
                    self._leases.renew(int(words[0]), int(words[1]) / 1000)
        self._stop_queued()
        for run in self._by_pid.values():
            if run.attempt in self._stop_requests and not run.is_ending:
                run.stopped = True
                self._end(run, now)

    def _cut_off(self, now: float) -> None:
        for run in self._by_pid.values():
            if run.lease and run.lease.has_run_out and not run.is_ending:
                run.cut_off = True
                self._end(run, now)

    def _end(self, run: Run, now: float) -> None:
        self._deadlines.pop(run, None)
        self._ending.end(run.pid, now, run.findings)

    def _stop_queued(self) -> None:
        if self._stop_requests:
            for run in [run for run in self._queue if run.attempt in self._stop_requests]:
                self._queue.remove(run)
                run.stopped = True
                self._finish(run)

    def _start_some(self) -> bool:
        """False if a job must wait for room: on the disk, or for files, processes or memory."""
        return all(self._start_next() for _ in range(min(len(self._queue), _STARTS_A_PASS)))

    def _start_next(self) -> bool:
        """Start or fail the first job in the queue."""
        run = self._queue[0]
        if run.lease and run.lease.has_run_out:
            run.cut_off = True
            self._finish(self._queue.pop(0))
            return True
        if not self._room.fits_another(len(self._running)):
            return False
        can_wait = self._waits_until is None or time.monotonic() < self._waits_until
        try:
            if not run.prepared:
                if not self._journal.flush():
                    return False
                if not run.prepare(can_wait):
                    return self._wait_for_room()
                self._journal.record("start", attempt=run.attempt)
            # No process without its `start` in the file: a later loop would run the job again.
            if not self._journal.flush():
                return False
            at = time.time()
            if not run.spawn(self._room.files_for_jobs, can_wait, self._leases):
                return self._wait_for_room()
            self._watch(run, at)
        except CannotStartError as error:
            self._finish(run, str(error))
        del self._queue[0]
        return True

    def _wait_for_room(self) -> bool:
        """A shortage that others cause may never pass, and a failed run at least tells of it."""
        if not self._running and self._waits_until is None:
            self._waits_until = time.monotonic() + self._longest_wait
        return False

    def _watch(self, run: Run, at: float) -> None:
        self._running.add(run)
        self._waits_until = None
        start = None
        with best_effort:
            start = process_start(run.pid)
        self._journal.record("process", at, attempt=run.attempt, pid=run.pid, process_start=start)
        self._journal.flush()
        assert run.pipe is not None
        self._by_pid[run.pid] = self._by_pipe[run.pipe] = run
        self._poller.register(run.pipe, select.POLLIN)
        if run.report is not None:
            self._by_report[run.report] = run
            self._poller.register(run.report, select.POLLIN)
        if run.timeout is not None:
            self._deadlines[run] = time.monotonic() + run.timeout

    def _hear_launcher(self, run: Run) -> None:
        if (report := run.report) is not None and run.hear_launcher():
            self._poller.unregister(report)
            del self._by_report[report]

    def _take_output(self, pipe: int) -> None:
        run = self._by_pipe[pipe]
        if printed := os.read(pipe, _READ_SIZE):
            # The job prints only after its launcher has told which secrets it has.
            self._hear_launcher(run)
            run.keep(printed)
            if run.masked and run.masked.is_behind:
                self._behind.add(run.masked)
            return
        self._stop_reading(pipe)
        if run.status is not None:
            self._finish(run)

    def _stop_reading(self, pipe: int) -> None:
        self._poller.unregister(pipe)
        self._by_pipe.pop(pipe).close_pipe()

    def _reap(self, now: float) -> None:
        os.read(self._children, 4096)
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            if run := self._by_pid.pop(pid, None):
                run.status, run.exited_at = status, time.time()
                self._hear_launcher(run)
                launchers = run.findings.own_usage if run.findings else None
                run.usage = self._meter.read(usage, launchers)
                if run.pipe is None:
                    self._finish(run)
                else:
                    self._deadlines[run] = now + _LAST_WORDS
            else:
                self._leases.note_exit(pid)

    def _meet_deadlines(self, now: float) -> None:
        for run in [run for run, deadline in self._deadlines.items() if deadline <= now]:
            del self._deadlines[run]
            if run.status is None:
                run.timed_out = True
                self._ending.end(run.pid, now, run.findings)
            else:
                assert run.pipe is not None
                discard_output(run.pipe)
                self._stop_reading(run.pipe)
                self._finish(run)
        for output in [each for each in self._behind if each.due <= now or not each.is_behind]:
            self._behind.remove(output)
            if output.is_behind:
                output.flush()
        self._ending.advance(now)

    def _finish(self, run: Run, start_error: str | None = None) -> None:
        if run.report in self._by_report:
            self._poller.unregister(run.report)
            del self._by_report[run.report]
        self._running.discard(run)
        self._deadlines.pop(run, None)
        self._stop_requests.discard(run.attempt)
        self._journal.record("exit", run.exited_at, **run.finish(start_error))
        self._untold_exits += 1
