"""Holds the schedules that no longer fit their flow, and frees those that fit again."""

from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.schedules.edits import change_schedule, held_reason
from scheduler_tui.workspace.workspace import Workspace

# Each schedule's reason for being held, by its id.
Holds = dict[int, str | None]


def holds_of(ws: Workspace, environment: str, flow: str) -> Holds:
    return {schedule.id: schedule.held for schedule in _users(ws, environment, flow)}


def review_holds(
    ws: Workspace, environment: str, flow: str, known: Holds, *, rearm: bool = False
) -> list[Schedule]:
    """Returns those that are held. Each hold that is not among the `known` is an event."""
    held = []
    for schedule in _users(ws, environment, flow):
        reason = held_reason(ws, schedule.spec)
        if rearm and schedule.stopped:
            schedule = change_schedule(ws, schedule, "rearm", start_failures=0)
        if reason != schedule.held:
            schedule = change_schedule(ws, schedule, "hold" if reason else "release", held=reason)
        if reason:
            held.append(schedule)
        if reason and reason != known.get(schedule.id):
            record_event(ws, "held", f"{schedule.ref} is held: {reason}", schedule)
    return held


def _users(ws: Workspace, environment: str, flow: str) -> list[Schedule]:
    """A reminder is never held."""
    users = ScheduleFilter(
        kinds=("repeat", "once"), flows=(flow,), environment=environment, finished=False
    )
    return [each for each in ws.store.schedules.each(users) if not each.spec.fault]
