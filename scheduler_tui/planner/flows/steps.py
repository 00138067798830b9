"""Carries out a flow's task: gives it a process, or does at once what needs none."""

from contextlib import suppress
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError, StoreUnavailable
from scheduler_tui.model.commands.report import Report, not_passed_on
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.conditions import condition_words, holds, mentions
from scheduler_tui.model.flows.dates import date_result, wait_end
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.placeholders import fill
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Reason, Run
from scheduler_tui.model.task import BEGINNING, Attempt, Task
from scheduler_tui.planner.flows.advance import (
    advance,
    end_items,
    end_task,
    fail_unstarted,
    record_step,
)
from scheduler_tui.planner.flows.approvals import ask, pass_approval
from scheduler_tui.planner.flows.calls import call_flow
from scheduler_tui.planner.flows.items import has_open_items, open_items
from scheduler_tui.planner.flows.lookup import at_step, flow_of_run, step_of
from scheduler_tui.planner.flows.placing import let_go, own_place, stay_on
from scheduler_tui.planner.flows.variables import first_variables, visible_variables
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.rules.started import tell_of_start
from scheduler_tui.planner.tasks import make_due, move_task
from scheduler_tui.planner.work import Work, step_result, step_work
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.typed_times import check_booking


def next_work(plan: Plan, task: Task, host: str) -> Work | None:
    """None if it needs no process just now. What follows it is then newly due."""
    run = plan.run(task.run_id)
    try:
        if task.step == BEGINNING:
            _begin(plan, run, task, host)
            return None
        flow = flow_of_run(plan, run)
    except StoreUnavailable:
        raise
    except SchedulerError as error:
        fail_unstarted(plan, task, error.message)
        return None
    if not run.executing:
        begun = plan.change_run(run, started_at=run.started_at or plan.now, host=host)
        if not run.started_at:
            tell_of_start(plan, begun)
    try:
        return _carry_out(plan, task, flow, host)
    except StoreUnavailable:
        raise
    except SchedulerError as error:
        fail_step(plan, task, error)
        return None


def after_process(
    plan: Plan, task: Task, attempt: Attempt, reason: Reason, report: Report, masked: str | None
) -> None:
    """For a step whose last attempt has ended. `masked` names a secret that its result held."""
    run, step, at = plan.run(task.run_id), step_of(plan, task), attempt.finished_at
    result = note = None
    if attempt.state == "succeeded":
        try:
            result, note = step_result(plan, step, attempt, report)
            if masked and step.save_as:
                note = _masked_note(flow_of_run(plan, run), step, masked)
        except BadInput as error:
            end_task(plan, task, "failed", "step_error", at_step(step, task, str(error)), at=at)
            return
    elif any(each.is_cleanup or each.continue_on_error for each in flow_of_run(plan, run).steps):
        # A later step may want to know how it failed.
        with suppress(BadInput):
            result, _ = step_result(plan, step, attempt, report)
    if not step.host:
        stay_on(plan, run, attempt.host)
    variables = report.variables if attempt.state == "succeeded" else None
    facts: dict[str, Any] = {"at": at, "result": result, "variables": variables, "note": note}
    end_task(plan, task, attempt.state, reason, attempt.error, **facts)


def _masked_note(flow: Flow, step: Step, secret: str) -> str:
    """A later step must not go on with `***` in place of the value, unnoticed."""
    if flow.uses_output_of(step):
        raise BadInput(not_passed_on(secret), field="save_as")
    return f"saved with {secret} masked"


def fail_step(plan: Plan, task: Task, error: Exception) -> None:
    end_task(plan, task, "failed", "step_error", at_step(step_of(plan, task), task, str(error)))


def _begin(plan: Plan, run: Run, task: Task, host: str) -> None:
    version = plan.context.version_for(run.spec)
    flow = flow_of(version)
    variables, warnings = first_variables(plan, run, flow)
    chosen = flow.steps_to_run(run.spec.channel, run.spec.start_step)
    left_out = [step.index for step in flow.steps if step.index not in chosen]
    # A retry has to know. It hands this on to its own retries.
    given = (task.given or {}) | {"left_out": left_out} if left_out else task.given
    facts = {"warnings": tuple(warnings), "saved": variables, "given": given}
    task = move_task(plan, task, "succeeded", "done", **facts)
    # A run at boot belongs to the host that booted.
    begun = {"started_at": plan.now, "host": host, "target": task.target}
    run = plan.change_run(run, version=version.number, variables=variables, **begun)
    tell_of_start(plan, run)
    for index in left_out:
        record_step(plan, run, index, task, "before_start", note="before the start step")
    advance(plan, task, flow)


def _carry_out(plan: Plan, task: Task, flow: Flow, host: str) -> Work | None:
    step = flow.steps[task.step]
    if task.state == "waiting":
        _wake(plan, task, step)
        return None
    variables = visible_variables(plan, task, flow)
    has_items = step.for_each is not None and not task.item
    # An `if` that speaks of the item is for each item, and any other for the whole step.
    is_for_items = step.for_each is not None and mentions(step.condition, "item")
    if bool(task.item) == is_for_items and not holds(step.condition, variables):
        end_task(plan, task, "skipped", "condition", note=condition_words(step.condition))
    elif has_items:
        task = open_items(plan, task, step, variables)
        if not has_open_items(plan, task):
            end_items(plan, task, step)
    elif step.kind in ("run", "http"):
        return _process_for(plan, task, step, variables, host)
    elif step.kind == "flow":
        call_flow(plan, task, step, variables)
    elif step.kind == "approve":
        ask(plan, task, step, variables)
    elif step.kind == "remind":
        # It stays due until it is booked, so a crash in between loses nothing.
        plan.to_book.append(make_due(plan, task))
    elif step.kind == "date":
        _work_out_date(plan, task, step, variables)
    else:
        _wait(plan, task, step, variables)
    return None


def _process_for(plan: Plan, task: Task, step: Step, variables: Data, host: str) -> Work | None:
    if (step.host and not task.target) or (step.pool and not task.own_slot):
        make_due(plan, task, task.due_at, **own_place(step, variables))
        return None
    run = plan.run(task.run_id)
    work = step_work(run, step, variables)
    if not step.host:
        stay_on(plan, run, host, lone=True)
    return work


def _wake(plan: Plan, task: Task, step: Step) -> None:
    if step.kind == "approve":
        pass_approval(plan, task)
    else:
        _pass_wait(plan, task, "timer", task.note or "waited")


def _work_out_date(plan: Plan, task: Task, step: Step, variables: Data) -> None:
    action = {
        key: fill(value, variables, key) if isinstance(value, str) else value
        for key, value in step.action.items()
    }
    result = date_result(action, plan.run(task.run_id).spec.when.zone, plan.now)
    note = result["status"] if "check" in action else result
    end_task(plan, task, "succeeded", "done", result=result, note=note)


def _wait(plan: Plan, task: Task, step: Step, variables: Data) -> None:
    run, now = plan.run(task.run_id), plan.now
    end = wait_end(step.kind, fill(step.action, variables, step.kind), run.spec.when.zone, now)
    check_booking(end, now, plan.context.max_ahead, step.kind)
    if end <= now:
        _pass_wait(plan, task, "done", "its time had come")
    elif run.cause == "test":
        _pass_wait(plan, task, "done", f"would wait until {format_second(end)}")
    else:
        facts = {"due_at": end, "wake_at": end, "target": run.spec.job.host}
        let_go(plan, move_task(plan, task, "waiting", "timer", **facts))


def _pass_wait(plan: Plan, task: Task, reason: Reason, note: str) -> None:
    end_task(plan, task, "succeeded", reason, result=format_instant(plan.now), note=note)
