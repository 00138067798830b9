"""The causes that `why` names, and how a run's record or a pause gives one."""

from datetime import datetime
from typing import Literal

from scheduler_tui.model.alerts.stall import StallCause
from scheduler_tui.model.pause import FOREVER, Pause, pause_at, pauses_of
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import BEGINNING
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.timing.text.words import moment_words
from scheduler_tui.workspace.loops import loop_is_running
from scheduler_tui.workspace.reports.selections import whereabouts
from scheduler_tui.workspace.reports.stalls.loops import Loops
from scheduler_tui.workspace.reports.stalls.queues import waiting_since
from scheduler_tui.workspace.reports.stalls.search import PATIENCE
from scheduler_tui.workspace.runs.queue import ahead_of, open_task
from scheduler_tui.workspace.workspace import Workspace

Cause = Literal[
    "ran",
    "could_not_start",
    "cancelled",
    "skipped",
    "overlap",
    "no_loop",
    "too_late",
    "pool",
    "host",
    "drained",
    "no_room",
    "loop_trouble",
    "due",
    "off",
    "paused",
    "window",
    "environment_off",
    "held",
    "stopped",
    "deleted",
    "finished",
    "not_an_occurrence",
    "not_made",
    "not_yet",
    "waiting",
    "manual",
    "edited",
    "pruned",
    "not_logged",
    "no_record",
]

# A cause, and the same in words.
Finding = tuple[Cause, str]

_OF_STALLS: dict[StallCause, Cause] = {
    "sealed": "no_loop",
    "no_loop": "no_loop",
    "tick": "no_loop",
    "host": "host",
    "drained": "drained",
    "loop_trouble": "loop_trouble",
    "loop_frozen": "loop_trouble",
    "no_room": "no_room",
    "unknown": "due",
}


def shown(ws: Workspace, instant: datetime) -> str:
    return moment_words(instant, ws.settings.shown_zone)


def of_run(ws: Workspace, run: Run) -> Finding:
    error = run.error or ""
    if run.state == "queued":
        return _of_queued(ws, run)
    if run.state == "missed":
        others = (run.missed_count or 1) - 1
        along = f", along with {counted(others, 'other')}" if others else ""
        return "no_loop" if run.reason == "no_loop" else "too_late", f"missed{along}: {error}"
    if run.state == "skipped":
        if run.reason == "skipped_by":
            return "skipped", error
        return "overlap", f"skipped, because {error}"
    if run.state == "cancelled":
        return "cancelled", f"run {run.id} was cancelled: {error}"
    if run.started_at is None or _never_began(ws, run):
        return "could_not_start", f"run {run.id} failed: {error}"
    took = brief_duration((run.finished_at or ws.now()) - run.started_at)
    outcome = {
        "succeeded": f"succeeded in {took}",
        "running": f"has been going for {took}",
        "waiting": "is paused at a wait",
        "retrying": f"awaits another attempt after: {error}",
        "timed_out": f"timed out: {error}",
        "lost": f"was lost: {error}",
    }.get(run.state, f"failed: {error}")
    if where := whereabouts(ws, run):
        outcome += f" ({where})"
    if run.version and not run.ended:
        # Not at the top: a command's schedule does not load the code for flows.
        from scheduler_tui.workspace.runs.approvals import questions_of

        if asked := next(questions_of(ws, run), None):
            outcome = f"waits for approval of “{asked.text}”; answer with {asked.how_to_answer}"
    return "ran", f"it ran; run {run.id} started {shown(ws, run.started_at)} and {outcome}"


def of_pause(ws: Workspace, pause: Pause) -> Finding:
    by = f"by {pause.actor}" + (f" ({pause.reason})" if pause.reason else "")
    start = shown(ws, pause.starts_at)
    if pause.ends_at == FOREVER:
        return "environment_off", f"environment {pause.environment} was turned off {by}, {start}"
    span = f"from {start} until {shown(ws, pause.ends_at)}"
    if pause.schedule_id:
        return "paused", f"paused {by}, {span}"
    scope = f"environment {pause.environment}" if pause.environment else "everything"
    return "window", f"{scope} was paused {by}, {span}"


def of_waiting(
    ws: Workspace, since: datetime, environment: str, target: str | None = None
) -> Finding:
    """For what is due and that only a loop's turn keeps back."""
    stall = Loops(ws).explain("it is due", since, environment, target)
    if stall.cause == "unknown" and ws.now() - since < PATIENCE:
        return "due", "it is due, and about to start"
    cause = _OF_STALLS[stall.cause] if loop_is_running(ws) else "no_loop"
    return cause, f"{stall.message}; {stall.remedy}"


def _never_began(ws: Workspace, run: Run) -> bool:
    """A flow has begun once a step has been carried out, or has had a process."""
    if run.reason not in ("could_not_start", "env_command", "unreachable", "step_error"):
        return False
    if not run.spec.flow:
        return True
    if attempts := ws.store.attempts.of_run(run.id):
        return all(each.exit_code is each.signal is None for each in attempts)
    tasks = ws.store.tasks.of_run(run.id)
    return all(task.state != "succeeded" or task.step == BEGINNING for task in tasks)


def _of_queued(ws: Workspace, run: Run) -> Finding:
    now, task = ws.now(), open_task(ws, run)
    if run.reason == "pause":
        pauses = pauses_of(ws.store.pauses.ending_after(now), run.schedule_id, run.environment)
        if pause := pause_at(pauses, now):
            return of_pause(ws, pause)
    elif task and (ahead := ahead_of(ws, task)):
        holders = listed(f"run {id}" for id in ahead[:5])
        if run.reason == "pool":
            words = f"run {run.id} is waiting for pool {task.pool}, which is held by {holders}"
            return "pool", words
        return "overlap", f"run {run.id} is queued, because {holders} is still going"
    return of_waiting(ws, waiting_since(ws, run), run.environment, task.target if task else None)
