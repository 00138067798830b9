"""What a loop sees to between its steps: messages, files, its ping, and clearing out what is old.

All that can be slow or large happens in a child process, or on the watcher's thread.
"""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from scheduler_tui.engine import ping
from scheduler_tui.engine.children import PYTHON, SCHEDULER, start_apart
from scheduler_tui.engine.daemon.grace import see_jobs_out
from scheduler_tui.engine.daemon.pruner import Pruner
from scheduler_tui.engine.indexer import start_indexer
from scheduler_tui.engine.loop import Loop
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from scheduler_tui.engine.triggers.watcher import Watcher

_PING_EVERY = 60.0
_AFTER_A_FAILURE = 10.0
_LAST_WORDS = 10.0
# How long a batch of pruning wants before the next run, and how long it waits for that.
_SLACK = timedelta(milliseconds=100)
_STARVED = 10.0


class Maintenance:
    def __init__(self, loop: Loop) -> None:
        self.ping_url: str | None = None
        self.on_failure: Callable[[str], None] = lambda words: None
        # Where children write their complaints.
        self.log = subprocess.DEVNULL
        self._loop = loop
        self._pruner = Pruner(loop.ws, loop.folder)
        self._watcher: Watcher | None = None
        self._pinger: subprocess.Popen[bytes] | None = None
        self._sender: subprocess.Popen[bytes] | None = None
        self._indexer: subprocess.Popen[bytes] | None = None
        self._ping_from = self._send_from = self._resting_until = 0.0
        self._pruned = time.monotonic()

    def tend(self) -> None:
        """After each step that went well, so that a loop in trouble stops pinging."""
        steady = time.monotonic()
        if steady < self._resting_until:
            return
        try:
            self._tend(self._loop.ws.now(), steady)
        except Exception as error:
            # Not the loop's own trouble, which would slow its runs down.
            self._resting_until = steady + _AFTER_A_FAILURE
            self.on_failure(f"sending or pruning has to wait: {error}")

    def next_due(self, now: datetime) -> datetime | None:
        """Pruning that comes due later can wait for the loop's next heartbeat."""
        if self._sender or self._pinger:
            return now
        if self._pruner.is_due(now):
            return now
        ping_due = self.ping_url and now + timedelta(seconds=self._ping_from - time.monotonic())
        return min(filter(None, (self._loop.message_due, ping_due or None)), default=None)

    def _tend(self, now: datetime, steady: float) -> None:
        loop = self._loop
        self._watch(loop.watches_files)
        self._send(now, steady)
        self._ping(steady)
        if self._pruner.is_due(now):
            has_time = loop.next_due is None or loop.next_due - now > _SLACK
            if has_time or steady - self._pruned > _STARVED:
                self._pruned = steady
                self._pruner.do_some()
                self._index(now)
        if self._indexer and self._indexer.poll() is not None:
            self._indexer = None

    def _index(self, now: datetime) -> None:
        """After each pruning, but only where somebody has searched."""
        ws = self._loop.ws
        if not (self._pruner.is_due(now) or self._indexer) and ws.spool.search_index.exists():
            self._indexer = start_indexer(ws)

    def sign_off(self, *, host_ends: bool = False) -> None:
        """Closes the loop, and sets going whatever rules do about that."""
        loop, store = self._loop, self._loop.ws.store
        self._watch(False)
        try:
            earlier = store.runs.latest_id()
        finally:
            loop.close()
        new = store.runs.find(RunFilter(after_id=earlier, states=("queued",)))
        if called := [run.id for run in new if run.cause == "event"]:
            last = Loop(loop.ws, loop.heartbeat.name, "tick", loop.heartbeat.labels)
            last.step(only=called)
            if host_ends:
                see_jobs_out(last, lambda: last.step(only=called), _LAST_WORDS)
            last.let_keeper_go()
        self._sender = start_sender(loop.ws, self.log) or self._sender

    def see_messages_off(self) -> None:
        """A machine that is shutting down ends the sender as soon as its daemon has gone."""
        if self._sender:
            with suppress(subprocess.TimeoutExpired):
                self._sender.wait(_LAST_WORDS)

    def _watch(self, is_wanted: bool) -> None:
        heartbeat = self._loop.heartbeat
        if self._watcher and not (is_wanted and self._watcher.targets == heartbeat.targets):
            self._watcher.stop()
            self._watcher = None
        if is_wanted and self._watcher is None:
            from scheduler_tui.engine.triggers.watcher import Watcher

            self._watcher = Watcher(
                self._loop.ws, heartbeat.name, heartbeat.targets, self.on_failure
            )

    def _send(self, now: datetime, steady: float) -> None:
        if self._sender:
            if self._sender.poll() is None:
                return
            if self._sender.returncode:
                self._send_from = steady + _AFTER_A_FAILURE
            self._sender = None
        due = self._loop.message_due
        if due and due <= now and steady >= self._send_from:
            self._sender = start_sender(self._loop.ws, self.log)

    def _ping(self, steady: float) -> None:
        if self._pinger and self._pinger.poll() is not None:
            self._pinger = None
        if self.ping_url and steady >= self._ping_from and self._pinger is None:
            self._ping_from = steady + _PING_EVERY
            argv = [*PYTHON, "-m", ping.__name__]
            self._pinger = start_apart(argv, {ping.PING_VARIABLE: self.ping_url}, stderr=self.log)


def start_sender(ws: Workspace, log: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes] | None":
    """Sends the messages that are due, if any, without waiting for that."""
    due = ws.store.deliveries.next_due()
    if due is None or due > ws.now():
        return None
    return start_apart([*SCHEDULER, "notify", "send"], ws.reach, stderr=log)
