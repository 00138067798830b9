"""Moves a flow's run on. Each step's end is stored with the move to the next, so none repeats."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler_tui.engine.flows.processes import process_for, result_of
from scheduler_tui.engine.flows.remind import remind
from scheduler_tui.engine.flows.variables import first_variables, is_reminder, visible_variables
from scheduler_tui.engine.job_report import Report
from scheduler_tui.engine.jobs import Work
from scheduler_tui.errors import BadInput, SchedulerError, StoreUnavailable
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.flow_records import BEGINNING, StepRecord
from scheduler_tui.model.flows.dates import date_result, wait_end
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.placeholders import as_text, fill, holds
from scheduler_tui.model.reasons import COULD_NOT_START
from scheduler_tui.model.run import Attempt, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.flows.catalog import find_version, flow_of, version_for
from scheduler_tui.workspace.flows.compatibility import require_fit
from scheduler_tui.workspace.slots import release_slots
from scheduler_tui.workspace.workspace import Workspace


def next_work(
    ws: Workspace, run: Run, schedule: Schedule | None, host: str
) -> tuple[Run, Work] | None:
    """Carries out steps until one needs a process. None if the run has ended or waits instead."""
    try:
        run = _begun(ws, run, schedule) if run.version is None else run
        flow = _flow_of_run(ws, run)
    except StoreUnavailable:
        raise
    except SchedulerError as error:
        end_run(ws, run, "failed", f"{COULD_NOT_START}: {error.message}", could_not_start=True)
        return None
    back_from_wait = run.state == "waiting"
    started_at = run.started_at or ws.now()
    run = ws.store.runs.update(run, state="running", started_at=started_at, host=host)
    for step in flow.steps[run.step :]:
        try:
            if back_from_wait:
                back_from_wait = False
                run = _passed(ws, run, step, format_instant(ws.now()), "waited")
                continue
            variables = visible_variables(ws, run, schedule, flow)
            if not holds(step.condition, variables):
                run = _skipped(ws, run, step)
            elif step.kind in ("run", "http"):
                return run, process_for(run, step, variables)
            elif (run := _carried_out(ws, run, flow, step, variables)).state == "waiting":
                return None
        except StoreUnavailable:
            raise
        except SchedulerError as error:
            end_run(ws, run, "failed", _at(step, mask_credentials(str(error))))
            return None
    end_run(ws, run, "succeeded")
    return None


def after_success(ws: Workspace, run: Run, attempt: Attempt, report: Report, at: datetime) -> None:
    """For a step whose process has succeeded."""
    flow = _flow_of_run(ws, run)
    step = flow.steps[run.step]
    try:
        result, note = result_of(ws, step, attempt, report)
        run = replace(run, variables=run.variables | (report.variables or {}))
        run = _passed(ws, run, step, result, note)
    except BadInput as error:
        end_run(ws, run, "failed", _at(step, str(error)), at=at)
        return
    if run.step == len(flow.steps):
        end_run(ws, run, "succeeded", at=at, attempt=attempt.number)
    elif run.stop_reason:
        end_run(ws, run, "cancelled", run.stop_reason, at=at)
    else:
        # It stays on this host until it waits, because steps share files.
        due_at = min(run.planned_at, ws.now())
        ws.store.runs.update(run, executing=None, pid=None, due_at=due_at, target=attempt.host)


def failure_words(ws: Workspace, run: Run, error: str, report: Report) -> str:
    """Names the step, and for an HTTP call gives its own account in place of an exit code."""
    step = _flow_of_run(ws, run).steps[run.step]
    own = (report.reply or {}).get("error") if step.kind == "http" else None
    return _at(step, own or error)


def _begun(ws: Workspace, run: Run, schedule: Schedule | None) -> Run:
    spec = run.spec
    version = version_for(ws, spec)
    flow = flow_of(version)
    require_fit(ws, flow, spec, reminder=is_reminder(run, schedule))
    variables, warnings = first_variables(ws, run, schedule, flow)
    if warnings:
        _record(ws, run, BEGINNING, warnings=tuple(warnings))
    first = flow.first_step(spec.channel, spec.start_step)
    return ws.store.runs.update(run, version=version.number, step=first.index, variables=variables)


def _carried_out(ws: Workspace, run: Run, flow: Flow, step: Step, variables: Data) -> Run:
    zone, now = run.spec.when.zone, ws.now()
    if step.kind == "remind":
        # One part of the transaction: a step that fails leaves no reminder behind.
        with ws.transaction():
            return _passed(ws, run, step, *remind(ws, run, flow, step, variables))
    if step.kind == "date":
        action = {
            key: fill(value, variables, key) if isinstance(value, str) else value
            for key, value in step.action.items()
        }
        result = date_result(action, zone, now)
        return _passed(ws, run, step, result, result["status"] if "check" in action else result)
    end = wait_end(step.kind, fill(step.action, variables, step.kind), zone, now)
    check_booking(end, now, ws.settings.max_ahead, step.kind)
    if end <= now:
        return _passed(ws, run, step, format_instant(now), "its time had come")
    if run.cause == "test":
        note = f"would wait until {format_second(end)}"
        return _passed(ws, run, step, format_instant(now), note)
    release_slots(ws, run)
    return ws.store.runs.update(
        run, state="waiting", wake_at=end, due_at=end, blocked=None, target=run.spec.job.host
    )


def _passed(
    ws: Workspace, run: Run, step: Step, result: Any, note: str | None, warnings: Sequence[str] = ()
) -> Run:
    variables = run.variables | ({step.save_as: result} if step.save_as else {})
    check_data(variables, "variables")
    # A wait that was cut short has had its record since `resume`.
    records = ws.store.steps.of_run(run.id) if step.kind.startswith("wait") else []
    if all(each.step != step.index for each in records):
        _record(ws, run, step.index, note=note, warnings=tuple(warnings))
    return ws.store.runs.update(
        run, step=step.index + 1, variables=variables, attempt=0, error=None
    )


def _skipped(ws: Workspace, run: Run, step: Step) -> Run:
    wanted = [f"{path} is {as_text(value)}" for path, value in step.condition.items()]
    _record(ws, run, step.index, skipped=True, note=f"only if {listed(wanted, 'and')}")
    return ws.store.runs.update(run, step=step.index + 1, attempt=0)


def _record(ws: Workspace, run: Run, step: int, **facts: Any) -> None:
    ws.store.steps.add(StepRecord(run_id=run.id, step=step, at=ws.now(), **facts))


def _flow_of_run(ws: Workspace, run: Run) -> Flow:
    return flow_of(find_version(ws, run.spec.flow or "", run.version or 0))


def _at(step: Step, words: str) -> str:
    return f"step {step.label}: {words}"
