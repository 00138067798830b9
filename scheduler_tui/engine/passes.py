"""One pass: lock what is due, read it, have the planner decide, and write that."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.engine.heartbeat import Heartbeat
from scheduler_tui.engine.isolation import is_outage, unforeseen
from scheduler_tui.engine.jobs import job_for
from scheduler_tui.engine.one_by_one import OneByOne
from scheduler_tui.engine.peers import require_may_work, require_safe_login
from scheduler_tui.errors import SchedulerError
from scheduler_tui.keeper.job import Job
from scheduler_tui.model.plans.passes import Found, Order, Outlook, Pass, Scope
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.planner.claims import Claimant
from scheduler_tui.planner.firing import firing_of
from scheduler_tui.planner.outcomes import Result
from scheduler_tui.planner.passes import Agenda, plan_pass
from scheduler_tui.planner.plan import Plan
from scheduler_tui.workspace.planning import Versions, new_plan
from scheduler_tui.workspace.runs.removal import remove_unlogged
from scheduler_tui.workspace.workspace import Workspace

# A burst's first batch is small, so that its first jobs start early on each host.
_FIRST_BATCH = 8
# A person's change waits for the passes that are under way.
_LARGEST_BATCH = 64
MOST_JOBS = 128
# Schedules that are this late are fired whether or not there is room to start them.
_LATE = timedelta(seconds=5)


class Passed(NamedTuple):
    recorded: Sequence[Result]
    started: Sequence[tuple[Attempt, Job]]
    to_book: Sequence[Task]
    outlook: Outlook
    # False if all that is due was locked by other hosts.
    found_work: bool = True
    # None if its items were tried one by one.
    plan: Plan | None = None


class Displaced(Exception):
    """The host's row is not as the loop left it, so the loop has to sign again first."""


class _Failed(Exception):
    """Something in the pass cannot be planned or written."""


class Passes:
    def __init__(self, ws: Workspace, heartbeat: Heartbeat, say: Callable[[str], None]) -> None:
        self._ws = ws
        self._heartbeat = heartbeat
        self._say = say
        self._last_fault = ""
        self._batch = _FIRST_BATCH
        self.versions: Versions = {}

    def make(
        self, scope: Scope, outlook: Outlook, results: Sequence[Result], room: int, keeper: str
    ) -> Passed:
        ws, heartbeat = self._ws, self._heartbeat
        order = Order(
            attempts=[result.attempt for result in results],
            most_firings=self._most_firings(outlook, room, ws.now()),
            room=min(room, MOST_JOBS),
            next_in_pools=outlook.next_in_pools,
        )
        lease = ws.settings.lease if ws.store.is_server else None
        claimant = Claimant(
            scope.host, scope.targets, heartbeat.boot_id, keeper, scope.only, lease=lease
        )
        try:
            with ws.within(ws.store.open_pass(scope, order, ws.now())) as opened:
                found = opened.found
                require_may_work(ws, found.info, found.other_writer)
                require_safe_login(ws, found.info, found.team)
                if not heartbeat.is_in_place(found.hosts, signs=scope.only is None):
                    raise Displaced
                if any(host.drained_at and host.name == scope.host for host in found.hosts):
                    claimant = claimant._replace(is_drained=True)
                try:
                    return self._carry_out(opened, scope, order, results, claimant)
                except Exception as error:
                    if is_outage(error):
                        raise
                    is_known = isinstance(error, SchedulerError)
                    raise _Failed(error if is_known else unforeseen(error)) from None
        except _Failed as failed:
            # A fault that shows only in a batch leaves no other trace.
            if (fault := str(failed)) != self._last_fault:
                self._say(f"a pass failed, so its items are tried one by one: {fault}")
            self._last_fault = fault
        return self._one_by_one(scope, found, results, order.room, claimant)

    def _most_firings(self, outlook: Outlook, room: int, now: datetime) -> int:
        """A run that starts in the pass that fires it is written once, not twice."""
        is_late = outlook.next_firing is not None and now - outlook.next_firing > _LATE
        return self._batch if is_late or not room else max(_FIRST_BATCH, min(self._batch, room))

    def _carry_out(
        self,
        opened: Pass,
        scope: Scope,
        order: Order,
        results: Sequence[Result],
        claimant: Claimant,
    ) -> Passed:
        ws, now, found = self._ws, self._ws.now(), opened.found
        is_full = len(found.due) == order.most_firings
        self._batch = min(2 * self._batch, _LARGEST_BATCH) if is_full else _FIRST_BATCH
        since = min((each.next_at or now for each in found.due), default=now)
        pauses = opened.pauses_ending_after(min(since, now))
        firings = [firing_of(schedule, pauses, now) for schedule in found.due]

        # Each host takes its share of what is due, and leaves the rest to the others.
        room, hosts = order.room, self._heartbeat.hosts_at_work if claimant.only is None else 1
        snapshot, due = opened.read(sum(each.runs for each in firings), room * hosts * (hosts > 1))
        if hosts > 1:
            own = len(results) + len(order.next_in_pools) + len(found.to_admit)
            room = min(room, math.ceil(due / hosts) + own)

        plan = new_plan(ws, snapshot, self.versions, scope.fire_through)
        agenda = Agenda(
            results=results,
            to_admit=found.to_admit,
            firings=firings,
            why_late=self._heartbeat.why_late,
            overdue=found.overdue,
            ready=found.ready,
            room=room,
            fired_through=found.due[-1].due_at if is_full else None,
        )
        claims = plan_pass(plan, agenda, claimant)
        started = [(claim.attempt, job_for(ws, claim)) for claim in claims]
        opened.write(plan.writes)
        remove_unlogged(ws, plan.unlogged)
        found_work = any((results, found.due, found.overdue, found.ready, found.to_admit))
        return Passed(results, started, plan.to_book, opened.outlook(), found_work, plan)

    def _one_by_one(
        self, scope: Scope, found: Found, results: Sequence[Result], room: int, claimant: Claimant
    ) -> Passed:
        ws = self._ws
        each = OneByOne(ws, claimant, self._heartbeat.why_late)
        for result in results:
            each.record(result)
        for schedule in found.due + found.overdue:
            each.fire(schedule)
        for task in found.to_admit + found.ready:
            each.start(task, room - len(each.started))
        return Passed(each.recorded, each.started, each.to_book, ws.store.outlook(scope))
