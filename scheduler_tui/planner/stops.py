"""Stops a run. A process is stopped by its own host; any other task ends here and now."""

from scheduler_tui.model.flows.graph import is_stopped
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Task
from scheduler_tui.planner.flows.advance import end_task, finish_run
from scheduler_tui.planner.flows.lookup import readable_flow, step_in
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import amend_task


def request_stop(plan: Plan, run: Run, why: str, *, cleanup_too: bool = False) -> Run:
    run = plan.run(run.id)
    # The stop of a run that called it may have come first.
    if run.ended:
        return run
    if not run.started_at or not plan.open_tasks(run.id):
        return finish_run(plan, run, "cancelled", "stopped", why)
    twice = run.stopped_twice or cleanup_too or None
    run = plan.change_run(run, stop_reason=run.stop_reason or why, stopped_twice=twice)
    flow = readable_flow(plan, run) if run.version else None
    # All are marked first, so that no item's end makes room for another.
    stopped = [
        amend_task(plan, task, stop_reason=task.stop_reason or why)
        for task in list(plan.open_tasks(run.id).values())
        if is_stopped(run, step_in(flow, task))
    ]
    for task in stopped:
        if task.id in plan.open_tasks(run.id):
            _stop(plan, task, why, cleanup_too)
    return plan.run(run.id)


def _stop(plan: Plan, task: Task, why: str, cleanup_too: bool) -> None:
    if task.reason == "flow" and task.given:
        request_stop(plan, plan.run(task.given["run"]), why, cleanup_too=cleanup_too)
    elif task.reason not in ("started", "items"):
        end_task(plan, task, "cancelled", "stopped", why)
