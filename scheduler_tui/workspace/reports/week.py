"""The next seven days: every occurrence, reminder and end of a wait, by day.

A line takes eight bytes until it is looked at, so a week of 100,000 schedules fits in memory.
"""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule, ScheduleKind
from scheduler_tui.timing.stretches import from_ticks, to_ticks
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.wall_clock import start_of_day, wall_time
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import zone_cache
from scheduler_tui.workspace.reports.week_spans import (
    SECOND_TICKS,
    Pattern,
    Span,
    day_edges,
    lay_out,
    pattern_of,
    position_of,
    runs_in,
    size_of,
    start_at,
)

WEEK = timedelta(days=7)
# A schedule with more occurrences than this in a day gets one line for them all.
FOLD_ABOVE = 6
_SOURCE_BITS = 32


@dataclass(frozen=True, slots=True)
class Source:
    """A schedule, a run that waits, or another program's job.

    `id` is the run's for a wait. For such a job it is below zero, and `environment` is its kind.
    """

    kind: ScheduleKind | Literal["wait", "outside"]
    id: int
    name: str
    environment: str
    pattern: Pattern
    has_succeeded: bool = False

    @property
    def is_schedule(self) -> bool:
        return self.kind not in ("wait", "outside")

    @property
    def key(self) -> tuple[bool, int]:
        return self.kind == "wait", self.id


@frozen
class Entry:
    """One start, or a fold of all that a frequent schedule has in a day."""

    source: Source
    at: datetime
    # Why it will not run; for a fold, why none of it will.
    withheld: str | None
    # For a fold: its last start, how many it holds, and how many of those will run.
    last: datetime | None = None
    size: int = 1
    runs: int = 1

    @property
    def folded(self) -> bool:
        return self.last is not None

    @property
    def skipped(self) -> bool:
        pattern = self.source.pattern
        return format_instant(self.at - pattern.delay) in dict(pattern.skips)


@dataclass
class Day:
    number: int
    date: date
    runs: int = 0
    withheld: int = 0
    # A line is its second of the day, followed by the place of its source.
    lines: "array[int]" = field(default_factory=lambda: array("q"))


class Week:
    """Filled by `add` and then `arrange`; after that, `replace` keeps it in step."""

    def __init__(self, now: datetime, zone: str, pauses: Sequence[Pause]) -> None:
        self.now = now
        self.zone = zone
        self._pauses = pauses
        first, last = (wall_time(at, zone).date() for at in (now, now + WEEK))
        dates = [first + timedelta(days=n) for n in range((last - first).days + 1)]
        self.days = [Day(number, each) for number, each in enumerate(dates)]
        self.midnights = [
            to_ticks(start_of_day(each, zone)) for each in (*dates, last + timedelta(days=1))
        ]
        self._edges = day_edges(now, now + WEEK, zone)
        self._sources: list[Source | None] = []
        self._places: dict[tuple[bool, int], int] = {}
        self._patterns: dict[Pattern, Pattern] = {}

    def add(self, subject: Schedule | Run | OutsideJob) -> None:
        if source := self._source_of(subject):
            self._places[source.key] = place = len(self._sources)
            self._sources.append(source)
            for day, line in self._enter(source, place, +1):
                day.lines.append(line)

    def arrange(self) -> Iterator[None]:
        """Puts the lines in order, pausing after each day."""
        for day in self.days:
            day.lines = array("q", sorted(day.lines))
            yield

    def replace(self, schedule: Schedule) -> None:
        """Takes in a schedule that is new, changed or deleted."""
        place = self._places.setdefault((False, schedule.id), len(self._sources))
        if place == len(self._sources):
            self._sources.append(None)
        if old := self._sources[place]:
            for day, line in self._enter(old, place, -1):
                del day.lines[bisect_left(day.lines, line)]
        self._sources[place] = new = self._source_of(schedule)
        if new:
            for day, line in self._enter(new, place, +1):
                insort(day.lines, line)

    def sources(self) -> list[Source]:
        return list(filter(None, self._sources))

    def spans(self, pattern: Pattern) -> list[list[Span]]:
        return lay_out(pattern, self._edges)

    def day_of(self, at: datetime) -> Day:
        number = bisect_right(self.midnights, to_ticks(at)) - 1
        return self.days[max(0, min(number, len(self.days) - 1))]

    def entry(self, day: Day, index: int) -> Entry:
        second, place = divmod(day.lines[index], 1 << _SOURCE_BITS)
        source = self._sources[place]
        assert source is not None
        spans = self.spans(source.pattern)[day.number]
        if (size := size_of(spans)) <= FOLD_ABOVE:
            ticks = self.midnights[day.number] + second * SECOND_TICKS
            return self.unfolded(day, source, position_of(spans, ticks))
        (first, reason), (last, _) = start_at(spans, 0), start_at(spans, size - 1)
        runs = runs_in(spans)
        withheld = None if runs else reason
        return Entry(source, from_ticks(first), withheld, from_ticks(last), size, runs)

    def unfolded(self, day: Day, source: Source, position: int) -> Entry:
        ticks, withheld = start_at(self.spans(source.pattern)[day.number], position)
        return Entry(source, from_ticks(ticks), withheld, runs=0 if withheld else 1)

    def find(self, day: Day, key: tuple[bool, int], at: datetime) -> tuple[int, int | None]:
        """The line with a source's start, or else the nearest; and its position, if in a fold."""
        place = self._places.get(key)
        source = None if place is None else self._sources[place]
        spans = self.spans(source.pattern)[day.number] if source else []
        ticks, position = to_ticks(at), None
        if size_of(spans) > FOLD_ABOVE:
            ticks, position = start_at(spans, 0)[0], position_of(spans, ticks)
        return bisect_left(day.lines, self._line(day, ticks, place or 0)), position

    def hours(self, day: Day) -> list[tuple[int, int]]:
        """From and until, in ticks. A day on which the clocks change has more or fewer than 24."""
        start, end = self.midnights[day.number : day.number + 2]
        return list(pairwise([*range(start, end, 3600 * SECOND_TICKS), end]))

    def _enter(self, source: Source, place: int, sign: int) -> Iterator[tuple[Day, int]]:
        """Counts a source in or out, and gives its lines."""
        for number, runs, withheld, starts in _outline(source.pattern, self._edges):
            day = self.days[number]
            day.runs += sign * runs
            day.withheld += sign * withheld
            for ticks in starts:
                yield day, self._line(day, ticks, place)

    def _line(self, day: Day, ticks: int, place: int) -> int:
        return (ticks - self.midnights[day.number]) // SECOND_TICKS << _SOURCE_BITS | place

    def _source_of(self, subject: Schedule | Run | OutsideJob) -> Source | None:
        if isinstance(subject, OutsideJob):
            number = -1 - len(self._sources)
            return Source("outside", number, subject.name, subject.kind, Pattern(subject.when))
        if isinstance(subject, Run):
            pattern = Pattern(When("once", "UTC", at=subject.wake_at))
            return Source("wait", subject.id, subject.ref, subject.environment, pattern)
        if not subject.is_live or subject.spec.fault:
            return None
        pattern = pattern_of(subject, self._pauses)
        try:
            self.spans(pattern)
        except Exception:  # A zone that the system has dropped: listings show it as held.
            return None
        return Source(
            subject.kind,
            subject.id,
            subject.ref,
            subject.environment,
            self._patterns.setdefault(pattern, pattern),
            subject.last_success_at is not None,
        )


@zone_cache(2048)
def _outline(pattern: Pattern, edges: tuple[int, ...]) -> list[tuple[int, int, int, list[int]]]:
    """For each day with any: its number, what will run, what will not, and where lines start."""
    return [
        (number, runs, size - runs, [start_at(spans, position)[0] for position in range(lines)])
        for number, spans in enumerate(lay_out(pattern, edges))
        if (size := size_of(spans))
        for runs, lines in [(runs_in(spans), 1 if size > FOLD_ABOVE else size)]
    ]
