"""After a clock that was far ahead is put right, nothing waits for that time to come again."""

from datetime import timedelta

from scheduler_tui.engine.due import each_schedule
from scheduler_tui.model.host import Host
from scheduler_tui.model.rule import DeliveryFilter
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, timing_from_now
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.recording import record_event
from scheduler_tui.workspace.workspace import Workspace


def correct_clock(ws: Workspace, hosts: list[Host], back: timedelta) -> None:
    """One-time schedules, waits and pauses keep their times, which may be meant as they stand."""
    store, now = ws.store, ws.now()
    for host in hosts:
        store.hosts.update(host, seen_at=min(host.seen_at, now))
    repeats = store.schedules.find(ScheduleFilter(kinds=("repeat",), finished=False))
    each_schedule(ws, repeats, lambda schedule: _correct_repeat(ws, schedule, back))
    for run in store.runs.each(RunFilter(states=("queued", "running", "retrying"))):
        if run.due_at and run.due_at > now:
            store.runs.update(run, due_at=now, wake_at=run.wake_at and now)
    for message in store.deliveries.find(DeliveryFilter(pending=True)):
        store.deliveries.update(message, due_at=now)
    words = f"the clock was set back by {brief_duration(back)}; schedules go on from the new time"
    record_event(ws, "clock_changed", words)


def _correct_repeat(ws: Workspace, schedule: Schedule, back: timedelta) -> None:
    schedules, now = ws.store.schedules, ws.now()
    if schedule.last_success_at and schedule.last_success_at > now:
        really = min(schedule.last_success_at - back, now)
        schedule = schedules.update(schedule, last_success_at=really)
    if schedule.next_at is None or schedule.next_at > now:
        schedule = schedules.update(schedule, fired_through=None)
        schedules.update(schedule, **timing_from_now(schedule, now))
