"""After a clock that was far ahead is put right, nothing waits for that time to come again."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from scheduler_tui.engine.isolation import each_schedule
from scheduler_tui.model import limits
from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.model.change import Change
from scheduler_tui.model.pause import FOREVER
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, timing_from_now
from scheduler_tui.model.team.host import Host
from scheduler_tui.planner.waits import bring_forward
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.intervals import parse_step
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.records import record_change, record_event, record_schedule_change
from scheduler_tui.workspace.workspace import Workspace

_ACTION = "correct_clock"
_BEGINNINGS = ("anchor", "start", "at")

# A schedule's id, one of its beginnings, and that field's value.
_Saved = tuple[int | None, str, str]


def set_back_by(ws: Workspace, hosts: list[Host]) -> timedelta | None:
    """The wrong time shows in a heartbeat or, if no loop ran then, in a person's change."""
    last_seen = max((host.seen_at for host in hosts), default=None)
    latest = max(filter(None, (last_seen, ws.store.changes.latest_after(last_seen))), default=None)
    return latest - ws.now() if latest and latest - ws.now() > limits.CLOCK_CORRECTION else None


def correct_clock(ws: Workspace, hosts: list[Host], back: timedelta) -> None:
    """A time that was booked ahead is kept, because it may be meant as it stands."""
    store, now = ws.store, ws.now()
    changes = store.changes.dated_after(now)
    begun = _begun_when_saved(changes)
    for host in hosts:
        store.hosts.update(host, seen_at=min(host.seen_at, now))
    _correct_pauses(ws, {change.at for change in changes}, back)
    schedules = store.schedules.find(ScheduleFilter(kinds=("repeat",)))
    schedules += store.schedules.find(ScheduleFilter(kinds=("once", "reminder"), finished=False))
    booked = [each for each in schedules if each.kind != "repeat" and each.created_at > now]
    each_schedule(
        ws,
        [each for each in schedules if not each.finished_at or each.finished_at > now],
        lambda schedule: _correct_schedule(ws, schedule, begun, back),
    )
    with planning(ws) as plan:
        plan.snapshot.expect_runs(ids := store.runs.ids(RunFilter(unfinished=True)))
        for id in ids:
            bring_forward(plan, plan.run(id))
    for message in store.deliveries.find(DeliveryFilter(pending=True)):
        store.deliveries.update(message, due_at=now)
    words = f"the clock was set back by {brief_duration(back)}; schedules go on from the new time"
    if kept := [each for each in booked if not _beginnings(each, begun, now)]:
        words += (
            f". Check {counted(len(kept), 'one-off schedule')} booked by the wrong clock,"
            f" such as {kept[0].ref}"
        )
    # The next look at the changes stops at this one.
    record_change(ws, _ACTION, "all schedules", None, {"set_back_by": brief_duration(back)})
    record_event(ws, "clock_changed", words)


def _begun_when_saved(changes: list[Change]) -> set[_Saved]:
    """A time that had come by the wrong clock was meant to hold nothing back."""
    return {
        (change.schedule_id, field, value)
        for change in changes
        for field in _BEGINNINGS
        if change.schedule_id
        and (value := (change.after or {}).get(field))
        and value != (change.before or {}).get(field)
        and datetime.fromisoformat(value) <= change.at
    }


def _correct_pauses(ws: Workspace, change_times: set[datetime], back: timedelta) -> None:
    """One that began as it was made goes on for the time that it had left."""
    store, now = ws.store, ws.now()
    for pause in store.pauses.ending_after(now):
        if pause.starts_at in change_times:
            ends_at = FOREVER if pause.ends_at == FOREVER else pause.ends_at - back
            store.pauses.update(pause, starts_at=min(pause.starts_at - back, now), ends_at=ends_at)
    store.schedules.unpark(now)
    store.tasks.unpark(now)


def _correct_schedule(
    ws: Workspace, schedule: Schedule, begun: set[_Saved], back: timedelta
) -> None:
    schedules, now, before = ws.store.schedules, ws.now(), schedule
    facts: dict[str, Any] = {
        field: min(at - back, now)
        for field in ("created_at", "last_success_at", "counted_from")
        if (at := getattr(schedule, field)) and at > now
    }
    if moved := _beginnings(schedule, begun, now):
        when = replace(schedule.spec.when, **moved)
        facts |= {"spec": replace(schedule.spec, when=when), "revision": schedule.revision + 1}
    if schedule.finished_at and not schedules.use_of(schedule.name, schedule.environment).holder:
        # The wrong clock may have passed its end.
        facts["finished_at"] = None
    schedule = schedules.update(schedule, **facts)
    if moved or (schedule.kind == "repeat" and not (schedule.next_at and schedule.next_at <= now)):
        schedule = schedules.update(schedule, fired_through=None, rewinds=schedule.rewinds + 1)
        schedule = schedules.update(schedule, **timing_from_now(schedule, now))
    if moved:
        record_schedule_change(ws, _ACTION, before, schedule)


def _beginnings(schedule: Schedule, begun: set[_Saved], now: datetime) -> dict[str, Any]:
    """New values for those that would now hold it back."""
    when = schedule.spec.when
    return {
        field: _brought_back(when, at, now)
        for field in _BEGINNINGS
        if (at := getattr(when, field))
        and at > now
        and (schedule.id, field, format_instant(at)) in begun
    }


def _brought_back(when: When, at: datetime, now: datetime) -> datetime:
    """By whole steps, which keeps a time of day or a minute that somebody chose."""
    if when.every is None:
        return now
    step = parse_step(when.every)
    return step.after(at, when.zone, -((at - now) // step.average + 2))
