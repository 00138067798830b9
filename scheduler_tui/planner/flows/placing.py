"""Where a flow's steps run. Between waits they stay on one host, because they share files."""

from typing import Any

from scheduler_tui.model.fields.values import read_label
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.placeholders import Variables, fill
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Task
from scheduler_tui.planner.flows.lookup import readable_flow
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.slots import free_slots
from scheduler_tui.planner.tasks import amend_task


def first_place(run: Run, step: Step) -> dict[str, Any]:
    """A step's own host and pool come later, so that one that `if` skips needs neither."""
    return {
        "target": None if step.host else run.target or run.spec.job.host,
        # A flow that is called takes the slot itself, so it never waits for its caller's.
        "pool": None if step.pool or step.kind == "flow" else run.spec.policy.pool,
    }


def own_place(step: Step, variables: Variables) -> dict[str, Any]:
    place: dict[str, Any] = {}
    if step.host:
        place["target"] = read_label(fill(step.host, variables, "host"), "host")
    if step.pool:
        place |= {"pool": read_label(fill(step.pool, variables, "pool"), "pool"), "own_slot": True}
    return place


def stay_on(plan: Plan, run: Run, host: str | None, *, lone: bool = False) -> None:
    """With None, the run may go on wherever its schedule allows.

    With `lone`, a task that has no other beside it stays free to be tried again elsewhere.
    """
    run = plan.run(run.id)
    # A re-runnable flow's steps share no files, since any of them may be run again elsewhere.
    if run.target == host or (host and run.spec.policy.rerunnable):
        return
    flow, tasks = readable_flow(plan, run), list(plan.open_tasks(run.id).values())
    plan.change_run(run, target=host)
    for task in tasks:
        is_tied = task.state == "waiting" or (flow and flow.steps[task.step].host)
        if not is_tied and not (lone and len(tasks) == 1):
            amend_task(plan, task, target=host or run.spec.job.host)


def let_go(plan: Plan, task: Task) -> None:
    """Of what the run no longer needs, now that this task has ended or waits."""
    run = plan.run(task.run_id)
    free_slots(plan, run, task)
    others = plan.open_tasks(run.id).values()
    if others and all(each.state == "waiting" for each in others):
        stay_on(plan, run, None)
