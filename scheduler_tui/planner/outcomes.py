"""What follows from the start and the end of an attempt, and from losing sight of one."""

import signal
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.commands.report import Report, not_passed_on, read_report
from scheduler_tui.model.fields.masks import MASK, mask_credentials
from scheduler_tui.model.reports.usage import usage_with
from scheduler_tui.model.run import Reason, Run, RunState
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.model.team.lease import GRACE
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.flows.lookup import at_step, step_of
from scheduler_tui.planner.flows.steps import after_process
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.recovery import (
    give_up,
    is_wanted,
    may_rerun,
    requeue,
    rerun,
    running_task,
    time_to_die,
)
from scheduler_tui.planner.slots import free_slots
from scheduler_tui.planner.tasks import move_task
from scheduler_tui.timing.durations import format_duration

# Seconds. A job that ends within them has its start recorded with its end, in one write.
SHORT_JOB = 0.05


# In each result, the attempt carries what the keeper has said of its process.
class Started(NamedTuple):
    attempt: Attempt


class Exited(NamedTuple):
    attempt: Attempt
    at: datetime
    exit_code: int | None = None
    signal: int | None = None
    timed_out: bool = False
    stopped: bool = False
    start_error: str | None = None
    # What it wrote to `SCHEDULER_OUTPUT`.
    report: str | None = None
    output_bytes: int = 0
    cpu_seconds: float | None = None
    peak_memory: int | None = None
    out_of_memory: bool = False
    # Whether the start error was its env command's.
    may_pass: bool = False
    # The name of a secret that was masked there.
    masked_in_output: str | None = None
    masked_in_result: str | None = None
    # Its lease ran out.
    cut_off: bool = False
    # Whether the start error was that the far side did not answer.
    unreachable: bool = False
    # Why the far side ended it or, after a stop or a timeout, what is in doubt.
    remark: str | None = None


class NeverStarted(NamedTuple):
    attempt: Attempt


class Gone(NamedTuple):
    """Its process has ended with no keeper to say how."""

    attempt: Attempt
    state: RunState
    why: str
    # Not if another attempt would fare no better.
    may_rerun: bool = True


Result = Started | Exited | NeverStarted | Gone


def record(plan: Plan, result: Result) -> None:
    task = running_task(plan, result.attempt)
    if task is None:
        return
    match result:
        case Started(attempt):
            plan.change_attempt(attempt, **_process(attempt))
            run = plan.run(task.run_id)
            plan.change_run(run, **_run_start(run, attempt))
        case Exited(exit_code=None, signal=None, start_error=None) if (
            result.cut_off or _is_shutdown(task, result)
        ):
            requeue(plan, task, result.attempt)
        case Exited():
            _record_exit(plan, task, result)
        case NeverStarted(attempt):
            requeue(plan, task, attempt)
        case Gone(attempt, state, why):
            delay = time_to_die(attempt) if result.may_rerun else None
            give_up(plan, attempt, state, why, rerun_in=delay)


def timeout_words(attempt: Attempt) -> str:
    limit = f" of {format_duration(attempt.timeout)}" if attempt.timeout else ""
    return f"it ran past its timeout{limit}"


def _record_exit(plan: Plan, task: Task, exited: Exited) -> None:
    run, attempt = plan.run(task.run_id), exited.attempt
    state, reason, error = _outcome(plan, task, exited)
    try:
        report = _report_of(exited)
    except BadInput as unreadable:
        # Its state would be lost, and the next run would redo or skip work without a word.
        report = Report()
        if state == "succeeded":
            state, error = "failed", str(unreadable)
    if run.spec.flow and error and state != "cancelled":
        step = step_of(plan, task)
        # An HTTP call gives its own account, in place of an exit code.
        own = (report.reply or {}).get("error") if step.kind == "http" else None
        error = at_step(step, task, own or error)
    error = error and mask_credentials(error)
    facts: dict[str, Any] = {"exit_code": exited.exit_code, "signal": exited.signal}
    attempt = plan.change_attempt(
        attempt,
        state=state,
        error=error,
        finished_at=exited.at,
        output_bytes=exited.output_bytes,
        **facts,
        **_process(attempt),
    )
    facts |= _run_start(run, attempt) | usage_with(run, exited.cpu_seconds, exited.peak_memory)
    if report.counts:
        facts["counts"] = (run.counts or {}) | report.counts
    if report.state is not None and state == "succeeded":
        facts["next_state"] = report.state

    if reason in ("cut_off", "shutdown") and may_rerun(plan, task):
        plan.change_run(run, **facts)
        rerun(plan, task, reason, error, time_to_die(attempt) if exited.cut_off else GRACE)
    elif state in ("failed", "timed_out") and attempt.retries_left and is_wanted(plan, task):
        _retry_later(plan, plan.change_run(run, **facts), task, error)
    elif run.version:
        plan.change_run(run, **facts)
        masked = exited.masked_in_result if report.reply else exited.masked_in_output
        after_process(plan, task, attempt, reason, report, masked)
        if not (run := plan.run(run.id)).ended and run.pid == attempt.pid:
            plan.change_run(run, pid=None)
    else:
        end_run(plan, run, state, reason, error, at=exited.at, **facts)


def _report_of(exited: Exited) -> Report:
    """One that cannot be read fails the run, or its state would be lost unnoticed."""
    if not exited.masked_in_result:
        return read_report(exited.report)
    with suppress(BadInput):
        report = read_report(exited.report)
        if MASK not in repr((report.state, report.variables)):
            return report
    raise BadInput(not_passed_on(exited.masked_in_result), field="SCHEDULER_OUTPUT")


def _outcome(plan: Plan, task: Task, exited: Exited) -> tuple[RunState, Reason, str | None]:
    remark = f"; {exited.remark}" if exited.remark else ""
    if exited.start_error is not None:
        # A vault's or a network's outage must not count towards stopping the schedule.
        reason: Reason = "env_command" if exited.may_pass else "could_not_start"
        reason = "unreachable" if exited.unreachable else reason
        return "failed", reason, f"could not start: {exited.start_error}"
    if _is_shutdown(task, exited):
        return "failed", "shutdown", "ended by its host's shutdown"
    if exited.stopped or (exited.cut_off and task.stop_reason):
        return "cancelled", "stopped", f"{task.stop_reason}{remark}"
    if exited.cut_off:
        return "failed", "cut_off", f"ended because {exited.attempt.host} did not renew its lease"
    if exited.timed_out:
        return "timed_out", "timeout", timeout_words(exited.attempt) + remark
    if exited.remark:
        return "failed", "memory" if exited.out_of_memory else "interrupted", exited.remark
    if exited.out_of_memory:
        # Also with exit code 0: what was killed may have been the first half of a pipe.
        most = _settings(plan, task).memory_max
        cause = f"; its memory max is {most}" if most else ", because the machine ran out"
        return "failed", "memory", f"killed for lack of memory{cause}"
    if exited.exit_code and exited.exit_code in _settings(plan, task).ok_exit:
        return "succeeded", "exit", None
    if exited.signal:
        known = {each.value: each.name for each in signal.Signals}
        return "failed", "exit", f"killed by {known.get(exited.signal, f'signal {exited.signal}')}"
    if exited.exit_code == 127:
        return "failed", "exit", "exit code 127, as when a program is not on the job's PATH"
    if exited.exit_code:
        return "failed", "exit", f"exit code {exited.exit_code}"
    return "succeeded", "exit", None


def _is_shutdown(task: Task, exited: Exited) -> bool:
    """Every other stop is in the store before the keeper hears of it."""
    return exited.stopped and not task.stop_reason


def _settings(plan: Plan, task: Task) -> JobSettings:
    spec = plan.run(task.run_id).spec
    if not spec.flow:
        return spec.job
    step = step_of(plan, task)
    # An HTTP call's exit code is ours, and not the user's to excuse.
    return step.job(spec.job) if step.kind == "run" else replace(spec.job, ok_exit=())


def _retry_later(plan: Plan, run: Run, task: Task, error: str | None) -> None:
    due_at = plan.now + _retry_delay(run.spec.policy.retry_delay, task.attempt - (task.reruns or 0))
    move_task(plan, task, "retrying", "timer", due_at=due_at, wake_at=due_at, error=error)
    free_slots(plan, run, task)


def _retry_delay(first: timedelta, attempts: int) -> timedelta:
    """Doubles with each attempt, up to a day or the first delay if that is longer."""
    longest = max(first, limits.LONGEST_RETRY_DELAY)
    doubled = first.total_seconds() * 2 ** min(attempts - 1, 40)
    return timedelta(seconds=min(doubled, longest.total_seconds()))


def _process(attempt: Attempt) -> dict[str, Any]:
    return {
        "started_at": attempt.started_at,
        "pid": attempt.pid,
        "process_start": attempt.process_start,
    } | ({"place": attempt.place, "waits": attempt.waits} if attempt.via else {})


def _run_start(run: Run, attempt: Attempt) -> dict[str, Any]:
    """Until the keeper says when the first process started, the claim's time stands in."""
    if attempt.started_at and run.started_at == attempt.claimed_at:
        return {"pid": attempt.pid, "started_at": attempt.started_at}
    return {"pid": attempt.pid}
