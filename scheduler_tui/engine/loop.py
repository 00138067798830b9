"""The loop's one step: record what ended, fire what is due, claim it, and hand it to the keeper.

The daemon, the app and `tick` all drive this, holding their host's loop lock.
"""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler_tui.engine.flows.remind import book
from scheduler_tui.engine.heartbeat import Heartbeat
from scheduler_tui.engine.jobs import with_lease
from scheduler_tui.engine.monitoring.leases import Leases
from scheduler_tui.engine.monitoring.monitor import Monitor
from scheduler_tui.engine.monitoring.orphans import Orphans
from scheduler_tui.engine.monitoring.run_log import RunLog
from scheduler_tui.engine.monitoring.slow_jobs import tell_of_slow
from scheduler_tui.engine.monitoring.stand_in import StandIn
from scheduler_tui.engine.one_by_one import recover_all_stranded
from scheduler_tui.engine.passes import MOST_JOBS, Displaced, Passes
from scheduler_tui.engine.peers import require_may_work, require_safe_for_root, require_safe_login
from scheduler_tui.engine.triggers.requests import answer_requests
from scheduler_tui.engine.triggers.signals import deliver_signals
from scheduler_tui.errors import SchedulerError
from scheduler_tui.keeper.client import Keeper
from scheduler_tui.keeper.leases import lease_clock
from scheduler_tui.model import limits
from scheduler_tui.model.plans.passes import Outlook, Scope
from scheduler_tui.model.team.host import LoopMode
from scheduler_tui.planner.outcomes import Result, Started
from scheduler_tui.timing.text.instants import format_second
from scheduler_tui.workspace.workspace import Workspace

# A journal only grows, so a keeper is retired when its own is this large.
_JOURNAL_BYTES = 4 * limits.MIB
# How long before a due time its step may begin.
LEAD = timedelta(milliseconds=12)
# How long to leave what another host has locked. Its commit wakes this loop sooner.
_LOCKED_REST = timedelta(milliseconds=20)


class Loop:
    def __init__(
        self, ws: Workspace, host: str, mode: LoopMode, labels: tuple[str, ...] = ()
    ) -> None:
        self._clock = ws.clock
        self._ahead: datetime | None = None
        self.ws = replace(ws, rings_loops=False, clock=lambda: self._ahead or ws.clock())
        self.folder = ws.spool.prepare(host)
        self.heartbeat = Heartbeat(self.ws, host, labels, mode)
        self.leases = Leases(self.ws, host)
        self.keeper: Keeper | None = None
        # Writes a line to the log. A daemon puts its own here.
        self.say: Callable[[str], None] = self._add_to_log
        self.run_log: RunLog | None = None
        self._wound_down_at: datetime | None = None
        # When something is next due, as of the last step.
        self.next_due: datetime | None = None
        self._monitor: Monitor | None = None
        self._orphans = Orphans()
        self._stand_in = StandIn(self.ws, host, self.heartbeat.boot_id)
        self._passes = Passes(self.ws, self.heartbeat, lambda words: self.say(words))
        self._generation: int | None = None
        self._outlook = Outlook()
        self._past_times: dict[int, list[float]] = {}

    @property
    def running(self) -> Collection[int]:
        """The ids of this host's open attempts."""
        return self._monitor.open.keys() if self._monitor else ()

    @property
    def elsewhere(self) -> Collection[int]:
        """Those of them that run over ssh or in a cluster, and so take none of its room."""
        return self._monitor.elsewhere if self._monitor else ()

    @property
    def running_here(self) -> int:
        return len(self.running) - len(self.elsewhere)

    @property
    def message_due(self) -> datetime | None:
        """When the outbox next has something to send, as of the last step."""
        return self._outlook.next_message

    @property
    def watches_files(self) -> bool:
        return self._outlook.watches_files

    @property
    def room(self) -> int:
        """How many more jobs the host may run."""
        return (
            0 if self._wound_down_at else max(0, self.ws.settings.max_running - self.running_here)
        )

    @property
    def needs_polling(self) -> bool:
        """Whether there may be news that nothing will wake the loop for."""
        own = self.keeper.name if self.keeper else None
        attempts = self._monitor.open.values() if self._monitor else ()
        if attempts and (self.ws.store.is_server or (self.run_log and self.run_log.with_output)):
            # Their output is copied as it comes.
            return True
        return self._stand_in.is_busy or any(
            not each.via and (each.keeper != own or each.pid is None) for each in attempts
        )

    def store_changed(self) -> bool:
        """Since the last step, through another connection."""
        return self.ws.store.generation() != self._generation

    def step(
        self, *, fire_through: datetime | None = None, only: Collection[int] | None = None
    ) -> None:
        """Does what is due now. With `only`, it fires nothing and starts just those runs."""
        try:
            self._step(fire_through or self._wound_down_at, only)
        except BaseException:
            # Whether the commit landed may be unknown. Once the keeper has written `closed`,
            # a claim that it was never sent is queued again like any other.
            self.forget()
            self.let_keeper_go()
            self.heartbeat.cut_off()
            raise

    def step_ahead(self, due: datetime) -> None:
        """The step for a time that is a moment away. Its jobs start at that time, not before.

        The claim's write and sync are then over when they are due, and make none of them late.
        """
        self._ahead = max(due, self._clock())
        try:
            self.step()
        finally:
            self._await_own_time()

    def _await_own_time(self) -> None:
        if self._ahead:
            early, self._ahead = self._ahead - self._clock(), None
            time.sleep(max(timedelta(), min(early, LEAD)).total_seconds())

    def look_again(self) -> None:
        """For a write through the loop's own connection, which the store does not tell of."""
        self._generation = None

    def forget(self) -> None:
        """The next step reads everything afresh, as after another loop has had the lock."""
        self._monitor = self._generation = None
        self._passes.versions.clear()

    def wind_down(self) -> None:
        """From now on its steps only record: no later time fires, and no job starts."""
        self._wound_down_at = self.ws.now()
        self.let_keeper_go()

    def close(self) -> None:
        """Running jobs go on, and the next loop records them."""
        self.let_keeper_go()
        self.forget()
        self.heartbeat.leave()

    def _add_to_log(self, words: str) -> None:
        """The app and `tick` have no stream for it, so they use a detached daemon's file."""
        with suppress(OSError), self.folder.log.open("ab") as log:
            log.write(f"{format_second(self._clock())} {words}\n".encode(errors="replace"))

    def _step(self, fire_through: datetime | None, only: Collection[int] | None) -> None:
        ws, heartbeat, is_first = self.ws, self.heartbeat, self._monitor is None
        # First, because it also finds out whether the store is still the one that was opened.
        generation = ws.store.generation()
        monitor = self._monitor = self._monitor or Monitor(
            ws, heartbeat.name, heartbeat.boot_id, self.folder, self._orphans
        )
        if self.keeper:
            self.keeper.drain()
        self.leases.renew(monitor)
        # Running one run by hand is no sign that schedules are being looked after.
        signs = only is None
        must_sign = is_first or (signs and heartbeat.is_due(ws.now()))
        # Before anything fires: a run that has ended must be in nobody's way.
        has_changed = self._stand_in.tend(all_hosts=must_sign) or generation != self._generation
        self._generation = generation
        results = monitor.look(self._outlook.stops)
        if self.run_log and self.run_log.with_output:
            self.run_log.copy_output(monitor.open.values(), _ended(results))
        # Started ahead of need, so that the first job is not late; a tick has no time to gain.
        self._tend_keeper(monitor, is_needed=heartbeat.mode != "tick")
        if must_sign and (is_first or not heartbeat.beat()):
            self._sign(monitor, signs, recovers=is_first)
        if must_sign:
            # Only at a heartbeat, so that no pass and no sleep pays for it.
            ended = _ended(results)
            going = [each for each in monitor.open.values() if each.id not in ended]
            tell_of_slow(ws, going, self._past_times)
        if signs and self.leases.watch(at_heartbeat=must_sign):
            has_changed = True
        scope = Scope(
            host=heartbeat.name,
            targets=heartbeat.targets,
            fire_through=fire_through,
            only=only,
            is_drained=self._outlook.is_drained,
        )
        # A pass looks ahead by itself, and results call for one.
        if (must_sign or has_changed) and not results:
            self._look_ahead(monitor, ws.store.outlook(scope))
        if self._outlook.has_signals and only is None:
            deliver_signals(ws, fire_through)
            self._look_ahead(monitor, ws.store.outlook(scope))
        if self._outlook.has_requests and only is None:
            answer_requests(ws)
            self._look_ahead(monitor, ws.store.outlook(scope))
        is_due = self.next_due is not None and self.next_due <= ws.now()
        if results or is_due or (self._outlook.is_retired and monitor.open):
            self._tend_keeper(monitor, is_needed=True)
            try:
                self._pass(monitor, scope, results)
            except Displaced:
                self._sign(monitor, signs)
                self._pass(monitor, scope, results)
        monitor.remove_spent_journals()

    def _sign(self, monitor: Monitor, signs: bool, *, recovers: bool = False) -> None:
        """A change to the hosts takes the whole store's lock, as a person's change does."""
        ws, heartbeat = self.ws, self.heartbeat
        with ws.transaction() as now:
            require_may_work(ws, info := ws.store.info(), None)
            require_safe_for_root(ws)
            require_safe_login(ws, info)
            was_retired = heartbeat.hold_name(signs=signs)
            is_signing = signs and heartbeat.is_due(now)
            if is_signing:
                heartbeat.sign()
            if was_retired:
                monitor.stop_disowned()
            if recovers:
                recover_all_stranded(ws, heartbeat.name)
        if is_signing:
            heartbeat.signed(now)

    def _tend_keeper(self, monitor: Monitor, *, is_needed: bool) -> None:
        if self.keeper and not monitor.is_usable(self.keeper.name, _JOURNAL_BYTES):
            # Trouble, so that a keeper that cannot start is not tried again without a rest.
            if words := self.keeper.last_words():
                raise SchedulerError(f"the keeper crashed: {words}")
            self.let_keeper_go()
        if self.keeper is None and is_needed and not self._wound_down_at:
            self.keeper = Keeper(self.folder.keepers)
            monitor.follow(self.keeper.name)

    def _pass(self, monitor: Monitor, scope: Scope, results: Sequence[Result]) -> None:
        taken, keeper = results[:MOST_JOBS], self.keeper
        running = len(monitor.open.keys() - monitor.elsewhere - _ended(taken))
        room = max(0, self.ws.settings.max_running - running) if keeper else 0
        scope, began = replace(scope, is_drained=self._outlook.is_drained), lease_clock()
        passed = self._passes.make(scope, self._outlook, taken, room, keeper.name if keeper else "")
        self._await_own_time()
        if keeper:
            keeper.launch([with_lease(job, a, began) for a, job in passed.started if not a.via])
        monitor.send_elsewhere(passed.started)
        monitor.note_recorded(passed.recorded)
        monitor.note_claimed(attempt for attempt, _ in passed.started)
        if self.run_log:
            self.run_log.tell_of(passed)
        book(self.ws, passed.to_book)
        self._look_ahead(
            monitor, self.ws.store.outlook(scope) if passed.to_book else passed.outlook
        )
        if len(results) > len(taken):
            self.next_due = self.ws.now()
        elif self.next_due and not passed.found_work and self.ws.store.is_server:
            self.next_due = max(self.next_due, self.ws.now() + _LOCKED_REST)

    def _look_ahead(self, monitor: Monitor, outlook: Outlook) -> None:
        self._outlook = outlook
        self.next_due = outlook.next_due(self.ws.now(), has_room=self.room > 0)
        for attempt_id in outlook.stops:
            monitor.request_stop(attempt_id)

    def let_keeper_go(self) -> None:
        """It sees its jobs to their end."""
        if self.keeper:
            self.keeper.close()
            self.keeper = None


def _ended(results: Sequence[Result]) -> set[int]:
    return {each.attempt.id for each in results if not isinstance(each, Started)}
