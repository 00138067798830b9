"""Puts right the runs whose loop, keeper or machine went away. Each recovery is an event."""

from scheduler_tui.engine.holds import hold_if_refused
from scheduler_tui.engine.isolating import each_isolated
from scheduler_tui.engine.results import run_of
from scheduler_tui.model.run import Attempt, Run, RunState
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.workspace import Workspace


def requeue(ws: Workspace, attempt: Attempt) -> None:
    """For a claim that is known never to have started."""
    if run := run_of(ws, attempt):
        ws.store.attempts.remove(attempt)
        first = run.started_at == attempt.claimed_at and not run.step
        _start_again(ws, ws.store.runs.update(run, attempt=attempt.number - 1), first)


def give_up(ws: Workspace, attempt: Attempt, state: RunState, reason: str) -> None:
    """For a process that is gone with no result. It is never retried: it may have done its work."""
    if run := run_of(ws, attempt):
        ws.store.attempts.update(attempt, state=state, error=reason, finished_at=ws.now())
        _end(ws, run, state, reason)


def recover_stranded(ws: Workspace, host: str) -> None:
    def recover(run: Run) -> None:
        if run.pid is None and not ws.store.attempts.of_run(run.id):
            _start_again(ws, run, first=True)
        else:
            _end(ws, run, "lost", "it was marked as running, but nothing was watching it")

    stranded = ws.store.runs.stranded(host)
    each_isolated(ws, stranded, recover, lambda run, error: hold_if_refused(ws, run, error))


def _start_again(ws: Workspace, run: Run, first: bool) -> None:
    if run.stop_reason:
        end_run(ws, run, "cancelled", run.stop_reason)
        return
    unstarted = {"state": "queued", "started_at": None, "host": None} if first else {}
    ws.store.runs.update(run, executing=None, due_at=min(run.planned_at, ws.now()), **unstarted)
    message = f"run {run.id} of {run.name} was claimed but never started; it is queued again"
    record_event(ws, "recovered", message, run)


def _end(ws: Workspace, run: Run, state: RunState, reason: str) -> None:
    words = state.replace("_", " ")
    record_event(ws, "recovered", f"run {run.id} of {run.name} is marked {words}: {reason}", run)
    end_run(ws, run, state, reason)
