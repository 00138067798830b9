"""Puts right the runs whose loop, keeper or machine went away. Each recovery is an event."""

from scheduler_tui.model.run import Reason, Run, RunState
from scheduler_tui.model.task import Attempt, Task, leading_task
from scheduler_tui.planner.flows.advance import end_task, finish_run
from scheduler_tui.planner.flows.placing import stay_on
from scheduler_tui.planner.plan import Plan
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
    plan: Plan, attempt: Attempt, state: RunState, why: str, *, recovered: bool = True
) -> Run | None:
    """For a process that is gone with no result. It is never retried: it may have done its work."""
    if (task := running_task(plan, attempt)) is None:
        return None
    plan.change_attempt(attempt, state=state, error=why, finished_at=plan.now)
    run = plan.run(attempt.run_id)
    if recovered:
        _tell(plan, run, state, why)
    end_task(plan, task, state, _REASONS.get(state, "unknown_end"), why)
    return plan.run(run.id)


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
        message = f"run {run.id} of {run.name} was claimed but never started; it is queued again"
        plan.add_event("recovered", message, run)


def _tell(plan: Plan, run: Run, state: RunState, why: str) -> None:
    words = state.replace("_", " ")
    plan.add_event("recovered", f"run {run.id} of {run.name} is marked {words}: {why}", run)
