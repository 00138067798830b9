"""The end of a task, and all that follows from it: the next item, the next steps, the run's end.

They are planned together, so no crash repeats a step or leaves one out.
"""

import json
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.graph import decide, spoils
from scheduler_tui.model.reports.usage import usage_with
from scheduler_tui.model.run import Reason, Run, RunState
from scheduler_tui.model.task import BEGINNING, Task, failed_attempt
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.flows.items import add_item, has_open_items, total_of
from scheduler_tui.planner.flows.lookup import at_step, readable_flow, step_in
from scheduler_tui.planner.flows.placing import first_place, let_go, stay_on
from scheduler_tui.planner.flows.variables import saved_by
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import add_task, amend_task, move_task, same_lock


def end_task(
    plan: Plan,
    task: Task,
    state: RunState,
    reason: Reason,
    error: str | None = None,
    *,
    at: datetime | None = None,
    result: Any = None,
    variables: Data | None = None,
    **facts: Any,
) -> None:
    """`result` is for `save_as`, and `variables` are set beside it. `facts` go on the task."""
    run = plan.run(task.run_id)
    if run.version is None or run.started_at is None:
        finish_run(plan, run, state, reason, error, at=at)
        return
    flow = readable_flow(plan, run)
    step = step_in(flow, task)
    try:
        saved = _save(plan, task, step, result, variables)
    except BadInput as too_large:
        saved = None
        if state == "succeeded":
            state, reason, error = "failed", "step_error", at_step(step, task, str(too_large))
    error = error and mask_credentials(error)
    facts |= {"error": error, "saved": saved, "finished_at": at or plan.now}
    task = move_task(plan, task, state, reason, **facts)
    if task.item:
        _after_item(plan, task, step)
        return
    if flow and saved:
        plan.change_run(run, variables=saved_by(plan.steps(run.id), flow.in_order))
    advance(plan, task, flow)


def fail_unstarted(plan: Plan, task: Task, cause: object) -> None:
    end_task(plan, task, "failed", "could_not_start", f"could not start: {cause}")


def advance(plan: Plan, ended: Task, flow: Flow | None) -> None:
    """Makes the task of each step whose needs have ended. With none open, the run ends."""
    run = plan.run(ended.run_id)
    states = {index: task.state for index, task in plan.steps(run.id).items()}
    for index, state in decide(flow, run, states).items() if flow else ():
        if flow and state == "queued":
            queue_step(plan, run, flow.steps[index], ended)
        elif state == "skipped":
            record_step(plan, run, index, ended, "condition", note="only after a failure")
        elif state == "cancelled":
            record_step(plan, run, index, ended, "stopped", state=state, error=run.stop_reason)
    let_go(plan, ended)
    if not plan.open_tasks(run.id):
        _conclude(plan, plan.run(run.id), flow, ended)


def queue_step(plan: Plan, run: Run, step: Step, beside: Task, given: Data | None = None) -> None:
    facts = first_place(run, step) | same_lock(beside)
    add_task(plan, run, step.index, min(run.planned_at, plan.now), given=given, **facts)


def record_step(
    plan: Plan, run: Run, index: int, beside: Task, reason: Reason, **facts: Any
) -> None:
    """For one that is not carried out. By default it is `skipped`."""
    facts = {"state": "skipped", "finished_at": plan.now, **same_lock(beside), **facts}
    add_task(plan, run, index, None, None, reason=reason, **facts)


def end_items(plan: Plan, parent: Task, step: Step | None) -> None:
    """Once none of the step's items is open."""
    state, reason, error, note, results = total_of(plan, parent)
    if error and state != "cancelled":
        error = at_step(step, parent, error)
    end_task(plan, parent, state, reason, error, result=results, note=note)


def finish_run(
    plan: Plan, run: Run, state: RunState, reason: Reason, error: str | None, **facts: Any
) -> Run:
    """Ends the run, and with it the step that called it, if one did."""
    run = end_run(plan, run, state, reason, error, **facts)
    if run.called_by and run.parent_run:
        caller = plan.open_tasks(run.parent_run).get(run.called_by)
        if caller:
            _return_to(plan, caller, run)
    return run


def _save(
    plan: Plan, task: Task, step: Step | None, result: Any, variables: Data | None
) -> Data | None:
    name = step and result is not None and step.save_as
    if not task.item:
        saved = (variables or {}) | ({name: result} if name else {})
        if saved:
            check_data(plan.run(task.run_id).variables | saved, "variables")
        return saved or None
    if not name:
        return None
    # Items end in any order, so what one sets stays inside its own result.
    result = result | {"set": variables} if variables else result
    parent = plan.steps(task.run_id)[task.step]
    size = (parent.saved_bytes or 0) + len(json.dumps(result, ensure_ascii=False).encode())
    if size > limits.DATA_BYTES:
        raise BadInput("the items' results are over 1 MiB; write them to files", field="save_as")
    amend_task(plan, parent, saved_bytes=size)
    return {"result": result}


def _after_item(plan: Plan, item: Task, step: Step | None) -> None:
    open_tasks = plan.open_tasks(item.run_id).values()
    parent = next(task for task in open_tasks if task.step == item.step and not task.item)
    if step:
        parent = add_item(plan, parent, step)
    if not has_open_items(plan, parent):
        end_items(plan, parent, step)
    let_go(plan, item)


def _conclude(plan: Plan, run: Run, flow: Flow | None, last: Task) -> None:
    """The first thing that went wrong decides, whatever became of the cleanup."""
    tasks = [task for task in plan.steps(run.id).values() if task.step != BEGINNING]
    spoilers = [task for task in tasks if spoils(step_in(flow, task), task.state)]
    # No loop may have been running then, so this can be well before now.
    at = max(filter(None, (task.finished_at for task in tasks if task.attempt)), default=None)
    at = at if last.attempt else None
    if spoilers:
        first = min(spoilers, key=lambda task: (task.finished_at, task.step))
        facts: dict[str, Any] = {"step": first.step, "attempt": first.attempt}
        if first.id != last.id or first.items_made or not first.attempt:
            facts |= _exit_of(plan, run, first)
        finish_run(plan, run, first.state, first.reason, first.error, at=at, **facts)
    elif flow is None:
        finish_run(plan, run, "failed", "could_not_start", "its flow cannot be read")
    else:
        reason: Reason = last.reason if last.reason in ("exit", "timer") else "done"
        facts = {"step": len(flow.steps), "exit_code": run.exit_code and 0, "signal": None}
        finish_run(plan, run, "succeeded", reason, None, at=at, **facts)


def _exit_of(plan: Plan, run: Run, task: Task) -> dict[str, Any]:
    """The run has that of its latest process, which may be another step's."""
    had_process = task.attempt or task.items_made
    attempt = failed_attempt(plan.attempts(run.id), task.step) if had_process else None
    code, signal = (attempt.exit_code, attempt.signal) if attempt else (None, None)
    return {"exit_code": code or None, "signal": signal}


def _return_to(plan: Plan, caller: Task, called: Run) -> None:
    parent = plan.run(caller.run_id)
    flow = readable_flow(plan, parent)
    step = step_in(flow, caller)
    state, reason, error = called.state, called.reason, called.error
    # Only its timeout stops a flow that was called and leaves the caller going.
    if state == "cancelled" and caller.error and not caller.stop_reason:
        state, reason, error = "timed_out", "timeout", caller.error
    elif state not in ("succeeded", "cancelled"):
        words = f"run {called.id} of flow {called.name}: {error}"
        reason = "step_error" if reason == "could_not_start" else reason
        error = at_step(step, caller, words)
    if usage := usage_with(parent, called.cpu_seconds, called.peak_memory):
        parent = plan.change_run(parent, **usage)
    if called.target and step and not step.host:
        stay_on(plan, parent, parent.target or called.target)
    result = {"run": called.id, "state": called.state, "variables": called.variables}
    end_task(plan, caller, state, reason, error, result=result)
