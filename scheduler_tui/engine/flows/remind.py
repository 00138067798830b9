"""The `remind` step. It makes a schedule, so it has a transaction of its own, after the pass."""

import time
from collections import deque
from collections.abc import Sequence
from functools import partial

from scheduler_tui.engine.isolation import failure_of
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.placeholders import as_text, fill, fill_within
from scheduler_tui.model.flows.reminder_data import reminder_fields, without_reserved
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Task
from scheduler_tui.planner.flows.advance import end_task
from scheduler_tui.planner.flows.lookup import flow_of_run
from scheduler_tui.planner.flows.steps import fail_step
from scheduler_tui.planner.flows.variables import visible_variables
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.flows.versions import version_for
from scheduler_tui.workspace.planning import carry_out, planning
from scheduler_tui.workspace.schedules.reminders import book_reminder, reminder_spec
from scheduler_tui.workspace.workspace import Workspace

# Seconds. People's changes and other hosts wait meanwhile.
_LONGEST_LOCK = 0.1


def book(ws: Workspace, tasks: Sequence[Task]) -> None:
    """Together, because each transaction takes the whole store's lock and a sync."""
    waiting = deque(tasks)
    while waiting:
        with ws.transaction():
            deadline = time.monotonic() + _LONGEST_LOCK
            _book(ws, waiting.popleft())
            while waiting and time.monotonic() < deadline:
                _book(ws, waiting.popleft())


def _book(ws: Workspace, seen: Task) -> None:
    """The reminder is stored together with the step's end, so a crash books no second one."""
    task, run = ws.store.tasks.get(seen.id), ws.store.runs.get(seen.run_id)
    # A person or another host may have been first.
    if task is None or run is None or task.finished_at:
        return
    error = failure_of(ws, partial(_pass, ws, run, task))
    if error and failure_of(ws, partial(carry_out, ws, fail_step, task, error)):
        ws.store.set_aside.runs.add(run.id)


def _pass(ws: Workspace, run: Run, task: Task) -> None:
    with planning(ws) as plan:
        flow = flow_of_run(plan, run)
        variables = visible_variables(plan, task, flow)
        result, note, warnings = _remind(ws, run, flow, flow.steps[task.step], variables)
        end_task(
            plan, task, "succeeded", "done", result=result, note=note, warnings=tuple(warnings)
        )


def _remind(
    ws: Workspace, run: Run, flow: Flow, step: Step, variables: Data
) -> tuple[Data, str, list[str]]:
    """Books the reminder, or in a test only tells of it. Gives its result, a note and warnings."""
    now = ws.now()
    typed: Data = {"flow": flow.name}
    typed |= {key: fill(text, variables, key) for key, text in step.action.items() if key != "data"}
    data, warnings = without_reserved(fill_within(step.action.get("data", {}), variables, "data"))
    spec = reminder_spec(ws, run, typed | {"data": data})
    at = spec.when.at or now
    check_booking(at, now, ws.settings.max_ahead, "remind")
    words = f"{spec.flow} in {spec.env} for {format_second(at)}"
    if run.cause == "test":
        note = f"would book {words}, with {as_text(data)[:2000]}"
        return {"id": None, "name": spec.name, "at": format_instant(at)}, note, warnings
    # The flow's deploy was authorized for every environment that it books into.
    booked = book_reminder(ws, run, typed | {"data": data}, approved=True)
    warnings += reminder_fields(flow_of(version_for(ws, spec)), data, spec.when.zone, now)[1]
    result = {"id": booked.id, "name": booked.name, "at": format_instant(at)}
    return result, f"booked {words}, as schedule {booked.id}", warnings
