"""Going back: restoring a change, using it as a new schedule, and undo."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.kinds import read_name
from scheduler_tui.model.fields.spec_fields import Fields, from_fields
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.alerts.mutes import put_mute_back
from scheduler_tui.workspace.lookup import Ref, find_change, find_schedule
from scheduler_tui.workspace.records import as_one_change
from scheduler_tui.workspace.schedules.edits import (
    add_schedule,
    require_own_settings,
    require_seen,
    save_spec,
)
from scheduler_tui.workspace.schedules.enable import (
    changeable,
    delete_schedule,
    require_time_ahead,
    set_skips,
    turn_off,
    turn_on,
)
from scheduler_tui.workspace.workspace import Workspace


def spec_after(change: Change) -> Spec:
    """The settings as they were after the change; for a deletion, just before it."""
    return from_fields(_settings(change))


def restored_settings(schedule: Schedule, change: Change) -> tuple[Spec, bool]:
    """What restoring the change would give the schedule, and whether it would be off."""
    return _gone_back(schedule, _settings(change))


def restore(ws: Workspace, change_ref: Ref, *, seen: Schedule | None = None) -> Schedule:
    with ws.transaction():
        change = find_change(ws, change_ref)
        settings = _settings(change)
        schedule = _schedule_of(ws, change)
        if seen is not None:
            require_seen(ws, schedule, seen)
        return _go_back(ws, schedule, settings)


def restore_as(ws: Workspace, change_ref: Ref, name: str) -> Schedule:
    with ws.transaction():
        return add_schedule(
            ws, replace(spec_after(find_change(ws, change_ref)), name=read_name(name))
        )


def last_own_change(
    ws: Workspace, before_id: int | None = None, schedule_id: int | None = None
) -> Change:
    """The actor's latest change to any schedule, or to one; `before_id` steps further back."""
    for change in ws.store.changes.each(ChangeFilter(actor=ws.actor, schedule_id=schedule_id)):
        earlier = before_id is None or change.id < before_id
        if earlier and change.alters_schedule and not _is_booking(ws, change):
            return change
    raise NotFound("you have no change to undo")


def other_change_since(ws: Workspace, change: Change) -> Change | None:
    """The actor's latest since or with that one to something else than a schedule, as a rule."""
    own = ws.store.changes.each(ChangeFilter(actor=ws.actor))
    later = takewhile(lambda each: each.id >= (change.batch or change.id), own)
    return next((each for each in later if not each.alters_schedule), None)


def _is_booking(ws: Workspace, change: Change) -> bool:
    """A job books its reminders in its owner's name, but the owner did not do that."""
    return change.action == "create" and _schedule_of(ws, change).kind == "reminder"


def made_with(ws: Workspace, change: Change) -> list[Change]:
    """It and the other changes to schedules that were made as one with it, newest first."""
    if change.batch is None:
        return [change]
    # Somebody who cannot see these changes may have given the same number to theirs.
    batch = ws.store.changes.each(ChangeFilter(batch=change.batch, actor=change.actor))
    return [each for each in batch if each.alters_schedule]


def undo_together(ws: Workspace, changes: Iterable[Change]) -> list[Schedule]:
    with as_one_change(ws) as ws:
        return [undo(ws, change) for change in changes]


def undo(ws: Workspace, change: Change) -> Schedule:
    """Takes a change back, as a change of its own, unless somebody else has made one since."""
    with ws.transaction():
        schedule = _schedule_of(ws, change)
        ids = ws.store.changes.ids(ChangeFilter(schedule_id=schedule.id))
        for later in ws.store.changes.several([id for id in ids if id > change.id]):
            if later.actor != ws.actor:
                raise Conflict(
                    f"{later.actor} has changed {schedule.ref} since; restore it from its history"
                )
        if change.before is None:
            return delete_schedule(ws, schedule.id)
        match change.action:
            case "off" | "pause":
                was_off = change.before.get("off")
                schedule = turn_on(ws, schedule.id)
                return turn_off(ws, schedule.id) if was_off else schedule
            case "on" if change.before.get("off"):
                return turn_off(ws, schedule.id)
            case "skip" | "unskip":
                marks = change.before.get("skips", [])
                skips = {at: schedule.skips.get(at, ws.actor) for at in marks}
                return set_skips(ws, changeable(ws, schedule.id), skips)
            case "mute" | "unmute":
                put_mute_back(ws, change)
                return schedule
            case "create" | "edit" | "restore" | "delete":
                return _go_back(ws, schedule, change.before)
            case _:
                raise Conflict(f"this {change.action!r} of {schedule.ref} cannot be undone")


def _go_back(ws: Workspace, schedule: Schedule, settings: Fields) -> Schedule:
    spec, off = _gone_back(schedule, settings)
    if not off and not schedule.armed:
        require_time_ahead(ws, replace(schedule, spec=spec))
    return save_spec(ws, schedule, spec, "restore", off=off, deleted_at=None)


def _gone_back(schedule: Schedule, settings: Fields) -> tuple[Spec, bool]:
    require_own_settings(schedule)
    spec = from_fields(settings)
    if schedule.fired_through and spec.when.at:
        # Its one run has happened, so only its other settings can be restored.
        spec = replace(spec, when=schedule.spec.when)
    return spec, bool(settings.get("off"))


def _schedule_of(ws: Workspace, change: Change) -> Schedule:
    if change.schedule_id is None or not change.alters_schedule:
        raise _about_no_schedule(change)
    return find_schedule(ws, change.schedule_id)


def _about_no_schedule(change: Change) -> BadInput:
    what = (
        "an answer, which stands"
        if change.schedule_id
        else f"about {change.subject}, not a schedule"
    )
    return BadInput(f"{change.id} is {what}; choose a schedule's change", field="change")


def _settings(change: Change) -> Fields:
    settings = change.after or change.before
    if not change.alters_schedule or settings is None:
        raise _about_no_schedule(change)
    return settings
