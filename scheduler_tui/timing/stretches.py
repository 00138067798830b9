"""A repeat's occurrences as sorted runs of numbers, which can be counted without listing them.

Instants here are ticks: whole microseconds since 1970.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from scheduler_tui.timing.calendars import patterns_of
from scheduler_tui.timing.cron.expressions import Cron, days_in_month
from scheduler_tui.timing.cron.fields import Field
from scheduler_tui.timing.days import LAST_YEAR, LONGEST_WAIT_YEARS, ONE_DAY, is_holiday
from scheduler_tui.timing.intervals import Step, parse_step
from scheduler_tui.timing.wall_clock import change_between, start_of_day
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import zone_cache, zone_rules

# A base, and the increasing offsets from it at which the schedule fires.
Stretch = tuple[int, Sequence[int]]
# A stretch with the local date on which it lies.
_Day = tuple[date, int, Sequence[int]]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_DAY = _EPOCH.toordinal()
_TICK = timedelta(microseconds=1)
MINUTE_TICKS = 60_000_000
_DAY_TICKS = 1440 * MINUTE_TICKS
_LONGEST_WAIT = LONGEST_WAIT_YEARS * 366 * _DAY_TICKS
_MIDNIGHT, _LAST_MOMENT = time(), time.max.replace(fold=1)


def to_ticks(instant: datetime) -> int:
    return (instant - _EPOCH) // _TICK


def from_ticks(ticks: int) -> datetime:
    return _EPOCH + _TICK * ticks


END = to_ticks(datetime(LAST_YEAR, 1, 1, tzinfo=UTC))
_BEGINNING = to_ticks(datetime(2, 1, 1, tzinfo=UTC))


def stretches(when: When, after: int, through: int = END) -> Iterator[Stretch]:
    """The occurrences in (after, through], in order and in stretches that are never empty."""
    after = max(after, _BEGINNING if when.start is None else to_ticks(when.start) - 1)
    through = min(through, END if when.until is None else to_ticks(when.until) - 1, END)
    if after >= through or when.kind == "trigger":
        return
    if when.extra_run and after < (extra := to_ticks(when.extra_run)) <= through:
        others = replace(when, extra_run=None)
        yield from stretches(others, after, extra - 1)
        yield extra, (0,)
        yield from stretches(others, extra, through)
        return
    if when.kind == "once":
        if when.at is not None and after < to_ticks(when.at) <= through:
            yield to_ticks(when.at), (0,)
        return
    filtered = when.weekdays or when.holidays is not None
    dropped_since = None
    for day, base, offsets in (_step_days if when.kind == "every" else _cron_days)(when, after):
        first, last = base + offsets[0], base + offsets[-1]
        if first > through:
            return
        if filtered and ((when.weekdays and day.weekday() > 4) or is_holiday(day, when.holidays)):
            dropped_since = first if dropped_since is None else dropped_since
            if first - dropped_since > _LONGEST_WAIT:
                return
            continue
        dropped_since = None
        if first <= after or last > through:
            low, high = _count_to(offsets, after - base), _count_to(offsets, through - base)
            offsets = offsets[low:high]
        if offsets:
            yield base, offsets
            # A time moved out of a gap can land on the next day's first occurrence.
            after = last


def _count_to(offsets: Sequence[int], limit: int) -> int:
    if isinstance(offsets, range):
        return len(range(offsets.start, min(offsets.stop, limit + 1), offsets.step))
    return bisect_right(offsets, limit)


def _cron_days(when: When, after: int) -> Iterator[_Day]:
    zone = zone_rules(when.zone)
    for day, crons in _matching_days(when, from_ticks(after).astimezone(zone).date()):
        offset = zone.utcoffset(datetime.combine(day, _MIDNIGHT)) or timedelta()
        if offset == zone.utcoffset(datetime.combine(day, _LAST_MOMENT)):
            yield day, _midnight(day) - offset // _TICK, _times_of_day(crons)
        elif instants := _across_clock_change(crons, day, when.zone):
            yield day, 0, instants


def _matching_days(when: When, first: date) -> Iterator[tuple[date, tuple[Cron, ...]]]:
    crons = patterns_of(when)
    year, month, matched = first.year, first.month, first.year
    named = max((max(cron.dates.years) for cron in crons if cron.dates.years), default=0)
    while crons and year <= LAST_YEAR and year <= max(named, matched + LONGEST_WAIT_YEARS):
        if len(crons) == 1:
            days = days_in_month(crons[0].dates, year, month, when.holidays)
            for day in days[bisect_left(days, first) :]:
                matched = year
                yield day, crons
        else:
            for day, matching in _shared_month(crons, year, month, when.holidays):
                matched = year
                if day >= first:
                    yield day, matching
        year, month = year + month // 12, month % 12 + 1


@lru_cache(maxsize=128)
def _shared_month(
    crons: tuple[Cron, ...], year: int, month: int, holidays: str | None
) -> list[tuple[date, tuple[Cron, ...]]]:
    matching: dict[date, list[Cron]] = {}
    for cron in crons:
        for day in days_in_month(cron.dates, year, month, holidays):
            matching.setdefault(day, []).append(cron)
    return [(day, tuple(matching[day])) for day in sorted(matching)]


def _times_of_day(crons: tuple[Cron, ...]) -> Sequence[int]:
    first = crons[0]
    return _shared_times(crons) if crons[1:] else _times(first.hour, first.minute, first.seconds)


@lru_cache(maxsize=2048)
def _times(hour: Field, minute: Field, seconds: tuple[int, ...]) -> Sequence[int]:
    minutes = sorted((60 * h + m) * MINUTE_TICKS for h in hour.values for m in minute.values)
    times = [start + second for start in minutes for second in seconds]
    # Most are evenly spaced, and a range takes no memory and no time to slice.
    even = range(times[0], times[-1] + 1, times[1] - times[0] if times[1:] else 1)
    return even if len(even) == len(times) > 24 and list(even) == times else tuple(times)


@lru_cache(maxsize=256)
def _shared_times(crons: tuple[Cron, ...]) -> Sequence[int]:
    return tuple(sorted({ticks for cron in crons for ticks in _times_of_day((cron,))}))


@zone_cache(32)
def _across_clock_change(crons: tuple[Cron, ...], day: date, zone: str) -> Sequence[int]:
    noon = datetime.combine(day, time(12), UTC)
    change = change_between(noon - 2 * ONE_DAY, noon + 2 * ONE_DAY, zone)
    at = to_ticks(change.at)
    old, new = (_midnight(day) - offset // _TICK for offset in (change.before, change.after))
    instants: set[int] = set()
    for cron in crons:
        times = _times_of_day((cron,))
        passed = bisect_left(times, at - old)
        instants.update(old + ticks for ticks in times[:passed])
        if cron.fixed:
            instants.update(max(new + ticks, at) for ticks in times[passed:])
        else:
            instants.update(new + ticks for ticks in times[bisect_left(times, at - new) :])
    return tuple(sorted(instants))


def _midnight(day: date) -> int:
    return (day.toordinal() - _EPOCH_DAY) * _DAY_TICKS


def _step_days(when: When, after: int) -> Iterator[_Day]:
    origin = when.start or when.anchor
    if origin is None or when.every is None:
        raise ValueError("a schedule of kind 'every' needs a step, and a start or an anchor")
    step, first = parse_step(when.every), 0 if when.start else 1
    if step.on_calendar:
        return _calendar_days(step, origin, first, when.zone, after)
    size = step.elapsed // _TICK
    first = max(first, (after - to_ticks(origin)) // size + 1)
    grid = range(to_ticks(origin) + first * size, END, size)
    if when.weekdays or when.holidays is not None:
        return _split_by_day(grid, when.zone)
    # With no filter to ask for the date, the whole grid is one stretch.
    return iter([(date.min, 0, grid)] if grid else [])


def _split_by_day(grid: range, zone: str) -> Iterator[_Day]:
    while grid:
        day = from_ticks(grid[0]).astimezone(zone_rules(zone)).date()
        count = max(1, _count_to(grid, to_ticks(start_of_day(day + ONE_DAY, zone)) - 1))
        yield day, 0, grid[:count]
        grid = grid[count:]


def _calendar_days(
    step: Step, origin: datetime, first: int, zone: str, after: int
) -> Iterator[_Day]:
    # Months and weekends make steps uneven, but never by so much that the estimate overshoots.
    count = max(first, (from_ticks(after) - origin) // step.average - 2)
    while (at := step.after(origin, zone, count)).year < LAST_YEAR:
        yield at.astimezone(zone_rules(zone)).date(), to_ticks(at), (0,)
        count += 1
