"""Which of a repeat's due occurrences run, and which are missed. The work is bounded."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.occurrences import count_between, last_between, next_occurrence
from scheduler_tui.timing.when import When

INSTANT = timedelta(microseconds=1)

# Planned times after the first and up to the second, which is included.
Span = tuple[datetime, datetime]


@frozen
class Stretch:
    first: datetime
    last: datetime
    count: int


@frozen
class Backlog:
    to_run: list[datetime]
    missed: list[Stretch]
    # Late runs wait for each other, where one on time would obey the overlap policy.
    catching_up: bool = False


def backlog_of(
    schedule: Schedule, pauses: Sequence[Pause], now: datetime, *, run: bool = True
) -> Backlog:
    """All that is due by `now`, less what a pause covered. Without `run`, all of it is missed."""
    when, policy, delay = schedule.when, schedule.spec.policy, schedule.delay
    horizon = now - delay
    first = schedule.next_at
    if first is None or first > horizon:
        return Backlog([], [])
    # Steps from a run's end do not pile up: the one after the first has not begun.
    due = (first - INSTANT, first if when.from_end else horizon)
    spans = list(_outside(due, pauses, delay))
    if not run:
        return Backlog([], _stretches(when, spans, horizon))

    on_time_from = horizon - limits.MISSED_AFTER
    late = first < on_time_from and bool(_stretches(when, spans, on_time_from - INSTANT))
    # Of several that are due together, overlap `skip` would let the oldest run and drop the rest.
    only_newest = policy.missed != "all" and (late or policy.overlap == "skip")
    to_run = _newest(when, spans, 1 if only_newest else limits.CATCH_UP_RUNS)
    if policy.missed == "skip":
        to_run = [planned for planned in to_run if planned >= on_time_from]
    if policy.max_late:
        to_run = [planned for planned in to_run if horizon - planned <= policy.max_late]
    missed = []
    if not to_run or to_run[0] > first:
        missed = _stretches(when, spans, to_run[0] - INSTANT if to_run else horizon)

    owed = _newest(when, [_within(due, pause, delay) for pause in pauses if pause.catch_up], 1)
    if owed and not (to_run and to_run[-1] > owed[0]):
        to_run += owed
    # Occurrences that are due together were not reached in time, however short the outage.
    behind = late or len(to_run) > 1
    return Backlog(to_run, missed, catching_up=behind and policy.missed == "all")


def _outside(span: Span, pauses: Sequence[Pause], delay: timedelta) -> Iterator[Span]:
    after, through = span
    for begins, ends in sorted(_within(span, pause, delay) for pause in pauses):
        if begins < ends:
            if after < begins:
                yield after, begins
            after = max(after, ends)
    if after < through:
        yield after, through


def _within(span: Span, pause: Pause, delay: timedelta) -> Span:
    # A pause is about when runs would start, which is after their jitter.
    shift = delay + INSTANT
    return max(span[0], pause.starts_at - shift), min(span[1], pause.ends_at - shift)


def _newest(when: When, spans: list[Span], limit: int) -> list[datetime]:
    found: list[datetime] = []
    for after, through in sorted(spans, key=lambda span: span[1], reverse=True):
        if after < through and len(found) < limit:
            found = last_between(when, after, through, limit - len(found)) + found
    return found


def _stretches(when: When, spans: list[Span], latest: datetime) -> list[Stretch]:
    stretches = []
    for after, end in spans:
        through = min(end, latest)
        first = next_occurrence(when, after)
        if first is not None and first <= through:
            (last,) = last_between(when, after, through, 1)
            stretches.append(Stretch(first, last, count_between(when, after, through)))
    return stretches
