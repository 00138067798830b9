"""Records what became of attempts, and moves their runs on."""

import signal
from datetime import UTC, datetime
from typing import Any

from scheduler_tui.engine.job_report import Report, read_report
from scheduler_tui.errors import BadInput
from scheduler_tui.keeper.journal import Exited, Started
from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.reasons import COULD_NOT_START
from scheduler_tui.model.run import Attempt, Run, RunState, retry_delay
from scheduler_tui.model.slot import pool_key
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.lookup import schedule_of
from scheduler_tui.workspace.slots import release_slots
from scheduler_tui.workspace.workspace import Workspace


def run_of(ws: Workspace, attempt: Attempt) -> Run | None:
    """None if the run no longer counts on this attempt, as when its host was retired."""
    run = ws.store.runs.get(attempt.run_id)
    return run if run and run.executing == attempt.id else None


def record_start(ws: Workspace, attempt: Attempt, started: Started) -> Attempt:
    if run := run_of(ws, attempt):
        ws.store.runs.update(run, **_run_start(run, attempt, started))
    return ws.store.attempts.update(attempt, **_attempt_start(started))


def record_exit(ws: Workspace, attempt: Attempt, started: Started | None, exited: Exited) -> None:
    run = run_of(ws, attempt)
    if run is None:
        return
    state, error = _outcome(run, attempt, exited)
    try:
        report = read_report(exited.result)
    except BadInput as unreadable:
        # Its state would be lost, and the next run would redo or skip work without a word.
        report = Report()
        if state == "succeeded":
            state, error = "failed", str(unreadable)
    if run.spec.flow and error and state != "cancelled":
        from scheduler_tui.engine.flows.stepping import failure_words

        error = failure_words(ws, run, error, report)
    error = error and mask_credentials(error)
    at = datetime.fromtimestamp(exited.at, UTC)
    facts: dict[str, Any] = {"exit_code": exited.exit_code, "signal": exited.signal}
    attempt = ws.store.attempts.update(
        attempt,
        state=state,
        error=error,
        finished_at=at,
        output_bytes=exited.output_bytes,
        **facts,
        **(_attempt_start(started) if started else {}),
    )
    if started:
        facts |= _run_start(run, attempt, started)
    if report.counts:
        facts["counts"] = (run.counts or {}) | report.counts
    if report.state is not None and state == "succeeded":
        facts["next_state"] = report.state

    if state in ("failed", "timed_out") and attempt.retries_left and _is_wanted(ws, run):
        _retry_later(ws, run, error, facts)
    elif run.spec.flow and state == "succeeded":
        from scheduler_tui.engine.flows.stepping import after_success

        after_success(ws, ws.store.runs.update(run, **facts), attempt, report, at)
    else:
        could_not_start = exited.start_error is not None
        end_run(ws, run, state, error, at=at, could_not_start=could_not_start, **facts)


def _outcome(run: Run, attempt: Attempt, exited: Exited) -> tuple[RunState, str | None]:
    if exited.start_error is not None:
        return "failed", f"{COULD_NOT_START}: {exited.start_error}"
    if exited.stopped:
        return "cancelled", run.stop_reason
    if exited.timed_out:
        return "timed_out", timeout_words(attempt)
    if exited.signal:
        known = {each.value: each.name for each in signal.Signals}
        return "failed", f"killed by {known.get(exited.signal, f'signal {exited.signal}')}"
    if exited.exit_code == 127:
        return "failed", "exit code 127, as when a program is not on the job's PATH"
    if exited.exit_code:
        return "failed", f"exit code {exited.exit_code}"
    return "succeeded", None


def timeout_words(attempt: Attempt) -> str:
    limit = f" of {format_duration(attempt.timeout)}" if attempt.timeout else ""
    return f"it ran past its timeout{limit}"


def _is_wanted(ws: Workspace, run: Run) -> bool:
    """Not once somebody has stopped it, or deleted its schedule."""
    schedule = schedule_of(ws, run)
    return not (run.stop_reason or (schedule and schedule.deleted_at))


def _retry_later(ws: Workspace, run: Run, error: str | None, facts: dict[str, Any]) -> None:
    """It keeps its turn, so that it never runs beside the next occurrence, but not its pool."""
    due_at = ws.now() + retry_delay(run)
    ws.store.runs.update(
        run, state="retrying", error=error, executing=None, due_at=due_at, wake_at=due_at, **facts
    )
    if pool := run.spec.policy.pool:
        release_slots(ws, run, pool_key(pool))


def _attempt_start(started: Started) -> dict[str, Any]:
    return {
        "started_at": datetime.fromtimestamp(started.at, UTC),
        "pid": started.pid,
        "process_start": started.process_start,
    }


def _run_start(run: Run, attempt: Attempt, started: Started) -> dict[str, Any]:
    """Until the keeper says when the first process started, the claim's time stands in."""
    if run.started_at == attempt.claimed_at:
        return {"pid": started.pid, "started_at": datetime.fromtimestamp(started.at, UTC)}
    return {"pid": started.pid}
