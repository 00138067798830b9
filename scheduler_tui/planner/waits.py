"""Cuts short what a run waits for."""

from scheduler_tui.model.run import Run
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import make_due, move_task, task_of


def resume(plan: Plan, run: Run) -> Run:
    """Ends a wait, or the delay before another attempt. What holds it back besides still does."""
    task = task_of(plan, run)
    if task and task.reason == "timer":
        note = "resumed" if task.state == "waiting" else None
        move_task(plan, task, task.state, "timer", due_at=plan.now, note=note)
        plan.change_run(run, wake_at=plan.now)
    return plan.run(run.id)


def bring_forward(plan: Plan, run: Run) -> None:
    """After the clock was set back, for a run that a later time was set for."""
    task = task_of(plan, run)
    if task and task.due_at and task.due_at > plan.now:
        make_due(plan, task, plan.now)
        plan.change_run(run, wake_at=run.wake_at and plan.now)
