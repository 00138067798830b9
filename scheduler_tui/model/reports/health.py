"""What a schedule's latest runs show of its health. Times are in seconds, as there are many."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol

from scheduler_tui.model.names import ref_of
from scheduler_tui.model.run import FAILURES, Reason, RunState
from scheduler_tui.model.task import Attempt
from scheduler_tui.timing.durations import brief_duration, format_duration

# The gravest first.
Problem = Literal["never_succeeded", "near_timeout", "overlapping", "flaky", "slowing"]

RUNS_LOOKED_AT = 30
# No job is called slow before it has run this long.
SLOW_MARGIN = timedelta(minutes=1)
# So many successes make a usual time.
_ENOUGH = 5


class Result(NamedTuple):
    """Of a run that has ended."""

    run: int
    state: RunState
    reason: Reason
    attempts: int
    # None unless the schedule's own times brought it.
    planned: float | None
    started: float | None
    finished: float

    @property
    def took(self) -> float:
        return self.finished - (self.finished if self.started is None else self.started)


class TrackRecord(NamedTuple):
    schedule_id: int
    name: str
    is_flow: bool
    timeout: timedelta | None
    has_succeeded: bool
    failure_streak: int
    # Oldest first.
    results: list[Result]
    qualifier: str | None = None


class Finding(NamedTuple):
    schedule_id: int
    name: str
    problem: Problem
    evidence: str
    # The runs that show it, oldest first.
    runs: list[int]
    ref: str


class TrackRecords(Protocol):
    def of_repeats(self, schedule_id: int | None = None) -> Iterator[TrackRecord]:
        """Of the repeats that are on and have run, or of that one schedule."""

    def step_times(self, attempts: Collection[Attempt]) -> dict[int, list[float]]:
        """By each attempt's id, how long its step took in its schedule's latest successes."""


def findings_of(record: TrackRecord) -> Iterator[Finding]:
    # A run with retries spent some of its time waiting for them.
    timed = [each for each in record.results if each.state == "succeeded" and each.attempts <= 1]
    found: dict[Problem, tuple[str, Sequence[Result]] | None] = {
        "never_succeeded": _never_succeeded(record),
        "near_timeout": _near_timeout(record, timed[-_ENOUGH:]),
        "overlapping": _overlapping(record),
        "flaky": _flaky(record),
        "slowing": _slowing(timed),
    }
    for problem, shown in found.items():
        if shown:
            runs = [each.run for each in shown[1]]
            ref = ref_of(record.qualifier, record.name)
            yield Finding(record.schedule_id, record.name, problem, shown[0], runs, ref)


def slow_after(times: Sequence[float]) -> timedelta | None:
    """When a job that has taken these times is well beyond its usual one."""
    if len(times) < _ENOUGH:
        return None
    usual = timedelta(seconds=median(times))
    return max(2 * usual, usual + SLOW_MARGIN, 1.25 * timedelta(seconds=max(times)))


def median(times: Iterable[float]) -> float:
    """Importing `statistics` would make every command and the daemon larger."""
    ordered = sorted(times)
    return ordered[len(ordered) // 2]


def _never_succeeded(record: TrackRecord) -> tuple[str, list[Result]] | None:
    if record.has_succeeded or not (count := record.failure_streak):
        return None
    words = "its only run failed" if count == 1 else f"all {count:,} of its runs failed"
    return words, [each for each in record.results if each.state in FAILURES]


def _near_timeout(record: TrackRecord, latest: list[Result]) -> tuple[str, list[Result]] | None:
    # A flow's timeout is for each step, and its runs' times include their waits.
    if record.is_flow or not record.timeout:
        return None
    limit = record.timeout.total_seconds()
    if not (near := [each for each in latest if each.took >= 0.8 * limit]):
        return None
    longest, timeout = max(each.took for each in near), format_duration(record.timeout)
    return f"took {_span(longest)}, {longest / limit:.0%} of its timeout of {timeout}", near


def _overlapping(record: TrackRecord) -> tuple[str, list[Result]] | None:
    met, due = [], 0
    earlier: Result | None = None
    for each in record.results:
        if each.planned is None:
            continue
        due += 1
        was_going = earlier and (earlier.started or 0) < each.planned < earlier.finished
        # A flow that sleeps at a wait is in nobody's way.
        if each.reason == "overlap" or (was_going and not record.is_flow):
            met.append(each)
        earlier = earlier if each.started is None else each
    if len(met) < 3:
        return None
    skipped = sum(each.state == "skipped" for each in met)
    words = f"busy at {len(met)} of {due} due times"
    return words + (f"; {skipped} skipped" if skipped else ""), met


def _flaky(record: TrackRecord) -> tuple[str, list[Result]] | None:
    """One outage, however long, is not flakiness: it takes three separate ones."""
    ran = [each for each in record.results if each.state == "succeeded" or each.state in FAILURES]
    spells = sum(one.state != "succeeded" == then.state for one, then in pairwise(ran))
    retried = [each for each in ran if each.state == "succeeded" and each.attempts > 1]
    if spells + len(retried) < 3:
        return None
    failed = [each for each in ran if each.state != "succeeded"]
    parts = (
        failed and f"{len(failed)} of {len(ran)} runs failed, on and off",
        retried and f"{len(retried)} of {len(ran)} runs needed a retry",
    )
    return "; ".join(part for part in parts if part), sorted(failed + retried)


def _slowing(timed: list[Result]) -> tuple[str, list[Result]] | None:
    if len(timed) < 2 * _ENOUGH:
        return None
    latest, earlier = timed[-_ENOUGH:], timed[: len(timed) // 2]
    now, before = (median(each.took for each in runs) for runs in (latest, earlier))
    # A time that it often took before is no trend.
    is_new = now > sorted(each.took for each in earlier)[-2]
    if now < max(1.5 * before, before + 10) or not is_new:
        return None
    return f"now takes {_span(now)}, up from {_span(before)}", latest


def _span(seconds: float) -> str:
    return brief_duration(timedelta(seconds=seconds))
