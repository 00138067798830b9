"""All that is coming, in order. A schedule is read when its turn comes, and no sooner."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from heapq import heappop, heappush, merge
from itertools import groupby, takewhile

from scheduler_tui.frozen import frozen
from scheduler_tui.model.pause import PauseIndex
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.marks import marked
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.stretches import from_ticks, to_ticks
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.forecast import Coming, forecast
from scheduler_tui.workspace.reports.week import FOLD_ABOVE
from scheduler_tui.workspace.reports.week_spans import (
    SECOND_TICKS,
    Pattern,
    Span,
    day_edges,
    pattern_of,
    size_of,
    spans_by_day,
    start_at,
)
from scheduler_tui.workspace.workspace import Workspace

_READ_AT_ONCE = 100


@frozen
class Upcoming:
    """An occurrence of a schedule or of another program's job, or the end of a run's wait."""

    coming: Coming
    name: str
    schedule: Schedule | None = None
    run: Run | None = None
    outside: OutsideJob | None = None

    @property
    def ref(self) -> str:
        ours = self.schedule or self.run
        return ours.ref if ours else self.name


def upcoming(
    ws: Workspace, span: timedelta, *, folded: bool = False, outside: Sequence[OutsideJob] = ()
) -> Iterator[Upcoming]:
    """Every occurrence, reminder and end of a wait within the span.

    With `folded`, what a frequent schedule has in a day is one entry, whose note counts them.
    """
    now, zone = ws.now(), ws.settings.shown_zone
    index = PauseIndex(ws.store.pauses.ending_after(now))
    edges = day_edges(now, now + span, zone)

    def of_schedule(schedule: Schedule) -> Iterator[Upcoming]:
        pauses = index.of(schedule.id, schedule.environment)
        if folded:
            times = _folded(pattern_of(schedule, pauses), edges, zone)
        else:
            times = forecast(schedule.spec, now, zone, pauses, schedule)
        return (Upcoming(coming, schedule.name, schedule) for coming in times)

    def of_outside(job: OutsideJob) -> Iterator[Upcoming]:
        if folded:
            times = _folded(Pattern(job.when), edges, zone)
        else:
            times = forecast(Spec(job.name, job.when), now, zone)
        return (Upcoming(coming, job.name, outside=job) for coming in times)

    waits = [
        Upcoming(Coming(run.wake_at, run.wake_at), run.name, run=run)
        for run in ws.store.runs.each(RunFilter(states=("waiting",)))
        if run.wake_at
    ]
    ours = _in_order(ws, now, of_schedule)
    ordered = merge(sorted(waits, key=_start), ours, *map(of_outside, outside), key=_start)
    return takewhile(lambda entry: _start(entry) <= now + span, ordered)


def _in_order(
    ws: Workspace, now: datetime, entries_of: Callable[[Schedule], Iterator[Upcoming]]
) -> Iterator[Upcoming]:
    """Those that start together come in the order of listings, which is their `place`."""
    unread = sorted(_first_starts(ws, now), reverse=True)
    heap: list[tuple[int, int, Upcoming, Iterator[Upcoming]]] = []

    def take_next(place: int, entries: Iterator[Upcoming]) -> None:
        if entry := next(entries, None):
            heappush(heap, (to_ticks(_start(entry)), place, entry, entries))

    while unread or heap:
        if unread and (not heap or unread[-1][:2] < heap[0][:2]):
            places = {id: place for _, place, id in unread[-_READ_AT_ONCE:]}
            del unread[-_READ_AT_ONCE:]
            for schedule in _usable(ws, list(places)):
                take_next(places[schedule.id], entries_of(schedule))
        else:
            _, place, entry, entries = heappop(heap)
            yield entry
            take_next(place, entries)


def _first_starts(ws: Workspace, now: datetime) -> Iterator[tuple[int, int, int]]:
    """Each schedule's first start in ticks, its place and its id.

    The store has that start, unless the schedule is off, paused or overdue.
    """
    unknown, seconds = {}, now.timestamp()
    for place, each in enumerate(ws.store.schedules.vitals()):
        if each.due and each.due > seconds and not each.diverted:
            yield round(each.due * SECOND_TICKS), place, each.id
        else:
            unknown[each.id] = place
    for schedule in _usable(ws, list(unknown)):
        delay = schedule.delay
        if first := next_occurrence(schedule.when, now - delay):
            yield to_ticks(first + delay), unknown[schedule.id], schedule.id


def _usable(ws: Workspace, ids: list[int]) -> Iterator[Schedule]:
    for start in range(0, len(ids), _READ_AT_ONCE):
        for schedule in ws.store.schedules.several(ids[start : start + _READ_AT_ONCE]):
            if not (schedule.held or schedule.spec.fault):
                yield schedule


def _folded(pattern: Pattern, edges: tuple[int, ...], zone: str) -> Iterator[Coming]:
    def coming(spans: list[Span], position: int) -> Coming:
        ticks, withheld = start_at(spans, position)
        at = from_ticks(ticks)
        each = next(marked(pattern.when, at - pattern.delay - INSTANT, zone))
        return Coming(at, each.at, each.clock_change, each.note, withheld)

    for _, day in groupby(spans_by_day(pattern, edges), lambda pair: pair[0]):
        by_fate: defaultdict[str | None, list[Span]] = defaultdict(list)
        for _, span in day:
            by_fate[span.withheld].append(span)
        lines = []
        for spans in by_fate.values():
            if (size := size_of(spans)) <= FOLD_ABOVE:
                lines += [coming(spans, position) for position in range(size)]
            else:
                last = wall_time(from_ticks(start_at(spans, size - 1)[0]), zone)
                lines.append(
                    replace(coming(spans, 0), note=f"{size:,} times, through {last:%H:%M}")
                )
        yield from sorted(lines, key=lambda line: line.at)


def _start(entry: Upcoming) -> datetime:
    return entry.coming.at
