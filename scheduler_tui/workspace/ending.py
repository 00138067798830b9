"""The one way that a run ends, and all that follows from it."""

from datetime import datetime
from functools import partial
from typing import Any

from scheduler_tui.keeper.output import remove_output
from scheduler_tui.model import limits
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.run import FAILURES, Run, RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, timing_from_now
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import schedule_of
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.slots import release_slots
from scheduler_tui.workspace.workspace import Workspace

_EVENTS: dict[RunState, EventKind] = {"failed": "failed", "timed_out": "timed_out", "lost": "lost"}


def end_run(
    ws: Workspace,
    run: Run,
    state: RunState,
    error: str | None = None,
    *,
    at: datetime | None = None,
    could_not_start: bool = False,
    **facts: Any,
) -> Run:
    """`facts` are other fields of the run to set."""
    if state != "succeeded" and run.exit_code == 0:
        # That was the code of a flow's earlier step.
        facts.setdefault("exit_code", None)
    run = ws.store.runs.update(
        run,
        state=state,
        error=error and mask_credentials(error),
        finished_at=at or ws.now(),
        due_at=None,
        blocked=None,
        executing=None,
        wake_at=None,
        in_inbox=state in FAILURES and run.cause != "test",
        **facts,
    )
    release_slots(ws, run)
    if run.cause == "test":
        return run
    if state == "succeeded":
        _succeeded(ws, run, schedule_of(ws, run))
    elif state in FAILURES:
        _failed(ws, run, schedule_of(ws, run), could_not_start)
    elif state == "cancelled":
        record_event(ws, "cancelled", f"{run.name} was cancelled: {run.error}", run)
    elif state == "missed":
        record_event(ws, "missed", f"{run.name} missed {_missed_words(run)}: {error}", run)
    return run


def request_stop(ws: Workspace, run: Run, reason: str) -> Run:
    """A run with a process is stopped by its own host; any other ends here and now."""
    if run.executing:
        return ws.store.runs.update(run, stop_reason=run.stop_reason or reason)
    return end_run(ws, run, "cancelled", reason)


def forget_run(ws: Workspace, run: Run) -> None:
    """Removes an ended run, with its output."""
    for attempt in ws.store.attempts.of_run(run.id):
        ws.after_commit(partial(remove_output, ws.spool.output_path(attempt.id)))
    ws.store.runs.remove(run)


def _succeeded(ws: Workspace, run: Run, schedule: Schedule | None) -> None:
    record_event(ws, "succeeded", f"{run.name} succeeded", run, keep=run.spec.policy.log)
    if schedule is None:
        return
    facts: dict[str, Any] = {"failure_streak": 0, "start_failures": 0}
    # A backfill of the past must not wind "changes since" jobs back.
    if schedule.last_success_at is None or run.planned_at >= schedule.last_success_at:
        # A time from before the clock was corrected would shut out every later success.
        facts["last_success_at"] = min(run.planned_at, ws.now())
        if run.next_state is not None:
            facts["state"] = run.next_state
    if schedule.armed and (expect := schedule.spec.policy.expect):
        facts["overdue_at"] = ws.now() + expect
    if schedule.stopped:
        # Only `on` or a deploy re-arms it.
        del facts["start_failures"]
    ws.store.schedules.update(schedule, **facts)
    if streak := schedule.failure_streak:
        message = f"{run.name} succeeded again after {counted(streak, 'failure')}"
        record_event(ws, "back_to_normal", message, run, streak)
    if not schedule.spec.policy.log:
        _forget_unlogged(ws, run)


def _failed(ws: Workspace, run: Run, schedule: Schedule | None, could_not_start: bool) -> None:
    streak = schedule.failure_streak + 1 if schedule else 1
    verb = {"timed_out": "timed out", "lost": "was lost"}.get(run.state, "failed")
    record_event(ws, _EVENTS[run.state], f"{run.name} {verb}: {run.error}", run, streak)
    if schedule is None:
        return
    was_stopped = schedule.stopped
    start_failures = schedule.start_failures + 1 if could_not_start or was_stopped else 0
    schedule = ws.store.schedules.update(
        schedule, failure_streak=streak, start_failures=start_failures
    )
    if schedule.stopped and not was_stopped:
        ws.store.schedules.update(schedule, **timing_from_now(schedule, ws.now()))
        message = (
            f"{run.name} is stopped: {limits.START_FAILURES} runs in a row could not start"
            f" ({run.error}); mend that, then turn it on"
        )
        record_event(ws, "stopped", message, run, streak)


def _forget_unlogged(ws: Workspace, latest: Run) -> None:
    """Runs from before logging was turned off stay; the others go, one success behind."""
    successes = RunFilter(schedule_id=latest.schedule_id, states=("succeeded",))
    for run in ws.store.runs.find(successes, limit=3):
        if run.id != latest.id and not run.spec.policy.log and not ws.store.runs.is_needed(run.id):
            forget_run(ws, run)


def _missed_words(run: Run) -> str:
    first = format_instant(run.planned_at)
    if run.missed_until is None or run.missed_count == 1:
        return f"its run of {first}"
    return f"{run.missed_count:,} runs, from {first} to {format_instant(run.missed_until)}"
