"""What has happened: to a schedule, on one list by time, and following from a run."""

from datetime import datetime, timedelta
from heapq import merge
from itertools import takewhile
from typing import get_args

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import Event, EventFilter, EventKind
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.run import Run, RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, delay_of
from scheduler_tui.workspace.workspace import Workspace

Moment = Run | Change | Event
Child = Run | Schedule

_MOST_CHILDREN = 200
# The others only repeat what a run's own row says.
_NEWSWORTHY = tuple(kind for kind in get_args(EventKind) if kind not in get_args(RunState))


@frozen
class Timeline:
    # Newest first.
    moments: list[Moment]
    runs: list[Run]
    has_more: bool


def read_timeline(ws: Workspace, schedule_id: int, depth: int) -> Timeline:
    """Reads `depth` of each kind, and goes back as far as all of them are complete."""
    store = ws.store
    runs = store.runs.find(RunFilter(schedule_id=schedule_id), depth)
    events = store.events.find(EventFilter(schedule_id=schedule_id, kinds=_NEWSWORTHY), depth)
    changes = store.changes.find(ChangeFilter(schedule_id=schedule_id, with_answers=True), depth)
    kinds: list[list[Moment]] = [
        sorted(each, key=time_of, reverse=True) for each in (events, runs, changes)
    ]
    reach = max((time_of(each[-1]) for each in kinds if len(each) == depth), default=None)
    moments = merge(*kinds, key=time_of, reverse=True)
    complete = takewhile(lambda moment: reach is None or time_of(moment) >= reach, moments)
    return Timeline(list(complete), runs, has_more=reach is not None)


def time_of(moment: Moment) -> datetime:
    return moment.started_at or moment.planned_at if isinstance(moment, Run) else moment.at


def lateness(run: Run) -> timedelta | None:
    """Jitter is meant, and so is the old planned time of a backfill or a retry."""
    if run.started_at is None or run.cause in ("backfill", "retry"):
        return None
    delay = delay_of(run.spec) if run.cause == "schedule" else timedelta()
    return max(timedelta(), run.started_at - run.planned_at - delay)


def children_of(ws: Workspace, run_id: int) -> list[Child]:
    """A reminder that has run is there as its run."""
    booked = ws.store.schedules.find(
        ScheduleFilter(booked_by=run_id, finished=False), _MOST_CHILDREN
    )
    return [*ws.store.runs.find(RunFilter(parent_run=run_id), _MOST_CHILDREN), *booked]
