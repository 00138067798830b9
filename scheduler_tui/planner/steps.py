"""Moves a flow's run on. Each step's end is planned with the next one's task, so none repeats."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError, StoreUnavailable
from scheduler_tui.model.commands.report import Report
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.flows.dates import date_result, wait_end
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.placeholders import as_text, fill, holds
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Reason, Run
from scheduler_tui.model.task import BEGINNING, Attempt, Task
from scheduler_tui.planner.ending import end_run, fail_to_start
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.slots import free_slots
from scheduler_tui.planner.tasks import add_task, move_task
from scheduler_tui.planner.variables import first_variables, visible_variables
from scheduler_tui.planner.work import Work, step_result, step_work
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.timing.text.typed_times import check_booking


def next_work(plan: Plan, first: Task, host: str) -> tuple[Task, Work] | None:
    """Carries out steps until one needs a process. None if the run has ended or waits instead."""
    run = plan.run(first.run_id)
    try:
        task: Task | None = _begin(plan, run, first) if first.step == BEGINNING else first
        flow = flow_of_run(plan, plan.run(run.id))
    except StoreUnavailable:
        raise
    except SchedulerError as error:
        fail_to_start(plan, run, error.message)
        return None
    plan.change_run(run, started_at=run.started_at or plan.now, host=host)
    while task:
        step = flow.steps[task.step]
        try:
            if task.state == "waiting":
                plan.change_run(run, wake_at=None)
                task = pass_step(plan, task, format_instant(plan.now), task.note or "waited")
                continue
            variables = visible_variables(plan, plan.run(run.id), flow)
            if not holds(step.condition, variables):
                task = _skip(plan, task, step)
            elif step.kind in ("run", "http"):
                return task, step_work(run, step, variables)
            else:
                task = _carry_out(plan, task, step, variables)
        except StoreUnavailable:
            raise
        except SchedulerError as error:
            fail_step(plan, plan.run(run.id), error)
            return None
    return None


def after_success(plan: Plan, task: Task, attempt: Attempt, report: Report) -> None:
    """For a step whose process has succeeded."""
    run = plan.run(task.run_id)
    try:
        result, note = step_result(plan, step_of(plan, run), attempt, report)
        pass_step(plan, task, result, note, attempt=attempt, also=report.variables)
    except BadInput as error:
        fail_step(plan, run, error, attempt.finished_at)


def pass_step(
    plan: Plan,
    task: Task,
    result: Any,
    note: str | None,
    warnings: Sequence[str] = (),
    *,
    attempt: Attempt | None = None,
    also: Data | None = None,
) -> Task | None:
    """Saves its result, and `also` these variables. Returns the next step's task, if any."""
    run = plan.run(task.run_id)
    save_as = step_of(plan, run).save_as
    if saved := (also or {}) | ({save_as: result} if save_as else {}):
        plan.change_run(run, variables=check_data(run.variables | saved, "variables"))
    if run.error:
        plan.change_run(run, error=None)
    reason: Reason = "exit" if attempt else "timer" if task.state == "waiting" else "done"
    move_task(plan, task, "succeeded", reason, note=note, warnings=tuple(warnings))
    return _go_on(plan, task, reason, attempt)


def fail_step(plan: Plan, run: Run, error: Exception, at: datetime | None = None) -> None:
    end_run(plan, run, "failed", "step_error", at_step(step_of(plan, run), str(error)), at=at)


def flow_of_run(plan: Plan, run: Run) -> Flow:
    return flow_of(plan.context.version(run.spec.flow or "", run.version or 0))


def step_of(plan: Plan, run: Run) -> Step:
    return flow_of_run(plan, run).steps[run.step]


def at_step(step: Step, words: str) -> str:
    return f"step {step.label}: {words}"


def _begin(plan: Plan, run: Run, task: Task) -> Task:
    version = plan.context.version_for(run.spec)
    flow = flow_of(version)
    variables, warnings = first_variables(plan, run, flow)
    first = flow.first_step(run.spec.channel, run.spec.start_step)
    move_task(plan, task, "succeeded", "done", warnings=tuple(warnings))
    run = plan.change_run(run, version=version.number, variables=variables, started_at=plan.now)
    return add_task(plan, run, first.index, min(run.planned_at, plan.now), task.target)


def _carry_out(plan: Plan, task: Task, step: Step, variables: Data) -> Task | None:
    """For a step that needs no process."""
    run, now = plan.run(task.run_id), plan.now
    zone = run.spec.when.zone
    if step.kind == "remind":
        # It stays due until it is booked, so a crash in between loses nothing.
        due_at = min(run.planned_at, now)
        plan.to_book.append(move_task(plan, task, "queued", "due", due_at=due_at))
        return None
    if step.kind == "date":
        action = {
            key: fill(value, variables, key) if isinstance(value, str) else value
            for key, value in step.action.items()
        }
        result = date_result(action, zone, now)
        return pass_step(plan, task, result, result["status"] if "check" in action else result)
    end = wait_end(step.kind, fill(step.action, variables, step.kind), zone, now)
    check_booking(end, now, plan.context.max_ahead, step.kind)
    if end <= now:
        return pass_step(plan, task, format_instant(now), "its time had come")
    if run.cause == "test":
        return pass_step(plan, task, format_instant(now), f"would wait until {format_second(end)}")
    move_task(plan, task, "waiting", "timer", due_at=end, target=run.spec.job.host)
    free_slots(plan, plan.change_run(run, wake_at=end), task.pool)
    return None


def _skip(plan: Plan, task: Task, step: Step) -> Task | None:
    wanted = [f"{path} is {as_text(value)}" for path, value in step.condition.items()]
    move_task(plan, task, "skipped", "condition", note=f"only if {listed(wanted, 'and')}")
    return _go_on(plan, task, "done", None)


def _go_on(plan: Plan, ended: Task, reason: Reason, attempt: Attempt | None) -> Task | None:
    run, following = plan.run(ended.run_id), ended.step + 1
    at = attempt.finished_at if attempt else None
    if following == len(flow_of_run(plan, run).steps):
        end_run(plan, run, "succeeded", reason, at=at, step=following)
        return None
    # It stays on the host that ran a step until it waits, because steps share files.
    target = attempt.host if attempt else ended.target
    task = add_task(plan, run, following, min(run.planned_at, plan.now), target)
    if run.stop_reason:
        end_run(plan, run, "cancelled", "stopped", run.stop_reason, at=at)
        return None
    if attempt:
        plan.change_run(run, pid=None)
    return task
