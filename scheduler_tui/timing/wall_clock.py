"""Wall-clock times, and the clock changes that skip or repeat them."""

import re
from bisect import bisect_left
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

from scheduler_tui.frozen import frozen
from scheduler_tui.timing.zone_data import zone_cache, zone_rules

MORNING, AFTERNOON = time(9), time(14)
_NAMED_TIMES = {"morning": MORNING, "noon": time(12), "afternoon": AFTERNOON, "midnight": time(0)}
_TWELVE_HOUR = r"\d\d?(?:[:.]\d\d){0,2} ?[ap]\.?m\b\.?"
TIME_OF_DAY = "|".join([*_NAMED_TIMES, _TWELVE_HOUR, r"\d\d?:\d\d(?::\d\d)?"])


@frozen
class ClockChange:
    at: datetime
    before: timedelta
    after: timedelta

    @property
    def skips(self) -> bool:
        return self.after > self.before

    def covers(self, wall: datetime) -> bool:
        """Whether this change skips or repeats a naive wall time."""
        low, high = sorted((self.before, self.after))
        return low <= wall.replace(tzinfo=UTC) - self.at < high


def read_time_of_day(text: str) -> time | None:
    """`09:00`, `9:00:30`, `9am`, `5.30 pm`, `noon` or `midnight`."""
    text = text.strip().lower()
    if not re.fullmatch(TIME_OF_DAY, text, re.ASCII):
        return None
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    hour, minute, second, *_ = *map(int, re.findall(r"\d+", text)), 0, 0
    if "m" in text:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if "p" in text else 0)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def wall_time(instant: datetime, zone: str) -> datetime:
    return instant.astimezone(zone_rules(zone)).replace(tzinfo=None)


def offset_at(instant: datetime, zone: str) -> timedelta:
    return instant.astimezone(zone_rules(zone)).utcoffset() or timedelta()


def readings(wall: datetime, zone: str) -> tuple[datetime, datetime]:
    """A wall time by the offsets before and after a change; the same if none touches it."""
    local = wall.replace(tzinfo=zone_rules(zone), fold=0)
    return local.astimezone(UTC), local.replace(fold=1).astimezone(UTC)


def fixed_instant(wall: datetime, zone: str) -> datetime:
    """The rule for a fixed time: if skipped, the end of the gap; if repeated, the first."""
    old, new = readings(wall, zone)
    return old if old <= new else change_between(new, old, zone).at


def start_of_day(day: date, zone: str) -> datetime:
    return fixed_instant(datetime.combine(day, time()), zone)


@zone_cache(256)
def change_between(early: datetime, late: datetime, zone: str) -> ClockChange:
    """The one change that lies between two instants with different offsets."""
    early = early.replace(microsecond=0)
    after = offset_at(late, zone)
    seconds = bisect_left(
        range(int((late - early).total_seconds()) + 1),
        True,
        key=lambda second: offset_at(early + timedelta(seconds=second), zone) == after,
    )
    return ClockChange(early + timedelta(seconds=seconds), offset_at(early, zone), after)


@zone_cache(256)
def changes_in(year: int, zone: str) -> tuple[ClockChange, ...]:
    first = datetime(year, 1, 1, tzinfo=UTC)
    probes = [first + timedelta(days=days) for days in range(0, 365, 5)]
    probes.append(first.replace(year=year + 1))
    return tuple(
        change_between(early, late, zone)
        for early, late in pairwise(probes)
        if offset_at(early, zone) != offset_at(late, zone)
    )
