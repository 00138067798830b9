"""The windows in the coming week that disturb least: the best of each day."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.when_input import read_duration
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.stretches import from_ticks, to_ticks
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.listings import typical_durations
from scheduler_tui.workspace.reports.quiet.costs import STEP, Costs, Starts
from scheduler_tui.workspace.reports.week import WEEK
from scheduler_tui.workspace.reports.week_spans import (
    TICK,
    Pattern,
    Span,
    pattern_of,
    spans_by_day,
)
from scheduler_tui.workspace.workspace import Workspace

# What a schedule that has never succeeded is taken to need.
UNMEASURED = timedelta(minutes=1)
_LONGEST = timedelta(days=6)


class Disturbed(NamedTuple):
    name: str
    # Its runs that would start in the window, and those that would still be going as it begins.
    starting: int
    going: int
    # How long it usually takes, if it has ever succeeded.
    usual: timedelta | None

    @property
    def work(self) -> timedelta:
        return (self.starting + self.going) * (self.usual or UNMEASURED)


@frozen
class QuietWindow:
    starts_at: datetime
    ends_at: datetime
    # The running time of all the runs that it disturbs.
    work: timedelta
    # The most work first.
    disturbed: list[Disturbed]

    @property
    def starting(self) -> int:
        return sum(each.starting for each in self.disturbed)

    @property
    def chiefly(self) -> str:
        """The schedules that it disturbs most."""
        names = list(dict.fromkeys(each.name for each in self.disturbed))
        return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")

    @property
    def going(self) -> int:
        return sum(each.going for each in self.disturbed)


class _Job(NamedTuple):
    name: str
    usual: timedelta | None
    ticks: int


_Work = list[tuple[Starts, list[_Job]]]


def read_length(typed: object) -> timedelta:
    if not timedelta() < (length := read_duration(typed, "for")) <= _LONGEST:
        raise BadInput(f"must fit in the coming week: give up to {_LONGEST.days}d", field="for")
    return length


def quiet_windows(
    ws: Workspace,
    length: timedelta,
    zone: str,
    environment: str | None = None,
    outside: Sequence[OutsideJob] = (),
) -> list[QuietWindow]:
    """The quietest first. No two overlap, or begin on the same day in `zone`."""
    now, ticks = ws.now(), length // TICK
    first = (to_ticks(now) // STEP + 1) * STEP
    costs = Costs(first, (to_ticks(now + WEEK) - ticks - first) // STEP + 1, ticks)
    work = list(_coming_work(ws, now, environment, outside))
    for starts, jobs in work:
        costs.add(starts, Counter(job.ticks for job in jobs))
    by_start = {first + step * STEP: cost for step, cost in enumerate(costs.by_window())}
    return [
        QuietWindow(
            from_ticks(start),
            from_ticks(start + ticks),
            TICK * by_start[start],
            sorted(_disturbed(work, start, start + ticks), key=lambda d: (-d.work, d.name)),
        )
        for start in _best(by_start, ticks, zone)
    ]


def _coming_work(
    ws: Workspace, now: datetime, environment: str | None, outside: Sequence[OutsideJob]
) -> Iterator[tuple[Starts, list[_Job]]]:
    store, pauses = ws.store, ws.store.pauses.ending_after(now)
    sharing: dict[Pattern, list[tuple[int, str]]] = defaultdict(list)
    measured = set()
    for each in store.schedules.each(ScheduleFilter(finished=False, environment=environment)):
        if each.armed and not each.spec.fault:
            sharing[pattern_of(each, pauses)].append((each.id, each.ref))
            measured |= {each.id} if each.last_success_at else set()
    for other in outside:
        sharing[Pattern(other.when)].append((0, other.name))
    running = store.runs.find(RunFilter(states=("running",), environment=environment))
    usual = typical_durations(ws, measured | {run.schedule_id or 0 for run in running})

    def job(id: int | None, name: str) -> _Job:
        took = usual.get(id) if id else None
        return _Job(name, took, (took or UNMEASURED) // TICK)

    edges = (to_ticks(now) + 1, to_ticks(now + WEEK) + 1)
    for pattern, schedules in sharing.items():
        try:
            starts = Starts(span for _, span in spans_by_day(pattern, edges))
        except Exception:  # A zone that the system has dropped: listings show it as held.
            continue
        yield starts, [job(*each) for each in schedules]
    for run in running:
        began = Span(to_ticks(run.started_at or now), (0,), None)
        yield Starts([began]), [job(run.schedule_id, run.ref)]


def _best(costs: dict[int, int], length: int, zone: str) -> list[int]:
    """Among equals, the earlier day goes first, and in that day the rounder time."""
    walls = {start: wall_time(from_ticks(start), zone) for start in costs}

    def rank(start: int) -> tuple[object, ...]:
        wall = walls[start]
        return costs[start], wall.date(), *(wall.minute % part > 0 for part in (60, 30, 15)), start

    chosen: list[int] = []
    for start in sorted(costs, key=rank):
        day = walls[start].date()
        if all(abs(start - other) >= length and walls[other].date() != day for other in chosen):
            chosen.append(start)
    return chosen


def _disturbed(work: _Work, start: int, end: int) -> Iterator[Disturbed]:
    for starts, jobs in work:
        earlier = starts.before(start)
        starting = starts.before(end) - earlier
        for name, usual, ticks in jobs:
            going = earlier - starts.before(start - ticks + 1)
            if starting or going:
                yield Disturbed(name, starting, going, usual)
