"""How far a flow's run has come."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.graph import decide
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import FAILURES, UNFINISHED, Run
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.workspace.workspace import Workspace


@frozen
class StepView:
    step: Step
    # A run's state. A step to come is "pending", and one that never will be is "not_reached".
    # One that was left out is "skipped".
    state: str
    note: str | None
    started_at: datetime | None
    finished_at: datetime | None
    attempts: int
    task: Task | None
    # How many of its items are in each state. They are only counted, as there may be thousands.
    items: Counter[str]

    @property
    def words(self) -> str:
        return mask_credentials(self.step.words)

    @property
    def question(self) -> str | None:
        """While it awaits an answer."""
        return self.task.note if self.task and self.task.reason == "approval" else None

    @property
    def called_run(self) -> int | None:
        return called_run(self.task) if self.task else None

    def duration(self, now: datetime) -> timedelta | None:
        if self.started_at is None:
            return None
        return max(timedelta(), (self.finished_at or now) - self.started_at)


def steps_of(ws: Workspace, run: Run) -> list[StepView]:
    """Every step of the run's version; none for a command, or a flow that has not begun."""
    flow = flow_followed(ws, run)
    if flow is None:
        return []
    tasks = {task.step: task for task in ws.store.tasks.steps_of(run.id)}
    attempts, counts = ws.store.attempts.count_by_step(run.id), _item_counts(ws, run, tasks)
    decided = decide(flow, run, {index: task.state for index, task in tasks.items()})
    views = []
    for step in flow.steps:
        task, items, note, at = tasks.get(step.index), counts[step.index], None, None
        tries, began = attempts.get(step.index, (0, None))
        if task is None:
            is_over = run.ended or decided.get(step.index) == "not_reached"
            state = "not_reached" if is_over else "pending"
        else:
            state, note = _state_of(flow, run, task, items), task.error or task.note
            note = note or (run.error if step.index == run.step else None)
            at = None if task.reason == "before_start" else task.finished_at
            began = began or _start_without_process(run, step, tasks)
        views.append(StepView(step, state, note, began, at, tries, task, items))
    return views


def items_of(ws: Workspace, view: StepView, limit: int, offset: int = 0) -> list[Task]:
    """Those that failed come first, and then those under way."""
    if not (view.task and view.items):
        return []
    return ws.store.tasks.items_of(view.task.run_id, view.step.index, limit, offset)


def failed_items(ws: Workspace, view: StepView, most: int) -> list[Task]:
    count = min(most, sum(view.items[state] for state in FAILURES))
    return items_of(ws, view, count) if count else []


def attempts_at(ws: Workspace, task: Task) -> list[Attempt]:
    return ws.store.attempts.of_task(task.id)


def called_run(task: Task) -> int | None:
    """Of a `flow` step, or one of its items, once it has been started."""
    return (task.given or {}).get("run") if task.state != "queued" else None


def longest_path(views: Sequence[StepView], flow: Flow, now: datetime) -> list[StepView]:
    """The steps, each needing the one before, that together have taken the longest."""
    paths: dict[int, tuple[timedelta, list[StepView]]] = {}
    for step in flow.in_order:
        view, earlier = views[step.index], (paths[index] for index in step.needs)
        total, path = max(earlier, key=lambda each: each[0], default=(timedelta(), []))
        took = view.duration(now)
        paths[step.index] = (total + took, [*path, view]) if took else (total, path)
    return max(paths.values(), key=lambda each: each[0])[1]


def cleanup_left(ws: Workspace, run: Run) -> list[Step]:
    """What a stopped run, and the flows that it called, have yet to run."""
    if run.ended or not run.stop_reason or run.stopped_twice:
        return []
    views = steps_of(ws, run)
    left = [
        each.step
        for each in views
        if (each.state in UNFINISHED and each.step.is_cleanup)
        or (each.state == "pending" and each.step.when == "always")
    ]
    calls = (called_run(task) for task in ws.store.tasks.open_of(run.id)) if views else ()
    called = ws.store.runs.several(list(filter(None, calls)))
    return [*(step for each in called for step in cleanup_left(ws, each)), *left]


def current_step(ws: Workspace, run: Run) -> Step | None:
    """The step that the run executes, waits at, or failed at."""
    flow = flow_followed(ws, run)
    return flow.steps[run.step] if flow and run.step < len(flow.steps) else None


def warnings_of(ws: Workspace, run: Run) -> list[str]:
    return [warning for task in ws.store.tasks.warned(run.id) for warning in task.warnings]


def flow_followed(ws: Workspace, run: Run) -> Flow | None:
    if not run.spec.flow or run.version is None:
        return None
    version = ws.store.versions.numbered(run.spec.flow, run.version)
    return flow_of(version) if version else None


def outermost_run(ws: Workspace, run: Run) -> Run:
    """The run itself, unless a step of another called it."""
    caller = ws.store.runs.get(run.parent_run) if run.called_by and run.parent_run else None
    return outermost_run(ws, caller) if caller else run


def _item_counts(ws: Workspace, run: Run, tasks: Mapping[int, Task]) -> Mapping[int, Counter[str]]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    lists = {at: task for at, task in tasks.items() if task.given and task.given.get("items")}
    for step, state, count in ws.store.tasks.count_items(run.id) if lists else ():
        counts[step][state] = count
    for step, task in lists.items():
        if (to_come := len((task.given or {})["items"]) - counts[step].total()) > 0:
            counts[step]["not_reached" if task.finished_at else "pending"] = to_come
    return counts


def _start_without_process(run: Run, step: Step, tasks: Mapping[int, Task]) -> datetime | None:
    """A wait, a question or a call begins when the steps that it needs have ended."""
    task = tasks[step.index]
    never_began = task.state == "cancelled" and not (task.given or task.wake_at)
    if step.kind in ("run", "http") or task.state in ("queued", "skipped") or never_began:
        return None
    ends = (tasks[index].finished_at for index in step.needs if index in tasks)
    return max(filter(None, (run.started_at, *ends)), default=None)


def _state_of(flow: Flow, run: Run, task: Task, items: Counter[str]) -> str:
    if task.reason == "items":
        going = (state for state in UNFINISHED if items[state])
        return "waiting" if all(state == "waiting" for state in going) else "running"
    # In a chain, the next step is what its running run is at.
    return run.state if task.state == "queued" and flow.is_chain else task.state
