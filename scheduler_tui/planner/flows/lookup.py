"""The flow that a run follows, and the step that a task is for."""

from dataclasses import replace

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Task
from scheduler_tui.planner.plan import Plan


def flow_of_run(plan: Plan, run: Run) -> Flow:
    return flow_of(plan.context.version(run.spec.flow or "", run.version or 0))


def deployed_beside(plan: Plan, run: Run, name: str) -> Flow:
    """The flow that a step of the run would call by this name."""
    return flow_of(plan.context.version_for(replace(run.spec, flow=name, pin=None)))


def readable_flow(plan: Plan, run: Run) -> Flow | None:
    """For ending a run, which must work even if its settings or its flow cannot be read."""
    try:
        return flow_of_run(plan, run)
    except (BadInput, NotFound):
        return None


def step_in(flow: Flow | None, task: Task) -> Step | None:
    return flow.steps[task.step] if flow else None


def step_of(plan: Plan, task: Task) -> Step:
    return flow_of_run(plan, plan.run(task.run_id)).steps[task.step]


def at_step(step: Step | None, task: Task, words: str) -> str:
    """An item's error is given its step's name when the step ends."""
    return f"step {step.label}: {words}" if step and not task.item else words


def callers_of(plan: Plan, run: Run) -> list[Run]:
    """The run itself, and then each that waits for it, out to the first."""
    runs = [run]
    while runs[-1].called_by and runs[-1].parent_run:
        runs.append(plan.run(runs[-1].parent_run))
    return runs
