"""How far a flow's run has come."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.graph import decide
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.workspace.workspace import Workspace


@dataclass(frozen=True)
class StepView:
    step: Step
    # A run's state. A step to come is "pending", and one that never will be is "not_reached".
    # One that was left out is "skipped".
    state: str
    note: str | None
    finished_at: datetime | None
    attempts: list[Attempt]
    task: Task | None
    # Those that have been taken up so far, in order.
    items: list[Task]

    @property
    def words(self) -> str:
        return mask_credentials(self.step.words)


def steps_of(ws: Workspace, run: Run) -> list[StepView]:
    """Every step of the run's version; none for a command, or a flow that has not begun."""
    flow = flow_followed(ws, run)
    if flow is None:
        return []
    tasks, items, attempts = {}, defaultdict(list), defaultdict(list)
    for each in ws.store.tasks.of_run(run.id):
        if each.item:
            items[each.step].append(each)
        else:
            tasks[each.step] = each
    for attempt in ws.store.attempts.of_run(run.id):
        attempts[attempt.step].append(attempt)
    decided = decide(flow, run, {index: task.state for index, task in tasks.items()})
    views = []
    for step in flow.steps:
        task, note, at = tasks.get(step.index), None, None
        if task is None:
            is_over = run.ended or decided.get(step.index) == "not_reached"
            state = "not_reached" if is_over else "pending"
        else:
            state, note = _state_of(flow, run, task, items[step.index]), task.error or task.note
            note = note or (run.error if step.index == run.step else None)
            at = None if task.reason == "before_start" else task.finished_at
        views.append(StepView(step, state, note, at, attempts[step.index], task, items[step.index]))
    return views


def current_step(ws: Workspace, run: Run) -> Step | None:
    """The step that the run executes, waits at, or failed at."""
    flow = flow_followed(ws, run)
    return flow.steps[run.step] if flow and run.step < len(flow.steps) else None


def warnings_of(ws: Workspace, run: Run) -> list[str]:
    return [warning for task in ws.store.tasks.of_run(run.id) for warning in task.warnings]


def flow_followed(ws: Workspace, run: Run) -> Flow | None:
    if not run.spec.flow or run.version is None:
        return None
    version = ws.store.versions.numbered(run.spec.flow, run.version)
    return flow_of(version) if version else None


def outermost_run(ws: Workspace, run: Run) -> Run:
    """The run itself, unless a step of another called it."""
    caller = ws.store.runs.get(run.parent_run) if run.called_by and run.parent_run else None
    return outermost_run(ws, caller) if caller else run


def _state_of(flow: Flow, run: Run, task: Task, items: list[Task]) -> str:
    if task.reason == "items":
        going = (item.state for item in items if not item.finished_at)
        return "waiting" if all(state == "waiting" for state in going) else "running"
    # In a chain, the next step is what its running run is at.
    return run.state if task.state == "queued" and flow.is_chain else task.state
