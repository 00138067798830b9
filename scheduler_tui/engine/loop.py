"""The loop's one step: record what ended, fire what is due, claim it, and hand it to the keeper.

The daemon, the app and `tick` all drive this, holding their host's loop lock.
"""

import math
import time
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler_tui.engine.due import Firing, report_overdue
from scheduler_tui.engine.heartbeat import Heartbeat
from scheduler_tui.engine.monitor import Finding, Monitor
from scheduler_tui.engine.orphans import Orphans
from scheduler_tui.engine.peers import require_safe_for_root
from scheduler_tui.engine.recovery import recover_stranded
from scheduler_tui.engine.stand_in import StandIn
from scheduler_tui.engine.starting import Claim, Claimant, claim_each
from scheduler_tui.errors import Conflict, SchedulerError
from scheduler_tui.keeper.client import Keeper
from scheduler_tui.model import limits
from scheduler_tui.model.run import Run
from scheduler_tui.model.team.host import LoopMode
from scheduler_tui.workspace.workspace import Workspace

# A journal only grows, so a keeper is retired when its own is this large.
_JOURNAL_BYTES = 4 * limits.MIB
# How long before a due time its step may begin.
LEAD = timedelta(milliseconds=12)


class Loop:
    def __init__(
        self, ws: Workspace, host: str, mode: LoopMode, labels: tuple[str, ...] = ()
    ) -> None:
        self._clock = ws.clock
        self._ahead: datetime | None = None
        self.ws = replace(ws, rings_loops=False, clock=lambda: self._ahead or ws.clock())
        self.folder = ws.spool.prepare(host)
        self.heartbeat = Heartbeat(self.ws, host, labels, mode)
        self.keeper: Keeper | None = None
        # When something is next due, as of the last step.
        self.next_due: datetime | None = None
        # Counts up whenever the store may have changed.
        self.looks = 0
        self._monitor: Monitor | None = None
        self._orphans = Orphans()
        self._stand_in = StandIn(self.ws, host, self.heartbeat.boot_id)
        self._firing = Firing(self.ws)
        self._generation: int | None = None
        self._stops: dict[int, str] = {}

    @property
    def running(self) -> Collection[int]:
        """The ids of this host's open attempts."""
        return self._monitor.open.keys() if self._monitor else ()

    @property
    def needs_polling(self) -> bool:
        """Whether there may be news that nothing will wake the loop for."""
        own = self.keeper.name if self.keeper else None
        attempts = self._monitor.open.values() if self._monitor else ()
        if attempts and self.ws.store.is_server:
            # Their output is copied as it comes.
            return True
        return self._stand_in.is_busy or any(
            attempt.keeper != own or attempt.pid is None for attempt in attempts
        )

    def store_changed(self) -> bool:
        """Since the last step, through another connection."""
        return self.ws.store.generation() != self._generation

    def step(
        self, *, fire_through: datetime | None = None, only: Collection[int] | None = None
    ) -> None:
        """Does what is due now. With `only`, it fires nothing and starts just those runs."""
        try:
            self._step(fire_through, only)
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

    def close(self) -> None:
        """Running jobs go on, and the next loop records them."""
        self.let_keeper_go()
        self.forget()
        self.heartbeat.leave()

    def _step(self, fire_through: datetime | None, only: Collection[int] | None) -> None:
        ws, fresh = self.ws, self._monitor is None
        # First, because it also finds out whether the store is still the one that was opened.
        generation = ws.store.generation()
        monitor = self._monitor = self._monitor or Monitor(
            ws, self.heartbeat.name, self.heartbeat.boot_id, self.folder.keepers, self._orphans
        )
        if self.keeper:
            self.keeper.drain()
        # Before anything fires: a run that has ended must be in nobody's way.
        if self._stand_in.tend(
            all_hosts=fresh or (only is None and self.heartbeat.is_due(ws.now()))
        ):
            self.look_again()
        retired = False
        if generation != self._generation:
            self._generation = generation
            retired = bool(monitor.open) and self.heartbeat.is_retired()
            self._look_ahead(monitor, fire_through, only)
        findings = monitor.look(self._stops)
        if self.keeper and not monitor.is_usable(self.keeper.name, _JOURNAL_BYTES):
            # Trouble, so that a keeper that cannot start is not tried again without a rest.
            if words := self.keeper.last_words():
                raise SchedulerError(f"the keeper crashed: {words}")
            self.let_keeper_go()
        now = ws.now()
        due = self.next_due is not None and self.next_due <= now
        # Started ahead of need, so that the first job is not late; a tick has no time to gain.
        if self.keeper is None and (due or self.heartbeat.mode != "tick"):
            self.keeper = Keeper(self.folder.keepers)
            monitor.follow(self.keeper.name)
        if fresh or retired or findings or due or (only is None and self.heartbeat.is_due(now)):
            claims = self._commit(monitor, findings, fresh, fire_through, only)
            self._await_own_time()
            if self.keeper:
                self.keeper.launch([each.job for each in claims])
            self._look_ahead(monitor, fire_through, only)
        monitor.remove_spent_journals()

    def _commit(
        self,
        monitor: Monitor,
        findings: list[Finding],
        fresh: bool,
        fire_through: datetime | None,
        only: Collection[int] | None,
    ) -> list[Claim]:
        ws = self.ws
        with ws.transaction() as now:
            if sealed := ws.store.info().sealed:
                raise Conflict(sealed, field="store")
            require_safe_for_root(ws)
            retired = self.heartbeat.hold_name(signs=only is None)
            # Running one run by hand is no sign that schedules are being looked after.
            signing = only is None and self.heartbeat.is_due(now)
            if signing:
                self.heartbeat.sign()
            monitor.record(findings)
            if retired:
                monitor.stop_disowned()
            if fresh:
                recover_stranded(ws, self.heartbeat.name)
            reached = None
            if only is None:
                through = min(now, fire_through or now)
                reached = self._firing.fire_some(through, self.heartbeat.why_late)
                report_overdue(ws)
            claims = self._claim_ready(monitor, only, reached or ws.now())
        if signing:
            self.heartbeat.signed(now)
        return claims

    def _claim_ready(
        self, monitor: Monitor, only: Collection[int] | None, by: datetime
    ) -> list[Claim]:
        room = self._room(monitor)
        if self.keeper is None or room <= 0:
            return []
        if only is None:
            ready = self._share(room, by)
        else:
            ready = [run for run in self._chosen(only) if run.due_at and run.due_at <= by][:room]
        claimant = Claimant(self.heartbeat.name, self.heartbeat.boot_id, self.keeper.name)
        claims = claim_each(self.ws, ready, claimant)
        monitor.open.update((each.attempt.id, each.attempt) for each in claims)
        return claims

    def _share(self, room: int, by: datetime) -> list[Run]:
        """The other hosts get their turn at the lock before this loop's next step."""
        store, now, hosts = self.ws.store, self.ws.now(), self.heartbeat.hosts_at_work
        ready = store.runs.ready(by, self.heartbeat.targets, room * hosts)
        unfired = store.schedules.count_due(now, room * hosts) if ready and hosts > 1 else 0
        return ready[: min(room, math.ceil((len(ready) + unfired) / hosts))]

    def _look_ahead(
        self, monitor: Monitor, fire_through: datetime | None, only: Collection[int] | None
    ) -> None:
        store = self.ws.store
        self.looks += 1
        times: list[datetime | None] = []
        if only is not None:
            times += [run.due_at for run in self._chosen(only) if self._room(monitor) > 0]
        else:
            firing = store.schedules.next_due()
            if firing and (fire_through is None or firing <= fire_through):
                times.append(firing)
            if self._room(monitor) > 0:
                times.append(store.runs.next_due(self.heartbeat.targets))
        self.next_due = min(filter(None, times), default=None)
        stopping = store.runs.to_stop(self.heartbeat.name) if monitor.open else []
        self._stops = {run.executing or 0: run.stop_reason or "" for run in stopping}
        for attempt_id in self._stops:
            monitor.request_stop(attempt_id)

    def _chosen(self, only: Collection[int]) -> list[Run]:
        runs = filter(None, map(self.ws.store.runs.get, only))
        return [run for run in runs if run.target in (None, *self.heartbeat.targets)]

    def _room(self, monitor: Monitor) -> int:
        return self.ws.settings.max_running - len(monitor.open)

    def let_keeper_go(self) -> None:
        """It sees its jobs to their end."""
        if self.keeper:
            self.keeper.close()
            self.keeper = None
