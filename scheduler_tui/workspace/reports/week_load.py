"""How busy each hour of the week will be, and where runs will collide, by measured durations."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.timing.stretches import from_ticks, to_ticks
from scheduler_tui.workspace.reports.week import FOLD_ABOVE, Day, Entry, Source, Week
from scheduler_tui.workspace.reports.week_spans import TICK, Pattern, Span, size_of

# Shorter runs share their minute all the time, and nobody minds. Nor do frequent schedules
# collide: they would with everything. Both still count towards the load.
COLLIDES_FROM = timedelta(seconds=10)


@dataclass
class Hour:
    start: datetime
    runs: int = 0
    # The running time that falls in it: two runs that fill it make two hours.
    busy: timedelta = timedelta()
    collides: bool = False


class _Long(NamedTuple):
    """A start, and the sources that then run long enough to collide: the longest first."""

    start: int
    sources: list[tuple[int, Source]]


class Load:
    """Empty until `work` has been run through."""

    def __init__(self, week: Week) -> None:
        self._week = week
        by_day = [week.hours(day) for day in week.days]
        self._by_day = [[Hour(from_ticks(start)) for start, _ in hours] for hours in by_day]
        self._hours = [hour for hours in self._by_day for hour in hours]
        self._bounds = [start for hours in by_day for start, _ in hours] + [week.midnights[-1]]
        self._durations: dict[int, timedelta] = {}
        self._long: list[_Long] = []
        # The latest end among the long runs up to each.
        self._reach: list[int] = []

    def work(self, measure: Callable[[int], timedelta | None]) -> Iterator[None]:
        """Pauses often, so that a caller can do it bit by bit. `measure` takes a schedule's id."""
        sharing: dict[Pattern, list[Source]] = defaultdict(list)
        for source in self._week.sources():
            sharing[source.pattern].append(source)
            if source.has_succeeded and (duration := measure(source.id)):
                self._durations[source.id] = duration
            yield
        long_by_day: list[list[_Long]] = [[] for _ in self._week.days]
        for pattern, sources in sharing.items():
            self._add(pattern, sources, long_by_day)
            yield
        for runs in long_by_day:
            for run in sorted(runs, key=lambda run: run.start):
                self._add_long(run)
                yield

    def fits(self, week: Week) -> bool:
        """Whether it is about the same days as a later week, and can stand in for its load."""
        return week.midnights == self._week.midnights

    def hours(self, day: Day) -> list[Hour]:
        return self._by_day[day.number]

    @property
    def peak(self) -> timedelta:
        return max(hour.busy for hour in self._hours)

    def duration(self, source: Source) -> timedelta | None:
        return self._durations.get(source.id) if source.has_succeeded else None

    def collisions(self, entry: Entry) -> Iterator[Source]:
        """What else will be running at some time during this run, the latest first."""
        duration, source = self.duration(entry.source), entry.source
        if not duration or duration < COLLIDES_FROM or entry.withheld:
            return
        day = self._week.day_of(entry.at)
        if size_of(self._week.spans(source.pattern)[day.number]) > FOLD_ABOVE:
            return
        start = to_ticks(entry.at)
        first = bisect_right(self._reach, start)
        last = bisect_left(self._long, start + duration // TICK, key=lambda run: run.start)
        for index in reversed(range(first, last)):
            run = self._long[index]
            for length, other in run.sources:
                if run.start + length <= start:
                    break
                if other.id != source.id or run.start != start:
                    yield other

    def _add(self, pattern: Pattern, sources: list[Source], long_by_day: list[list[_Long]]) -> None:
        measured = [(took // TICK, each) for each in sources if (took := self.duration(each))]
        long = [pair for pair in measured if pair[0] >= COLLIDES_FROM // TICK]
        long.sort(key=lambda pair: -pair[0])
        total = sum(length for length, _ in measured)
        brief = total - sum(length for length, _ in long)
        for number, spans in enumerate(self._week.spans(pattern)):
            frequent = size_of(spans) > FOLD_ABOVE
            for span in spans:
                if span.withheld:
                    continue
                for hour, count in self._by_hour(span):
                    hour.runs += count * len(sources)
                    hour.busy += TICK * count * (total if frequent else brief)
                if long and not frequent:
                    long_by_day[number] += (_Long(span.base + at, long) for at in span.offsets)

    def _by_hour(self, span: Span) -> Iterator[tuple[Hour, int]]:
        done = 0
        while done < len(span.offsets):
            index = self._hour_at(span.base + span.offsets[done])
            through = span.before(self._bounds[index + 1])
            yield self._hours[index], through - done
            done = through

    def _add_long(self, run: _Long) -> None:
        reach = self._reach[-1] if self._reach else run.start
        first = self._hour_at(run.start)
        if len(run.sources) > 1 or reach > run.start:
            self._hours[first].collides = True
        self._long.append(run)
        self._reach.append(max(reach, run.start + run.sources[0][0]))
        for length, _ in run.sources:
            end = run.start + length
            for index in range(first, min(self._hour_at(end) + 1, len(self._hours))):
                low, high = self._bounds[index : index + 2]
                self._hours[index].busy += TICK * (min(high, end) - max(low, run.start))

    def _hour_at(self, ticks: int) -> int:
        return bisect_right(self._bounds, ticks) - 1
