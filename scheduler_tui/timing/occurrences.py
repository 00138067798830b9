"""A schedule's planned times. Bounds and filters apply; its count and its jitter do not."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.stretches import MINUTE_TICKS, from_ticks, stretches, to_ticks
from scheduler_tui.timing.text.words import moment_words
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import zone_cache

# A day is one stretch however many runs it has, so looking back less far would save nothing.
_A_DAY = 1440 * MINUTE_TICKS


def occurrences(when: When, after: datetime) -> Iterator[datetime]:
    """Strictly after `after`, in order."""
    for base, offsets in stretches(when, to_ticks(after)):
        for offset in offsets:
            yield from_ticks(base + offset)


# Saving a schedule asks twice: to check it, and to set its next run.
@zone_cache(8)
def next_occurrence(when: When, after: datetime) -> datetime | None:
    for base, offsets in stretches(when, to_ticks(after)):
        return from_ticks(base + offsets[0])
    return None


def count_between(when: When, after: datetime, through: datetime) -> int:
    """How many lie in (after, through]. The work grows with the days, not the occurrences."""
    return sum(len(offsets) for _, offsets in stretches(when, to_ticks(after), to_ticks(through)))


def last_between(when: When, after: datetime, through: datetime, limit: int) -> list[datetime]:
    """The newest `limit` in (after, through], oldest first."""
    floor, high, width = to_ticks(after), to_ticks(through), _A_DAY
    newest: list[int] = []
    while high > floor and len(newest) < limit:
        low = max(floor, high - width)
        for base, offsets in reversed(list(stretches(when, low, high))):
            if len(newest) < limit:
                newest += (base + offset for offset in reversed(offsets[len(newest) - limit :]))
        high, width = low, width * 2
    return [from_ticks(ticks) for ticks in reversed(newest)]


def jitter_delay(when: When, seed: str) -> timedelta:
    """Whole seconds up to the jitter, the same for a seed on every host and in every version."""
    if not when.jitter:
        return timedelta()
    from hashlib import sha256

    number = int.from_bytes(sha256(seed.encode()).digest()[:8])
    return timedelta(seconds=number % (int(when.jitter.total_seconds()) + 1))


def check_when(when: When, now: datetime) -> None:
    """Refuses settings that contradict each other, and a repeat with no run left after `now`."""
    if when.kind == "trigger":
        return
    if when.kind == "once":
        for field in ("start", "until", "count", "weekdays", "holidays", "jitter"):
            if getattr(when, field) is not None and getattr(when, field) is not False:
                raise BadInput("applies only to repeats. Leave it out.", field=field)
        return
    if when.count is not None and when.count < 1:
        raise BadInput(f"{when.count} allows no run. Use 1 or more.", field="count")
    if when.until is not None:
        end = moment_words(when.until, when.zone)
        if when.start is not None and when.until <= when.start:
            start = moment_words(when.start, when.zone)
            raise BadInput(f"{end} is not after the start, {start}. End later.", field="until")
        if when.until <= now:
            raise BadInput(f"{end} has passed. Give a time in the future.", field="until")
    if when.at_boot or not when.repeats:
        return
    if next_occurrence(when, now) is None:
        raise _never_fires(when, now)


def _never_fires(when: When, now: datetime) -> BadInput:
    endless = replace(when, until=None)
    if first := next_occurrence(endless, now):
        cause = f"it ends before its next run, {moment_words(first, when.zone)}. End later"
        field = "until"
    elif next_occurrence(replace(endless, holidays=None), now):
        cause = f"every run left falls on a holiday in {when.holidays}. Pick another day"
        field = "holidays"
    elif when.weekdays:
        cause, field = "every run falls on a weekend. Pick another day", "weekdays"
    else:
        cause, field = "no date is left that matches. Pick another day", when.kind
    return BadInput(f"the schedule would never fire: {cause}.", field=field)
