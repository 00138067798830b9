"""Puts right the runs whose loop, keeper or machine went away. Each recovery is an event."""

from datetime import timedelta

from scheduler_tui.model import limits
from scheduler_tui.model.run import Reason, Run, RunState
from scheduler_tui.model.task import Attempt, Task, leading_task
from scheduler_tui.model.team.lease import GRACE, term_of
from scheduler_tui.planner.flows.advance import end_task, finish_run
from scheduler_tui.planner.flows.placing import stay_on
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.slots import free_slots
from scheduler_tui.planner.tasks import move_task

_REASONS: dict[RunState, Reason] = {"cancelled": "stopped", "timed_out": "timeout"}


def running_task(plan: Plan, attempt: Attempt) -> Task | None:
    """None if its task no longer counts on this attempt, as when its host was retired."""
    task = plan.open_tasks(attempt.run_id).get(attempt.task_id)
    return task if task and task.state == "running" and task.attempt == attempt.number else None


def requeue(plan: Plan, task: Task, attempt: Attempt) -> None:
    """For a claim that is known never to have started."""
    plan.writes.removed_attempts.append(attempt.id)
    run = plan.run(task.run_id)
    is_alone = not task.step and len(plan.open_tasks(run.id)) == 1
    is_first = is_alone and run.started_at == attempt.claimed_at
    _start_again(plan, run, task, attempt.number - 1, is_first)


def give_up(
    plan: Plan,
    attempt: Attempt,
    state: RunState,
    why: str,
    *,
    recovered: bool = True,
    reason: Reason = "unknown_end",
    rerun_in: timedelta | None = None,
) -> Run | None:
    """For a process that is gone with no result. It may have done its work, so it is not retried.

    With `rerun_in`, a re-runnable one is, and then no run is returned.
    """
    if (task := running_task(plan, attempt)) is None:
        return None
    remote = {"place": attempt.place, "waits": None} if attempt.via else {}
    plan.change_attempt(attempt, state=state, error=why, finished_at=plan.now, **remote)
    if state == "lost" and rerun_in is not None and may_rerun(plan, task):
        rerun(plan, task, reason, why, rerun_in)
        return None
    run = plan.run(attempt.run_id)
    if recovered:
        _tell(plan, run, state, why)
    end_task(plan, task, state, _REASONS.get(state, reason), why)
    return plan.run(run.id)


def take_over(plan: Plan, attempt: Attempt) -> None:
    """For another host's attempt whose lease's term is over, so that its job is known to be."""
    task = running_task(plan, attempt)
    if task and task.stop_reason:
        give_up(plan, attempt, "cancelled", task.stop_reason)
    else:
        why = f"its host, {attempt.host}, did not renew its lease"
        give_up(plan, attempt, "lost", why, reason="cut_off", rerun_in=timedelta())


def is_wanted(plan: Plan, task: Task) -> bool:
    """Not once somebody has stopped it, or deleted its schedule."""
    schedule = plan.schedule(task.schedule_id)
    return not (task.stop_reason or (schedule and schedule.deleted_at))


def may_rerun(plan: Plan, task: Task) -> bool:
    is_safe = plan.run(task.run_id).spec.policy.rerunnable
    return is_safe and (task.reruns or 0) < limits.RERUNS and is_wanted(plan, task)


def rerun(plan: Plan, task: Task, reason: Reason, why: str | None, delay: timedelta) -> None:
    run, at = plan.change_run(plan.run(task.run_id), pid=None), plan.now + delay
    facts = {"due_at": at, "wake_at": at, "error": why, "reruns": (task.reruns or 0) + 1}
    move_task(plan, task, "retrying", reason, **facts)
    free_slots(plan, run, task)
    plan.add_event("recovered", f"run {run.id} of {run.ref} is to run again: {why}", run)


def time_to_die(attempt: Attempt) -> timedelta:
    """How long the rest of a job may outlive its first process, at a lease's end or a keeper's."""
    return term_of(attempt.lease) - attempt.lease if attempt.lease else GRACE


def recover_stranded(plan: Plan, run: Run) -> None:
    """For one that is marked as running, with nothing that would move it on."""
    task = leading_task(plan.open_tasks(run.id).values())
    if task and run.pid is None and not plan.attempts(run.id):
        _start_again(plan, run, task, 0, is_first=True)
    else:
        why = "it was marked as running, but nothing was watching it"
        _tell(plan, run, "lost", why)
        finish_run(plan, run, "lost", "unknown_end", why)


def unpin(plan: Plan, run: Run, host: str) -> None:
    """Lets a flow that stays on this host for the sake of its files go on anywhere."""
    if not run.ended and run.target == host != run.spec.job.host:
        stay_on(plan, run, None)


def _start_again(plan: Plan, run: Run, task: Task, attempts: int, is_first: bool) -> None:
    if is_first and not task.stop_reason:
        plan.change_run(run, started_at=None, host=None)
    move_task(plan, task, "queued", "due", due_at=min(run.planned_at, plan.now), attempt=attempts)
    if task.stop_reason:
        end_task(plan, task, "cancelled", "stopped", task.stop_reason)
    else:
        message = f"run {run.id} of {run.ref} was claimed but never started; it is queued again"
        plan.add_event("recovered", message, run)


def _tell(plan: Plan, run: Run, state: RunState, why: str) -> None:
    words = state.replace("_", " ")
    plan.add_event("recovered", f"run {run.id} of {run.ref} is marked {words}: {why}", run)
