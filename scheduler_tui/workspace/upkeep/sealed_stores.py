"""Reviews and unseals a copy of a store, whose original may have run what it holds as due."""

from collections.abc import Iterator
from datetime import datetime

from scheduler_tui.errors import Conflict
from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.limits import LARGEST_NUMBER
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.starts.backlog import backlog_of
from scheduler_tui.planner.firing import pass_over
from scheduler_tui.planner.flows.lookup import callers_of
from scheduler_tui.planner.recovery import give_up
from scheduler_tui.planner.stops import request_stop
from scheduler_tui.workspace.access import is_unclaimed_backup, require_role
from scheduler_tui.workspace.lookup import pauses_over
from scheduler_tui.workspace.planning import carry_out, planning
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.runs.requests import refuse_request
from scheduler_tui.workspace.team.people import make_admin
from scheduler_tui.workspace.team.sharing import share_again
from scheduler_tui.workspace.workspace import Workspace

_PASSED_OVER = "it was passed over when a copy of the store was put to use"
_MAY_HAVE_RUN = "it was made before the store was copied, and the original may have run it"
_WAS_RUNNING = "it was running when the store was copied, so its end is not known"


@frozen
class Owed:
    schedule: Schedule
    # Planned times that would run at once, and how many others would be recorded as missed.
    to_run: list[datetime]
    missed: int


@frozen
class Review:
    sealed: str | None
    owed: list[Owed]
    # Unfinished runs that would start or go on at once, and those that have time yet.
    due_runs: list[Run]
    later_runs: list[Run]
    # These are marked lost, and never started again.
    running: list[Run]
    messages: int


def review_store(ws: Workspace) -> Review:
    now = ws.now()
    runs = ws.store.runs.find(RunFilter(unfinished=True))
    idle = [run for run in runs if not run.executing]
    return Review(
        ws.store.info().sealed,
        list(_owed(ws)),
        [run for run in idle if _is_due(run, now)],
        [run for run in idle if not _is_due(run, now)],
        [run for run in runs if run.executing],
        ws.store.deliveries.count(DeliveryFilter(pending=True)),
    )


def unseal(ws: Workspace, *, skip_past: bool = False) -> Review:
    """Lets loops work on the store. With `skip_past`, nothing that is already due runs."""
    with ws.transaction():
        if is_unclaimed_backup(ws):
            make_admin(ws, "add_user")
        require_role(ws, "admin")
        review = review_store(ws)
        if review.sealed is None:
            raise Conflict("it is not sealed, so there is nothing to decide", field="store")
        with planning(ws) as plan:
            for run in review.running:
                for attempt in ws.store.attempts.of_run(run.id):
                    give_up(plan, attempt, "lost", _WAS_RUNNING, recovered=False)
                # Its other steps and its cleanup may have run in the original since.
                outermost = callers_of(plan, run)[-1]
                request_stop(plan, outermost, _WAS_RUNNING, cleanup_too=True)
        for request in ws.store.requests.unanswered(LARGEST_NUMBER):
            refuse_request(ws, request, _MAY_HAVE_RUN)
        if skip_past:
            _skip_past(ws, review)
        # Put back in its original's place, it finds the output of runs that it never knew.
        ws.store.attempts.go_on_after(max(ws.spool.output_ids(), default=0))
        ws.store.seal(None)
        record_change(
            ws, "unseal", "the store", {"sealed": review.sealed}, {"skip_past": skip_past}
        )
        share_again(ws)
        return review


def _owed(ws: Workspace) -> Iterator[Owed]:
    now = ws.now()
    for schedule in ws.store.schedules.each(ScheduleFilter(finished=False)):
        if schedule.spec.fault or not schedule.next_at or schedule.next_at + schedule.delay > now:
            continue
        if schedule.kind != "repeat":
            yield Owed(schedule, [schedule.next_at], 0)
            continue
        backlog = backlog_of(schedule, pauses_over(ws, schedule, schedule.next_at), now)
        missed = sum(stretch.count for stretch in backlog.missed)
        if backlog.to_run or missed:
            yield Owed(schedule, backlog.to_run[: schedule.runs_left], missed)


def _is_due(run: Run, now: datetime) -> bool:
    if run.reason in ("approval", "flow"):
        return False
    return run.wake_at is None or run.wake_at <= now


def _skip_past(ws: Workspace, review: Review) -> None:
    """Runs and messages come last, so that those that rules make of all this go too."""
    for owed in review.owed:
        if schedule := ws.store.schedules.get(owed.schedule.id):
            carry_out(ws, pass_over, schedule, _PASSED_OVER)
    for id in ws.store.runs.ids(RunFilter(unfinished=True)):
        if (run := ws.store.runs.get(id)) and not run.ended and _is_due(run, ws.now()):
            carry_out(ws, request_stop, run, _PASSED_OVER, cleanup_too=True)
    for delivery in ws.store.deliveries.each(DeliveryFilter(pending=True)):
        ws.store.deliveries.remove(delivery)
