"""Cuts short what a run waits for."""

from scheduler_tui.model.run import Run
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import make_due


def resume(plan: Plan, run: Run) -> Run:
    """Ends its waits, and delays before another attempt. What holds it back besides still does."""
    for task in list(plan.open_tasks(run.id).values()):
        if task.reason == "timer" and task.wake_at and task.wake_at > plan.now:
            note = "resumed" if task.state == "waiting" else None
            make_due(plan, task, plan.now, wake_at=plan.now, note=note)
    return plan.run(run.id)


def bring_forward(plan: Plan, run: Run) -> None:
    """After the clock was set back, for a run that a later time was set for."""
    for task in list(plan.open_tasks(run.id).values()):
        is_ready = task.state in ("queued", "retrying") or "answer" in (task.given or {})
        if is_ready and task.due_at and task.due_at > plan.now:
            make_due(plan, task, plan.now, wake_at=task.wake_at and plan.now)
