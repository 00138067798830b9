"""The one way that a run ends, and all that follows from it."""

from datetime import datetime
from typing import Any

from scheduler_tui.model import limits
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.run import FAILURES, Reason, Run, RunState
from scheduler_tui.model.schedule import Schedule, timing_after_end, timing_from_now
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.slots import free_slots
from scheduler_tui.planner.tasks import move_task
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import counted

_EVENTS: dict[RunState, EventKind] = {"failed": "failed", "timed_out": "timed_out", "lost": "lost"}


def end_run(
    plan: Plan,
    run: Run,
    state: RunState,
    reason: Reason,
    error: str | None = None,
    *,
    at: datetime | None = None,
    **facts: Any,
) -> Run:
    """Its open tasks end the same way. `facts` are other fields of the run to set."""
    run, at = plan.run(run.id), at or plan.now
    assert not run.ended, "the run has ended already"
    tasks = list(plan.open_tasks(run.id).values())
    for task in tasks:
        move_task(plan, task, state, reason, finished_at=at)
    # A flow that a step called is told of by its caller.
    is_quiet = run.cause == "test" or run.called_by is not None
    if state != "succeeded" and run.exit_code == 0:
        # That was the code of a flow's earlier step.
        facts.setdefault("exit_code", None)
    run = plan.change_run(
        run,
        state=state,
        reason=reason,
        error=error and mask_credentials(error),
        finished_at=at,
        wake_at=None,
        in_inbox=state in FAILURES and not is_quiet,
        **facts,
    )
    if run.in_inbox:
        run = _with_symptom(plan, run)
    for task in tasks:
        free_slots(plan, run, task)
    if is_quiet:
        return run
    if run.spec.when.from_end and state not in ("skipped", "missed"):
        _step_from(plan, plan.schedule(run.schedule_id), max(at, run.planned_at))
    if state == "succeeded":
        _succeeded(plan, run, plan.schedule(run.schedule_id))
    elif state in FAILURES:
        _failed(plan, run, plan.schedule(run.schedule_id))
    elif state == "cancelled":
        plan.add_event("cancelled", f"{run.ref} was cancelled: {run.error}", run)
    elif state == "missed":
        plan.add_event("missed", f"{run.ref} missed {_missed_words(run)}: {error}", run)
    return run


def fail_to_start(plan: Plan, run: Run, cause: object) -> Run:
    return end_run(plan, run, "failed", "could_not_start", f"could not start: {cause}")


def _with_symptom(plan: Plan, run: Run) -> Run:
    """Kept with the run, so that the inbox is grouped without reading any output."""
    # Not at the top: its patterns take time to compile, and most commands end no run.
    from scheduler_tui.model.failures.symptom import TAIL, symptom_of

    try:
        output = plan.output_of(run, TAIL) if run.exit_code or run.state == "timed_out" else ""
    except OSError:
        output = ""
    work = run.spec.flow or run.spec.command
    line, key = symptom_of(run.error or run.state, run.exit_code, output, run.name, work)
    return plan.change_run(run, symptom=line, symptom_key=key)


def _step_from(plan: Plan, schedule: Schedule | None, end: datetime) -> None:
    if schedule and schedule.spec.when.from_end and plan.may_change(schedule.id):
        plan.change_schedule(schedule, **timing_after_end(schedule, end, plan.now))


def _succeeded(plan: Plan, run: Run, schedule: Schedule | None) -> None:
    plan.add_event("succeeded", f"{run.ref} succeeded", run, keep=run.spec.policy.log)
    if schedule is None:
        return
    plan.writes.succeeded.append(run.id)
    facts: dict[str, Any] = {"failure_streak": 0, "start_failures": 0}
    # A backfill of the past must not wind "changes since" jobs back.
    if schedule.last_success_at is None or run.planned_at >= schedule.last_success_at:
        # A time from before the clock was corrected would shut out every later success.
        facts["last_success_at"] = min(run.planned_at, plan.now)
        if run.next_state is not None:
            facts["state"] = run.next_state
    if schedule.armed and (expect := schedule.spec.policy.expect):
        facts["overdue_at"] = plan.now + expect
    if schedule.stopped:
        # Only `on` or a deploy re-arms it.
        del facts["start_failures"]
    plan.change_schedule(schedule, **facts)
    if streak := schedule.failure_streak:
        message = f"{run.ref} succeeded again after {counted(streak, 'failure')}"
        plan.add_event("back_to_normal", message, run, streak)
    if not schedule.spec.policy.log:
        plan.unlogged[schedule.id] = run.id


def _failed(plan: Plan, run: Run, schedule: Schedule | None) -> None:
    streak = schedule.failure_streak + 1 if schedule else 1
    verb = {"timed_out": "timed out", "lost": "was lost"}.get(run.state, "failed")
    plan.add_event(_EVENTS[run.state], f"{run.ref} {verb}: {run.error}", run, streak)
    if schedule is None:
        return
    was_stopped = schedule.stopped
    counts = was_stopped or run.reason == "could_not_start"
    start_failures = schedule.start_failures + 1 if counts else 0
    schedule = plan.change_schedule(schedule, failure_streak=streak, start_failures=start_failures)
    if schedule.stopped and not was_stopped:
        plan.change_schedule(schedule, **timing_from_now(schedule, plan.now))
        message = (
            f"{run.ref} is stopped: {limits.START_FAILURES} runs in a row could not start"
            f" ({run.error}); fix that, then turn it on"
        )
        plan.add_event("stopped", message, run, streak)


def _missed_words(run: Run) -> str:
    first = format_instant(run.planned_at)
    if run.missed_until is None or run.missed_count == 1:
        return f"its run of {first}"
    return f"{run.missed_count:,} runs, from {first} to {format_instant(run.missed_until)}"
