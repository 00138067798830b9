"""The process that a command or a step needs, and what is saved of its end."""

import json
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.commands.data_variables import data_variables
from scheduler_tui.model.commands.report import Report
from scheduler_tui.model.commands.script import interpreter_of, script_of
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.fields.via import LOCAL, check_via, moved, read_options, read_via
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.placeholders import fill, placeholders_in, value_of, without
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.model.task import Attempt
from scheduler_tui.planner.plan import Plan
from scheduler_tui.timing.text.instants import format_instant

HTTP_TIMEOUT = timedelta(seconds=60)


class Work(NamedTuple):
    """The process that a run needs next."""

    # None for the program that makes a flow's HTTP call.
    argv: list[str] | None
    data: Data
    data_variables: dict[str, str]
    stdin: str | None
    timeout: timedelta | None
    retries: int
    script: str | None = None
    # In place of the schedule's.
    job: JobSettings | None = None


def _started_as(command: str, shell: str) -> tuple[list[str], str | None]:
    """The arguments that run a command, and the script if they are to be given one."""
    if interpreter := interpreter_of(command, shell):
        return interpreter, script_of(command)
    return [shell, "-c", command], None


def command_work(run: Run, schedule: Schedule | None, supplied: dict[str, str]) -> Work:
    """`supplied` holds the environment's variables, which stand in for data as in a flow."""
    spec = run.spec
    data = built_in_data(run, schedule) | spec.data
    exported = data_variables(data, spec.command or "")
    if supplied := {name: value for name, value in supplied.items() if name not in data}:
        # Apart, so that `a_b` here does not clash with the data's own `a.b`.
        data, exported = supplied | data, data_variables(supplied) | exported
    argv, script = _started_as(spec.command or "", spec.job.shell)
    policy = spec.policy
    return Work(argv, data, exported, spec.job.stdin, policy.timeout, policy.retries, script)


def built_in_data(run: Run, schedule: Schedule | None) -> Data:
    return {
        "schedule": {
            "name": run.name,
            "kind": schedule.kind if schedule else "once",
            "planned_at": format_instant(run.planned_at),
            "owner": run.owner,
            "channel": run.spec.channel or "scheduler",
        },
        "state": schedule.state if schedule else {},
    }


def step_work(run: Run, step: Step, variables: Data) -> Work:
    """The schedule's timeout and retries hold for each step that sets none of its own."""
    job, policy = step_settings(step, run.spec.job, variables), run.spec.policy
    timeout = step.timeout or policy.timeout
    retries = policy.retries if step.retries is None else step.retries
    text = step.action if isinstance(step.action, str) else json.dumps(step.action)
    # With the whole list in each item's data, the cost would grow with the square of its length.
    if isinstance(step.for_each, str):
        (whole,) = placeholders_in(step.for_each, "for_each")
        if whole.root not in text and whole.root != "item" and "SCHEDULER_DATA" not in text:
            variables = without(whole.path, variables)
    exported = data_variables(variables, text)
    if step.kind == "http":
        # Only the caller fills the request, but no attempt is spent on one that it could not.
        for placeholder in placeholders_in(step.action, "http"):
            if placeholder.root != "env":
                value_of(placeholder, variables, "http")
        order = json.dumps({"request": step.action, "keep_body": step.save_as is not None})
        return Work(None, variables, exported, order, timeout or HTTP_TIMEOUT, retries, job=job)
    if isinstance(step.action, str):
        argv, script = _started_as(step.action, job.shell)
    else:
        argv = [read_text(fill(word, variables, "run"), "run") for word in step.action]
        script = None
    return Work(argv, variables, exported, job.stdin, timeout, retries, script, job)


def step_settings(step: Step, job: JobSettings, variables: Data) -> JobSettings:
    if step.kind == "http":
        return moved(job, LOCAL) if job.via else job
    if step.via:
        job = moved(job, read_via(fill(step.via, variables, "via")))
    if step.via_option:
        filled = {name: fill(v, variables, "via_option") for name, v in step.via_option.items()}
        job = replace(job, via_option=job.via_option | read_options(filled))
    check_via(job := step.job(job))
    return job


def step_result(plan: Plan, step: Step, attempt: Attempt, report: Report) -> tuple[Any, str | None]:
    """What `save_as` keeps, and a note for the run's page."""
    if step.kind == "http":
        if not report.reply:
            raise BadInput("the call was made, but its reply was not kept; is the disk full?")
        return report.reply, f"HTTP {report.reply.get('status')}"
    if not step.save_as:
        return None, None
    if (attempt.output_bytes or 0) > limits.DATA_BYTES:
        raise BadInput("the output is over 1 MiB; write it to a file instead", field="save_as")
    output = plan.context.output(attempt, limits.DATA_BYTES) if attempt.output_bytes else ""
    return {"exit_code": attempt.exit_code, "output": output.rstrip("\r\n")}, None
