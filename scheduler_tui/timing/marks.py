"""What a preview says of occurrences: how clock changes affect them, and how many there are."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone
from itertools import takewhile
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.timing.calendars import patterns_of
from scheduler_tui.timing.cron.expressions import days_in_month
from scheduler_tui.timing.days import ONE_DAY, add_months
from scheduler_tui.timing.intervals import Step, parse_step
from scheduler_tui.timing.occurrences import (
    count_between,
    last_between,
    next_occurrence,
    occurrences,
)
from scheduler_tui.timing.text.phrases import time_words
from scheduler_tui.timing.wall_clock import (
    ClockChange,
    change_between,
    changes_in,
    offset_at,
    readings,
    start_of_day,
    wall_time,
)
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import zone_cache

_JUST = timedelta(microseconds=1)
_HOUR = timedelta(hours=1)
# Long enough to reach the 29 February before.
_LOOK_BACK = timedelta(days=9 * 366)


@frozen
class Occurrence:
    at: datetime
    clock_change: Literal["gap", "repeat", "shift"] | None = None
    note: str = ""


def marked(when: When, after: datetime, display_zone: str) -> Iterator[Occurrence]:
    previous = _previous(when, after)
    for at in occurrences(when, after):
        yield _moved(when, at) or _shifted(when, previous, at, display_zone) or Occurrence(at)
        previous = at


def next_clock_change(when: When, after: datetime, display_zone: str) -> Occurrence | None:
    """The next occurrence that has a mark, within a year or two of the next run."""
    first = next(marked(when, after, display_zone), None)
    if first is None or first.clock_change:
        return first
    found = [next_moved(when, after)]
    for change in _changes(first.at.year, when.zone, display_zone):
        if change.at > first.at:
            crossing = next(marked(when, change.at - _JUST, display_zone), None)
            if crossing and crossing.clock_change:
                found.append(crossing)
                break
    return min(filter(None, found), key=lambda occurrence: occurrence.at, default=None)


# A preview asks twice: for its advice, and for the next clock change.
@zone_cache(1)
def next_moved(when: When, after: datetime) -> Occurrence | None:
    """The next occurrence at a fixed time that the clocks skip or repeat."""
    if not _has_fixed_times(when) or (first := next_occurrence(when, after)) is None:
        return None
    for change in _changes(first.year, when.zone):
        opens = change.at - max(change.before - change.after, timedelta())
        if change.at > after and _may_cover_a_time(change, when):
            near = occurrences(when, max(after, opens - _JUST))
            for at in takewhile(change.at.__ge__, near):
                if moved := _moved(when, at):
                    return moved
    return None


def runs_per_month(when: When, after: datetime) -> float:
    """The average over a year, or all the runs that are left if those are fewer."""
    first = next_occurrence(when, after)
    if first is None or when.kind == "once":
        return 0.0
    rate = _monthly_rate(replace(when, until=None), first)
    if when.until is not None and when.until - first < timedelta(days=366):
        rate = min(rate, count_between(when, after, when.until))
    return float(min(rate, when.count or rate))


def _monthly_rate(when: When, first: datetime) -> float:
    if when.every is not None and not (when.weekdays or when.holidays):
        return Step(months=1).average / parse_step(when.every).average
    month = add_months(wall_time(first, when.zone).date().replace(day=1), 1)
    # What does not run in every year is averaged over longer.
    for months in (12, 48, 1200):
        if count := _count_in_months(when, month, months):
            return count / months
    return 0.0


def _count_in_months(when: When, first: date, months: int) -> int:
    crons = patterns_of(when)
    if len(crons) == 1 and not (when.weekdays or when.holidays):
        # A preview asks at each key. Over a year, what clock changes add and take evens out.
        every = (divmod(first.year * 12 + first.month - 1 + n, 12) for n in range(months))
        days = sum(len(days_in_month(crons[0].dates, y, m + 1, None)) for y, m in every)
        return days * crons[0].times_a_day
    start, end = (start_of_day(add_months(first, n), when.zone) - _JUST for n in (0, months))
    return count_between(when, start, end)


# A preview asks twice: for its runs, and for the next clock change.
@zone_cache(4)
def _previous(when: When, after: datetime) -> datetime | None:
    earlier = last_between(when, after - _LOOK_BACK, after, 1)
    return earlier[0] if earlier else None


@zone_cache(16)
def _changes(since: int, *zones: str) -> list[ClockChange]:
    years = range(since, since + 3)
    changes = {change for zone in zones for year in years for change in changes_in(year, zone)}
    return sorted(changes, key=lambda change: change.at)


def _has_fixed_times(when: When) -> bool:
    if when.every is not None:
        return not parse_step(when.every).elapsed
    return any(cron.fixed for cron in patterns_of(when))


def _may_cover_a_time(change: ClockChange, when: When) -> bool:
    """Judged by the hour alone, which is far quicker than finding that day's occurrences."""
    low, high = sorted((change.before, change.after))
    first, length = (change.at + low).hour, (high - low) // _HOUR + 2
    hours = {(first + passed) % 24 for passed in range(length)}
    crons = patterns_of(when)
    return not crons or any(not hours.isdisjoint(cron.hour.values) for cron in crons)


def _fixed_times(when: When, day: date) -> list[time]:
    origin = when.start or when.anchor
    if when.every is not None and origin is not None:
        named = parse_step(when.every).time_of_day
        return [wall_time(origin, when.zone).time() if named is None else named]
    return sorted(
        clock
        for cron in patterns_of(when)
        if cron.fixed and day in days_in_month(cron.dates, day.year, day.month, when.holidays)
        for clock in cron.times()
    )


def _moved(when: When, at: datetime) -> Occurrence | None:
    steady = offset_at(at - _JUST, when.zone) == offset_at(at + ONE_DAY, when.zone)
    if steady or not _has_fixed_times(when):
        return None
    wall = wall_time(at, when.zone)
    shown = time_words(wall.time())
    if offset_at(at - _JUST, when.zone) < offset_at(at, when.zone):
        change = change_between(at - _JUST, at, when.zone)
        for day in sorted({(at + change.before).date(), wall.date()}):
            for clock in _fixed_times(when, day):
                if change.covers(datetime.combine(day, clock)):
                    note = f"clocks change: {time_words(clock)} does not exist, moved to {shown}"
                    return Occurrence(at, "gap", note)
    first, second = readings(wall, when.zone)
    if at == first < second and wall.time() in _fixed_times(when, wall.date()):
        return Occurrence(at, "repeat", f"clocks change: {shown} occurs twice, runs the first time")
    return None


def _shifted(
    when: When, previous: datetime | None, at: datetime, display_zone: str
) -> Occurrence | None:
    if previous is None:
        return None
    for zone in (when.zone, display_zone):
        if (old := offset_at(previous, zone)) != (new := offset_at(at, zone)):
            note = f"clocks change: {zone} is now {timezone(new)}, was {timezone(old)}"
            return Occurrence(at, "shift", note)
    return None
