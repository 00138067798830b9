"""A stored schedule: its settings and the facts about it."""

from dataclasses import field, replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.names import FullName, ref_of
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.occurrences import jitter_delay, next_occurrence
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When

ScheduleKind = Literal["repeat", "once", "reminder"]
SortKey = Literal["name", "next", "last", "failures", "duration"]
_JUST = timedelta(microseconds=1)


@frozen(kw_only=True)
class Schedule:
    id: int = 0
    uuid: str
    kind: ScheduleKind
    spec: Spec
    # Copied from the spec by `listed_as`, so that the store can sort and search by them.
    name: str
    environment: str
    flow: str
    pool: str | None
    search: str
    at_boot: bool
    # Its environment, if another has this name too. The store works that out at each read.
    qualifier: str | None = None

    owner: str
    created_at: datetime
    # Rises with each change by a person. A save that started from an older one is refused.
    revision: int = 1
    # The file, flow or crontab line that declares it, as "apply:…", "flow:…" or "crontab:…".
    source: str | None = None
    # For a reminder: the id of the run that booked it.
    booked_by: int | None = None

    off: bool = False
    # Why it cannot run until somebody mends it.
    held: str | None = None
    finished_at: datetime | None = None
    deleted_at: datetime | None = None
    # Who skipped each coming occurrence, by its planned time.
    skips: dict[str, str] = field(default_factory=dict)

    # The planned time of the next occurrence.
    next_at: datetime | None = None
    # When a loop should act on it: `next_at` plus the jitter, or the end of a pause.
    due_at: datetime | None = None
    # Whether `due_at` is the end of a pause.
    parked: bool = False
    # The latest occurrence that has fired, or been skipped or missed. Nothing up to it fires
    # again, even after its run is pruned or the clock is set back.
    fired_through: datetime | None = None
    # How often correcting a wrong clock has cleared `fired_through`. It is part of an
    # occurrence's key, since the same planned times can then come again.
    rewinds: int = 0
    # With `expect`: when the lack of a success becomes an event.
    overdue_at: datetime | None = None

    # With `from_end`: its latest timed run.
    stepping_run: int | None = None
    # What its steps count from in place of the anchor: a run's end, or where a timer left off.
    counted_from: datetime | None = None
    # One occurrence besides its rule's: for the latest boot, or one that a timer still owed.
    extra_run: datetime | None = None

    # Since when it has had successes or files to run for. It is due whenever its turn is free.
    triggered_at: datetime | None = None
    # With `after_success`: the run of each that has succeeded since it last fired, by name.
    heard: dict[str, int] | None = None
    # With `on_file`: the id of the last arrival that has had its run.
    last_arrival: int | None = None

    executed: int = 0
    failure_streak: int = 0
    start_failures: int = 0
    # The rules with `after_failures` that have already alerted about this streak of failures.
    alerted: tuple[int, ...] = ()
    last_success_at: datetime | None = None
    state: Data = field(default_factory=dict)

    @property
    def ref(self) -> str:
        """What people see and type: its name, with its environment where that is needed."""
        return ref_of(self.qualifier, self.name)

    @property
    def full_name(self) -> FullName:
        return FullName(self.environment, self.name)

    @property
    def when(self) -> When:
        """Its times, as the last run's end and the latest boot have made them."""
        when, end = self.spec.when, self.counted_from
        if end and when.every and end >= (when.start or end):
            when = replace(when, start=None, anchor=end)
        if self.extra_run:
            when = replace(when, extra_run=self.extra_run)
        return when

    @property
    def delay(self) -> timedelta:
        return delay_of(self.spec)

    @property
    def stopped(self) -> bool:
        return self.start_failures >= limits.START_FAILURES

    @property
    def is_live(self) -> bool:
        """Only a live schedule holds its name."""
        return not (self.deleted_at or self.finished_at)

    @property
    def armed(self) -> bool:
        return self.is_live and not (self.off or self.held or self.stopped)

    @property
    def has_had_its_one_run(self) -> bool:
        return self.kind != "repeat" and self.finished_at is not None

    @property
    def runs_left(self) -> int | None:
        count = self.spec.when.count
        return None if count is None else max(0, count - self.executed)


@frozen(kw_only=True)
class ScheduleFilter:
    """Listings are ordered by flow, then name, unless another order is asked for."""

    kinds: tuple[ScheduleKind, ...] = ()
    search: str | None = None
    environment: str | None = None
    flows: tuple[str, ...] | None = None
    # It has all of these. One that ends in `*` stands for any that starts so.
    tags: tuple[str, ...] = ()
    source: str | None = None
    owner: str | None = None
    booked_by: int | None = None
    # None selects both those that are and those that are not.
    deleted: bool | None = False
    finished: bool | None = None
    # Only those whose next run a skip or a pause has put off.
    diverted: bool = False
    newest_first: bool = False
    soonest_first: bool = False


class Vitals(NamedTuple):
    """A schedule's facts for metrics, read without its settings. Times are in seconds."""

    id: int
    kind: ScheduleKind
    name: str
    environment: str
    # Schedules with the same key have the same status, so only one of them need be read.
    status_key: str
    failure_streak: int
    # Whether a skip or a pause makes its next run later than `due`.
    diverted: bool
    due: float | None
    last_success: float | None
    last_duration: float | None


def delay_of(spec: Spec) -> timedelta:
    """Its jitter. The name is the seed, so a preview shows the true times before saving."""
    return jitter_delay(spec.when, spec.name)


def awaited(schedule: Schedule) -> list[str]:
    """The schedules that have yet to succeed before it fires."""
    return [name for name in schedule.spec.when.after_success if name not in (schedule.heard or ())]


def heard_all(schedule: Schedule) -> bool:
    return bool(schedule.heard) and not awaited(schedule)


def why_over(spec: Spec, now: datetime) -> str | None:
    if spec.data_expires and spec.data_expires <= now:
        return "its data has expired"
    awaits_boot = spec.when.at_boot and not (spec.when.until and spec.when.until <= now)
    if not (awaits_boot or spec.when.kind == "trigger" or next_occurrence(spec.when, now)):
        return "it has no time left to run at"
    return None


def tag_mark(tag: str) -> str:
    """A tag as it stands in `search`, between two codes that nobody types."""
    return f"\x02{tag}\x03".removesuffix("*\x03")


def listed_as(spec: Spec) -> dict[str, Any]:
    """The fields of a schedule that follow from its spec."""
    texts = (spec.name, spec.description, spec.command, spec.flow, *map(tag_mark, spec.tags))
    return {
        "spec": spec,
        "name": spec.name,
        "environment": spec.env,
        "flow": spec.flow or "",
        "pool": spec.policy.pool,
        "search": "\n".join(filter(None, texts)).casefold(),
        "at_boot": spec.when.at_boot,
    }


def timing_after(schedule: Schedule, after: datetime, now: datetime) -> dict[str, Any]:
    """The field values for its first occurrence after `after`. With none left, it finishes."""
    when = schedule.when
    unarmed: dict[str, Any] = {"next_at": None, "due_at": None, "parked": False}
    if not schedule.armed:
        return unarmed
    if when.kind == "trigger":
        return unarmed | {"due_at": now if schedule.triggered_at else None}
    if when.kind == "once":
        next_at = None if schedule.fired_through else when.at
    elif schedule.runs_left == 0:
        return unarmed | {"finished_at": now}
    else:
        next_at = next_occurrence(when, max(after, schedule.fired_through or after))
    if next_at:
        return {"next_at": next_at, "due_at": next_at + schedule.delay, "parked": False}
    awaits_boot = when.at_boot and (when.until is None or now < when.until)
    return unarmed if awaits_boot else unarmed | {"finished_at": now}


def timing_after_boot(schedule: Schedule, planned: datetime, now: datetime) -> dict[str, Any]:
    """With the run for a new boot, in place of any for the one before. What is due stays due."""
    planned = max(planned, now)
    after = min(schedule.next_at or planned, planned) - _JUST
    return {"extra_run": planned} | timing_after(replace(schedule, extra_run=planned), after, now)


def timing_after_end(schedule: Schedule, end: datetime, now: datetime) -> dict[str, Any]:
    """One step from a run's end. If that end is learnt of late, the step may be due already."""
    when, boot = schedule.when, schedule.extra_run
    end = min(max(end, when.start or when.anchor or end), now)
    is_owed = boot and schedule.next_at and boot >= schedule.next_at
    boot = boot if is_owed else None
    facts: dict[str, Any] = {"counted_from": end, "extra_run": boot, "fired_through": None}
    facts |= timing_after(replace(schedule, **facts), min(end, boot or end) - _JUST, now)
    if schedule.skips and facts["next_at"]:
        # A skip is of the next run, wherever that moves to.
        facts["skips"] = {format_instant(facts["next_at"]): next(iter(schedule.skips.values()))}
    return facts


def timing_from_now(schedule: Schedule, now: datetime) -> dict[str, Any]:
    """As `timing_after`, for a person's change: occurrences before `now` never run."""
    expect = schedule.spec.policy.expect
    overdue_at = now + expect if expect and schedule.armed else None
    return timing_after(schedule, now - schedule.delay, now) | {"overdue_at": overdue_at}
