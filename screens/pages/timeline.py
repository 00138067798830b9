"""A schedule's runs, changes and events, on one list by time."""

from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import takewhile
from typing import get_args

from rich.text import Text

from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.event import Event, EventFilter, EventKind
from scheduler_tui.model.run import Run, RunFilter, RunState
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.workspace import Workspace
from screens.pages.change_lines import action_text, gist
from screens.pages.events import kind_text
from screens.pages.run_facts import counts_words, late_words, missed_words
from screens.text import dotted, line, near_time, state_text
from screens.theme import ACCENT, QUIET
from screens.widgets.row_list import Cell
from screens.widgets.rows import Column

Moment = Run | Change | Event

COLUMNS = (Column("", 12), Column("", 16), Column("", 7, right=True), Column("", 20, grow=1))
# The others only repeat what a run's own row says.
_NEWSWORTHY = tuple(kind for kind in get_args(EventKind) if kind not in get_args(RunState))


@dataclass(frozen=True)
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
    changes = store.changes.find(ChangeFilter(schedule_id=schedule_id), depth)
    kinds: list[list[Moment]] = [
        sorted(each, key=time_of, reverse=True) for each in (events, runs, changes)
    ]
    reach = max((time_of(each[-1]) for each in kinds if len(each) == depth), default=None)
    moments = merge(*kinds, key=time_of, reverse=True)
    complete = takewhile(lambda moment: reach is None or time_of(moment) >= reach, moments)
    return Timeline(list(complete), runs, has_more=reach is not None)


def time_of(moment: Moment) -> datetime:
    return moment.started_at or moment.planned_at if isinstance(moment, Run) else moment.at


def key_of(moment: Moment) -> tuple[type, int]:
    return type(moment), moment.id


def moment_cells(moment: Moment, now: datetime, zone: str) -> list[Cell]:
    when = near_time(time_of(moment), now, zone)
    if isinstance(moment, Event):
        return [when, kind_text(moment.kind), "", moment.message]
    if isinstance(moment, Change):
        action = Text.assemble(("✎ ", ACCENT), action_text(moment))
        words = dotted(
            moment.actor, moment.change_ref, moment.reason, line(gist(moment, zone), QUIET)
        )
        return [when, action, "", words]
    duration = moment.duration(now)
    words = dotted(
        Text(f"run {moment.id}", QUIET),
        missed_words(moment, zone),
        moment.error,
        f"{moment.cause} by {moment.actor}" if moment.actor else None,
        late_words(moment) if not moment.actor else None,
        counts_words(moment),
    )
    return [when, state_text(moment.state), brief_duration(duration) if duration else "", words]
