"""Lays a schedule's coming runs over days, in spans that are counted without being walked.

Instants here are ticks, as in `timing.stretches`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.model.pause import Pause, pause_at, pauses_of
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.status import halting_status
from scheduler_tui.timing.stretches import from_ticks, stretches, to_ticks
from scheduler_tui.timing.wall_clock import start_of_day, wall_time
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import zone_cache

TICK = timedelta(microseconds=1)
SECOND_TICKS = timedelta(seconds=1) // TICK


@dataclass(frozen=True, slots=True)
class Pattern:
    """All that decides when something runs. Schedules that share one are laid out once."""

    when: When
    delay: timedelta = timedelta()
    pauses: tuple[Pause, ...] = ()
    skips: tuple[tuple[str, str], ...] = ()
    runs_left: int | None = None
    unarmed: str | None = None


class Span(NamedTuple):
    """Starts, with their jitter, that lie in one day and all run, or all do not."""

    base: int
    offsets: Sequence[int]
    withheld: str | None

    def before(self, ticks: int) -> int:
        return bisect_left(self.offsets, ticks - self.base)


def pattern_of(schedule: Schedule, pauses: Sequence[Pause]) -> Pattern:
    return Pattern(
        schedule.when,
        schedule.delay,
        tuple(pauses_of(pauses, schedule.id, schedule.environment)),
        tuple(schedule.skips.items()),
        schedule.runs_left,
        halting_status(schedule),
    )


def day_edges(after: datetime, through: datetime, zone: str) -> tuple[int, ...]:
    """Cuts that time at each midnight. A day runs from one edge until before the next."""
    first, last = (wall_time(at, zone).date() for at in (after, through))
    dates = (first + timedelta(days=n + 1) for n in range((last - first).days))
    midnights = (to_ticks(start_of_day(each, zone)) for each in dates)
    return (to_ticks(after) + 1, *midnights, to_ticks(through) + 1)


@zone_cache(2048)
def lay_out(pattern: Pattern, edges: tuple[int, ...]) -> list[list[Span]]:
    """The spans of each day."""
    days: list[list[Span]] = [[] for _ in edges[1:]]
    for day, span in spans_by_day(pattern, edges):
        days[day].append(span)
    return days


def spans_by_day(pattern: Pattern, edges: tuple[int, ...]) -> Iterator[tuple[int, Span]]:
    """In order, each with the number of its day."""
    left = pattern.runs_left
    for base, offsets, passed_over in _cut(pattern, edges):
        if left is not None and left <= 0:
            break
        if left is not None and not passed_over:
            offsets = offsets[:left]
            left -= len(offsets)
        day = bisect_right(edges, base + offsets[0]) - 1
        yield day, Span(base, offsets, pattern.unarmed or passed_over)


def _cut(pattern: Pattern, edges: tuple[int, ...]) -> Iterator[Span]:
    delay = pattern.delay // TICK
    skips = {to_ticks(datetime.fromisoformat(at)) + delay: by for at, by in pattern.skips}
    own = [*skips, *(at + 1 for at in skips)]
    own += (to_ticks(at) for pause in pattern.pauses for at in (pause.starts_at, pause.ends_at))
    cuts = sorted([*edges, *own]) if own else edges
    for planned, offsets in stretches(pattern.when, edges[0] - delay - 1, edges[-1] - delay - 1):
        base = planned + delay
        while offsets:
            first = base + offsets[0]
            size = bisect_left(offsets, cuts[bisect_right(cuts, first)] - base)
            pause = pause_at(pattern.pauses, from_ticks(first)) if pattern.pauses else None
            paused = pause.words if pause else None
            reason = f"skipped by {skips[first]}" if first in skips else paused
            yield Span(base, offsets[:size], reason)
            offsets = offsets[size:]


def size_of(spans: Sequence[Span]) -> int:
    return sum(len(span.offsets) for span in spans)


def runs_in(spans: Sequence[Span]) -> int:
    return sum(len(span.offsets) for span in spans if not span.withheld)


def start_at(spans: Sequence[Span], position: int) -> tuple[int, str | None]:
    """The start with this position among the spans, and what withholds it."""
    for span in spans:
        if position < len(span.offsets):
            return span.base + span.offsets[position], span.withheld
        position -= len(span.offsets)
    raise IndexError(position)


def position_of(spans: Sequence[Span], ticks: int) -> int:
    """How many starts lie before this instant."""
    return sum(span.before(ticks) for span in spans)
