"""Asking twice for a run with the same key starts it once."""

from scheduler_tui.model.run import Cause, Run
from scheduler_tui.model.starts.run_key import occurrence_of
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.workspace import Workspace


def run_once(
    ws: Workspace, ref: Ref, values: object, key: str | None, cause: Cause = "manual"
) -> tuple[Run, bool]:
    """The run, and whether it is new."""
    with ws.transaction():
        schedule = find_schedule(ws, ref)
        if earlier := run_with_key(ws, schedule.id, key):
            return earlier, False
        return run_now(ws, schedule.id, values, cause, occurrence=key and occurrence_of(key)), True


def run_with_key(ws: Workspace, schedule_id: int, key: str | None) -> Run | None:
    return None if key is None else ws.store.runs.with_occurrence(schedule_id, occurrence_of(key))
