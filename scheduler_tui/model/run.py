"""A run is one occurrence, from queued to ended. An attempt is one process of it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.spec import Spec

RunState = Literal[
    "queued",
    "running",
    "waiting",
    "retrying",
    "succeeded",
    "failed",
    "timed_out",
    "lost",
    "cancelled",
    "skipped",
    "missed",
]
Cause = Literal["schedule", "manual", "backfill", "retry", "event", "test"]

UNFINISHED: tuple[RunState, ...] = ("queued", "running", "waiting", "retrying")
FAILURES: tuple[RunState, ...] = ("failed", "timed_out", "lost")
COUNT_NAMES = ("matched", "processed", "succeeded", "failed")
# What `Run.blocked` holds while a pause keeps the run back; otherwise it is a slot's key.
BY_PAUSE = "pause"


@dataclass(frozen=True, kw_only=True)
class Run:
    id: int = 0
    # None for a run that no schedule made: a trial, or a rule's command.
    schedule_id: int | None = None
    name: str
    environment: str
    owner: str
    # The settings as they were, with this run's own data.
    spec: Spec
    cause: Cause
    # Who asked for it, unless its schedule did.
    actor: str | None = None
    parent_run: int | None = None
    state: RunState = "queued"

    planned_at: datetime
    # When a loop may next start or resume it. None while it executes, is blocked or has ended.
    due_at: datetime | None = None
    blocked: str | None = None
    # The host name or label that may take it; None for any.
    target: str | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None

    # A flow's version, next step and variables.
    version: int | None = None
    step: int = 0
    variables: Data = field(default_factory=dict)
    wake_at: datetime | None = None

    # The latest attempt: its number within its step, and its row while it executes.
    attempt: int = 0
    executing: int | None = None
    host: str | None = None
    pid: int | None = None
    exit_code: int | None = None
    signal: int | None = None
    error: str | None = None
    counts: dict[str, int] | None = None
    # What the job wrote as `state`: the schedule's, if the run succeeds.
    next_state: Data | None = None
    stop_reason: str | None = None

    # A missed stretch runs from `planned_at` to `missed_until`.
    missed_count: int | None = None
    missed_until: datetime | None = None
    in_inbox: bool = False

    @property
    def ended(self) -> bool:
        return self.finished_at is not None

    def duration(self, now: datetime) -> timedelta | None:
        return (self.finished_at or now) - self.started_at if self.started_at else None


@dataclass(frozen=True, kw_only=True)
class Attempt:
    id: int = 0
    run_id: int
    step: int
    number: int
    # How many more attempts the step gets if this one fails.
    retries_left: int
    timeout: timedelta | None = None
    host: str
    boot_id: str
    keeper: str
    claimed_at: datetime
    state: RunState = "running"
    started_at: datetime | None = None
    finished_at: datetime | None = None
    pid: int | None = None
    process_start: str | None = None
    exit_code: int | None = None
    signal: int | None = None
    error: str | None = None
    output_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    """Listings are newest first."""

    schedule_id: int | None = None
    schedule_ids: tuple[int, ...] = ()
    states: tuple[RunState, ...] = ()
    environment: str | None = None
    search: str | None = None
    parent_run: int | None = None
    in_inbox: bool = False
    unfinished: bool = False
    planned_from: datetime | None = None
    planned_through: datetime | None = None
    finished_from: datetime | None = None
    finished_through: datetime | None = None
    after_id: int | None = None


def retry_delay(run: Run) -> timedelta:
    """Doubles with each attempt, up to a day or the first delay if that is longer."""
    first = run.spec.policy.retry_delay
    longest = max(first, limits.LONGEST_RETRY_DELAY)
    doubled = first.total_seconds() * 2 ** min(run.attempt - 1, 40)
    return timedelta(seconds=min(doubled, longest.total_seconds()))
