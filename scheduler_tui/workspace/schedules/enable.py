"""Turning schedules on and off, deleting them, and skipping single occurrences."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model.run import RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, timing_from_now
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.planner.stops import request_stop
from scheduler_tui.planner.triggers import arrival_of
from scheduler_tui.timing.occurrences import next_occurrence, occurrences
from scheduler_tui.timing.text.instants import format_instant, format_local
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.access import authorize_in, is_destructive
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.records import record_schedule_change
from scheduler_tui.workspace.schedules.edits import (
    change_schedule,
    held_reason,
    require_not_deleted,
    require_own_settings,
)
from scheduler_tui.workspace.schedules.pauses import end_own_pauses
from scheduler_tui.workspace.workspace import Workspace


def turn_on(ws: Workspace, ref: Ref) -> Schedule:
    """Also re-arms a stopped schedule, ends its own pause, and lifts a hold that has no cause."""
    with ws.transaction():
        schedule = changeable(ws, ref)
        if schedule.finished_at:
            raise Conflict(f"{schedule.ref} is finished; run it now, or duplicate it")
        if schedule.off:
            require_time_ahead(ws, schedule)
        was_paused = end_own_pauses(ws, schedule)
        held = _still_held(ws, schedule)
        if not (schedule.off or schedule.stopped or was_paused or held != schedule.held):
            return schedule
        return change_schedule(
            ws, schedule, "on", off=False, start_failures=0, held=held, owner=ws.actor
        )


def turn_off(ws: Workspace, ref: Ref, action: str = "off") -> Schedule:
    with ws.transaction():
        schedule = changeable(ws, ref)
        if schedule.off or schedule.finished_at:
            return schedule
        schedule = change_schedule(ws, schedule, action, off=True)
        _cancel_queued(ws, schedule, f"turned off by {ws.actor}")
        return schedule


def delete_schedule(ws: Workspace, ref: Ref) -> Schedule:
    with ws.transaction():
        schedule = changeable(ws, ref)
        require_own_settings(schedule)
        return remove_schedule(ws, schedule)


def remove_schedule(ws: Workspace, schedule: Schedule) -> Schedule:
    """Deletes without the checks, inside a transaction. A job that is executing goes on."""
    schedule = change_schedule(ws, schedule, "delete", deleted_at=ws.now())
    _cancel_queued(ws, schedule, f"deleted by {ws.actor}")
    return schedule


def skip_occurrence(
    ws: Workspace, ref: Ref, at: datetime | None = None, *, undo: bool = False
) -> datetime:
    """Marks the next occurrence that would run, or the one at `at`. Returns its planned time."""
    with ws.transaction():
        schedule = changeable(ws, ref)
        planned = _marked(schedule, at) if undo else _unmarked(ws, schedule, at)
        key = format_instant(planned)
        if undo or key not in schedule.skips:
            skips = {other: by for other, by in schedule.skips.items() if other != key}
            set_skips(ws, schedule, skips if undo else skips | {key: ws.actor})
        return planned


def set_skips(ws: Workspace, schedule: Schedule, skips: dict[str, str]) -> Schedule:
    action = "skip" if len(skips) > len(schedule.skips) else "unskip"
    changed = ws.store.schedules.update(schedule, skips=skips, revision=schedule.revision + 1)
    record_schedule_change(ws, action, schedule, changed)
    return changed


def changeable(ws: Workspace, ref: Ref) -> Schedule:
    schedule = find_schedule(ws, ref)
    authorize_in(ws, schedule.environment, destructive=is_destructive(ws, schedule.spec))
    require_not_deleted(schedule)
    return schedule


def require_time_ahead(ws: Workspace, schedule: Schedule) -> None:
    """A one-time schedule whose time passed while it was off or deleted does not run late."""
    at = schedule.spec.when.at
    if at and at < ws.now() and not schedule.fired_through:
        try:
            check_booking(at, ws.now(), ws.settings.max_ahead)
        except BadInput:
            raise Conflict(
                f"the time of {schedule.ref}, {format_local(at, schedule.spec.when.zone)},"
                " has passed; run it now, or give it another time"
            ) from None


def _still_held(ws: Workspace, schedule: Schedule) -> str | None:
    """What the loop could not use may have been mended outside the store, as a zone can be."""
    if not schedule.held or schedule.spec.fault:
        return schedule.held
    try:
        timing_from_now(replace(schedule, held=None, off=False, start_failures=0), ws.now())
    except Exception:  # As the loop found it.
        return schedule.held
    return None if schedule.kind == "reminder" else held_reason(ws, schedule.spec)


def _cancel_queued(ws: Workspace, schedule: Schedule, reason: str) -> None:
    """Occurrences that have not started are future runs too. A consumed one-time run stays.

    A deletion also ends a run that is between attempts.
    """
    if schedule.kind != "repeat" and not schedule.deleted_at:
        return
    states: tuple[RunState, ...] = ("queued", "retrying") if schedule.deleted_at else ("queued",)
    with planning(ws) as plan:
        ids = ws.store.runs.ids(RunFilter(schedule_id=schedule.id, states=states))
        plan.snapshot.expect_runs(ids)
        # Newest first, so that the turn is not handed from each to the next.
        for run in [plan.run(id) for id in sorted(ids, reverse=True)]:
            if run.cause == "schedule" or schedule.deleted_at:
                request_stop(plan, run, reason)
                if run.state == "queued" and (arrival := arrival_of(run)):
                    # Its file counts as new when the schedule is back.
                    ws.store.arrivals.forget([arrival])


def _unmarked(ws: Workspace, schedule: Schedule, at: datetime | None) -> datetime:
    when = schedule.when
    after = ws.now() - schedule.delay
    if when.at and not schedule.finished_at:
        after = when.at - INSTANT
    coming: Iterable[datetime] = () if schedule.finished_at else occurrences(when, after)
    if at is None:
        for planned in coming:
            if format_instant(planned) not in schedule.skips:
                return planned
        raise Conflict(f"{schedule.ref} has no coming run to skip")
    # With jitter, a person may name either the planned time or the one that previews show.
    for planned in (at - schedule.delay, at):
        if coming and planned > after and next_occurrence(when, planned - INSTANT) == planned:
            return planned
    nearest = next_occurrence(when, max(after, at)) or next(iter(coming), None)
    hint = f"; the next is {format_local(nearest + schedule.delay, when.zone)}" if nearest else ""
    raise BadInput(f"{schedule.ref} has no coming run at that time{hint}", field="at")


def _marked(schedule: Schedule, at: datetime | None) -> datetime:
    for planned in sorted(map(datetime.fromisoformat, schedule.skips)):
        if at in (None, planned, planned + schedule.delay):
            return planned
    raise Conflict(f"{schedule.ref} has no skipped run {'at that time' if at else 'ahead'}")
