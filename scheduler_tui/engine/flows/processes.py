"""The steps that need a process: what the keeper is to start, and what is saved of its end."""

import json
from datetime import timedelta
from typing import Any

from scheduler_tui.engine.children import PYTHON
from scheduler_tui.engine.job_report import Report
from scheduler_tui.engine.jobs import Work, started_as
from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, data_variables
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.placeholders import fill, placeholders_in, value_of
from scheduler_tui.model.run import Attempt, Run
from scheduler_tui.workspace.runs.output import attempt_tail
from scheduler_tui.workspace.workspace import Workspace

HTTP_TIMEOUT = timedelta(seconds=60)
# With -E, a job's own PYTHONPATH or PYTHONHOME cannot break the caller.
_HTTP_CALLER = [*PYTHON, "-E", "-m", "scheduler_tui.engine.flows.http_call"]


def process_for(run: Run, step: Step, variables: Data) -> Work:
    """The schedule's timeout and retries hold for each step that sets none of its own."""
    job, policy = run.spec.job, run.spec.policy
    timeout = step.timeout or policy.timeout
    retries = policy.retries if step.retries is None else step.retries
    text = step.action if isinstance(step.action, str) else json.dumps(step.action)
    exported = data_variables(variables, text)
    if step.kind == "http":
        # Only the caller fills the request, but no attempt is spent on one that it could not.
        for placeholder in placeholders_in(step.action, "http"):
            if placeholder.root != "env":
                value_of(placeholder, variables, "http")
        order = json.dumps({"request": step.action, "keep_body": step.save_as is not None})
        return Work(_HTTP_CALLER, variables, exported, order, timeout or HTTP_TIMEOUT, retries)
    if isinstance(step.action, str):
        argv, script = started_as(step.action, job.shell)
    else:
        argv = [read_text(fill(word, variables, "run"), "run") for word in step.action]
        script = None
    return Work(argv, variables, exported, job.stdin, timeout, retries, script)


def result_of(
    ws: Workspace, step: Step, attempt: Attempt, report: Report
) -> tuple[Any, str | None]:
    """What `save_as` keeps, and a note for the run's page."""
    if step.kind == "http":
        if not report.reply:
            raise BadInput("the call was made, but its reply was not kept; is the disk full?")
        return report.reply, f"HTTP {report.reply.get('status')}"
    if not step.save_as:
        return None, None
    if (attempt.output_bytes or 0) > limits.DATA_BYTES:
        raise BadInput("the output is over 1 MiB; write it to a file instead", field="save_as")
    output = attempt_tail(ws, attempt, limits.DATA_BYTES)
    return {"exit_code": attempt.exit_code, "output": output.rstrip("\r\n")}, None
