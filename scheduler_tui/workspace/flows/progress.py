"""How far a flow's run has come."""

from dataclasses import dataclass
from datetime import datetime

from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Attempt
from scheduler_tui.workspace.workspace import Workspace


@dataclass(frozen=True)
class StepView:
    step: Step
    # A run's state. A step to come is "pending", or "not_reached" once the run has ended.
    # One that was left out is "skipped".
    state: str
    note: str | None
    finished_at: datetime | None
    attempts: list[Attempt]

    @property
    def words(self) -> str:
        return mask_credentials(self.step.words)


def steps_of(ws: Workspace, run: Run) -> list[StepView]:
    """Every step of the run's version; none for a command, or a flow that has not begun."""
    steps = _steps(ws, run)
    if not steps:
        return []
    passed = {task.step: task for task in ws.store.tasks.of_run(run.id) if task.step < run.step}
    attempts = ws.store.attempts.of_run(run.id)
    views = []
    for step in steps:
        state, note, at = "not_reached" if run.ended else "pending", None, None
        if task := passed.get(step.index):
            state, note, at = task.state, task.note, task.finished_at
        elif step.index == run.step:
            state, note, at = run.state, run.error, run.finished_at
        elif step.index < run.step:
            retried = f"before the step at which run {run.parent_run} ended"
            state, note = "skipped", retried if run.cause == "retry" else "before the start step"
        own = [attempt for attempt in attempts if attempt.step == step.index]
        views.append(StepView(step, state, note, at, own))
    return views


def current_step(ws: Workspace, run: Run) -> Step | None:
    """The step that the run executes, waits at, or failed at."""
    steps = _steps(ws, run)
    return steps[run.step] if run.step < len(steps) else None


def warnings_of(ws: Workspace, run: Run) -> list[str]:
    return [warning for task in ws.store.tasks.of_run(run.id) for warning in task.warnings]


def _steps(ws: Workspace, run: Run) -> tuple[Step, ...]:
    if not run.spec.flow or run.version is None:
        return ()
    version = ws.store.versions.numbered(run.spec.flow, run.version)
    return flow_of(version).steps if version else ()
