"""Names the runs that a change does not reach: each has the settings that it was made with."""

from scheduler_tui.model.change import ChangeFilter, snapshot
from scheduler_tui.model.fields.spec_fields import USED_BY_A_RUN, Fields
from scheduler_tui.model.names import ref_of
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.workspace import Workspace

_NAMED = 5
_MOST_CHANGES = 200


def notes_on_runs(ws: Workspace, before: Schedule, after: Schedule) -> list[str]:
    """A sentence if an edit or a deletion leaves runs going on as they were; else nothing."""
    return _notes(ws, after.id, snapshot(before), None if after.deleted_at else snapshot(after))


def notes_on_latest_changes(ws: Workspace, count: int) -> list[str]:
    """The same for the last `count` changes, inside the transaction that made them."""
    changes = ws.store.changes.find(ChangeFilter(), min(count, _MOST_CHANGES)) if count else []
    return [
        note
        for each in changes
        if each.schedule_id and each.before
        for note in _notes(ws, each.schedule_id, each.before, each.after)
    ]


def notes_on_followers(ws: Workspace, deleted: Schedule) -> list[str]:
    names = [each.ref for each in ws.store.triggers.followers(deleted.full_name)]
    if not names or ws.store.schedules.use_of(deleted.name, deleted.environment).holder:
        return []
    remedy = "restore it, or change --after-success"
    return [f"{listed(names)} cannot run without {deleted.ref}; {remedy}."]


def _notes(ws: Workspace, schedule_id: int, before: Fields, after: Fields | None) -> list[str]:
    deleted = None if after else ws.store.schedules.get(schedule_id)
    notes = notes_on_followers(ws, deleted) if deleted else []
    if after and "on_file" in before and "on_file" not in after:
        schedule = ws.store.schedules.get(schedule_id)
        if schedule and (count := ws.store.arrivals.count_waiting(schedule)):
            notes.append(f"{schedule.ref} leaves {counted(count, 'waiting file')} with no run.")
    return notes + _going_on(ws, schedule_id, before, after)


def _going_on(ws: Workspace, schedule_id: int, before: Fields, after: Fields | None) -> list[str]:
    if after and all(before.get(name) == after.get(name) for name in USED_BY_A_RUN):
        return []
    runs = ws.store.runs.find(RunFilter(schedule_id=schedule_id, unfinished=True))[::-1]
    if not runs:
        return []
    names = [f"{run.id} ({run.state})" for run in runs[:_NAMED]]
    names += [f"{len(runs) - _NAMED:,} more"] if runs[_NAMED:] else []
    which = f"{listed(names)} of {ref_of(runs[0].qualifier, (after or before)['name'])}"
    if len(runs) == 1:
        return [f"Run {which} {'keeps the old settings' if after else 'goes on'}, unless stopped."]
    return [f"Runs {which} {'keep the old settings' if after else 'go on'}, unless stopped."]
