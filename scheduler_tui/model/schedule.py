"""A stored schedule: its settings and the facts about it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.occurrences import jitter_delay, next_occurrence

ScheduleKind = Literal["repeat", "once", "reminder"]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    id: int = 0
    uuid: str
    kind: ScheduleKind
    spec: Spec
    # Copies of parts of the spec that the store sorts and searches by: see `listed_as`.
    name: str
    environment: str
    flow: str
    pool: str | None
    search: str
    at_boot: bool

    owner: str
    created_at: datetime
    # Counts people's changes, so that a save over one that was not seen can be refused.
    revision: int = 1
    # What made it and keeps it in step, as "apply:…", "flow:…" or "crontab:…".
    source: str | None = None
    booked_by: int | None = None

    off: bool = False
    held: str | None = None
    finished_at: datetime | None = None
    deleted_at: datetime | None = None
    # Who skipped each coming occurrence, by its planned time.
    skips: dict[str, str] = field(default_factory=dict)

    # The first occurrence not yet accounted for, and when the loop should next look at it.
    next_at: datetime | None = None
    due_at: datetime | None = None
    # `due_at` was put off to the end of a pause.
    parked: bool = False
    # The last occurrence accounted for. It outlives pruned runs and a clock set back.
    fired_through: datetime | None = None
    # How often a corrected clock has cleared that, so that the same times may come again.
    rewinds: int = 0
    overdue_at: datetime | None = None

    executed: int = 0
    failure_streak: int = 0
    start_failures: int = 0
    # The rules with `after_failures` that have told of the present streak.
    alerted: tuple[int, ...] = ()
    last_success_at: datetime | None = None
    state: Data = field(default_factory=dict)

    @property
    def delay(self) -> timedelta:
        return delay_of(self.spec)

    @property
    def stopped(self) -> bool:
        return self.start_failures >= limits.START_FAILURES

    @property
    def armed(self) -> bool:
        return not (self.deleted_at or self.finished_at or self.off or self.held or self.stopped)

    @property
    def runs_left(self) -> int | None:
        count = self.spec.when.count
        return None if count is None else max(0, count - self.executed)


@dataclass(frozen=True, kw_only=True)
class ScheduleFilter:
    """Listings are ordered by flow, then name, unless another order is asked for."""

    kinds: tuple[ScheduleKind, ...] = ()
    search: str | None = None
    environment: str | None = None
    flows: tuple[str, ...] | None = None
    source: str | None = None
    owner: str | None = None
    booked_by: int | None = None
    # None takes both.
    deleted: bool | None = False
    finished: bool | None = None
    newest_first: bool = False
    soonest_first: bool = False


class Vitals(NamedTuple):
    """What can be told of a schedule without reading its settings. Times are in seconds."""

    id: int
    kind: ScheduleKind
    name: str
    environment: str
    # Equal where all that bears on a status is.
    status_key: str
    failure_streak: int
    # Whether a skip or a pause stands between `due` and its next run.
    diverted: bool
    due: float | None
    last_success: float | None
    last_duration: float | None


def delay_of(spec: Spec) -> timedelta:
    """Seeded by the name, so that a preview shows the true times before the first save."""
    return jitter_delay(spec.when, spec.name)


def listed_as(spec: Spec) -> dict[str, Any]:
    """The fields of a schedule that follow from its spec."""
    texts = (spec.name, spec.description, spec.command, spec.flow)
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
    """The fields that aim a schedule at its first occurrence after `after`, or finish it."""
    when = schedule.spec.when
    unarmed: dict[str, Any] = {"next_at": None, "due_at": None, "parked": False}
    if not schedule.armed:
        return unarmed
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


def timing_from_now(schedule: Schedule, now: datetime) -> dict[str, Any]:
    """As after a person's change: nothing from before it is made up."""
    expect = schedule.spec.policy.expect
    overdue_at = now + expect if expect and schedule.armed else None
    return timing_after(schedule, now - schedule.delay, now) | {"overdue_at": overdue_at}
