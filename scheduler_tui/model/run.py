"""A run is one firing of a schedule, from queued to ended. Its tasks do the work."""

from dataclasses import field
from datetime import datetime, timedelta
from typing import Literal

from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.names import ref_of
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

# Stores hold these codes, so none is ever renamed.
Reason = Literal[
    # Under way.
    "due",
    "started",
    # Held back. `overlap` is also why a run was skipped, and `timer` why a wait has ended.
    "pause",
    "pool",
    "overlap",
    "timer",
    # Waiting for a person's answer, for a step's items, or for a flow that it called.
    "approval",
    "items",
    "flow",
    # Not run.
    "no_loop",
    "too_late",
    "skipped_by",
    "not_allowed",
    "condition",
    "before_start",
    # Ended. `done` is for a step that needs no process. A re-runnable job awaits its next attempt
    # with `shutdown`, `cut_off` or `unknown_end`.
    "exit",
    "done",
    "could_not_start",
    "env_command",
    "unreachable",
    "interrupted",
    "timeout",
    "memory",
    "step_error",
    "stopped",
    "shutdown",
    "cut_off",
    "rejected",
    "unknown_end",
]

UNFINISHED: tuple[RunState, ...] = ("queued", "running", "waiting", "retrying")
FAILURES: tuple[RunState, ...] = ("failed", "timed_out", "lost")

# Where a task can go from each state. One that has ended goes nowhere.
MOVES: dict[RunState, tuple[RunState, ...]] = {
    "queued": (
        *("queued", "running", "waiting"),
        *("succeeded", "failed", "lost", "cancelled", "skipped", "missed"),
    ),
    # Back to `queued` only if its process is known never to have started.
    "running": ("running", "queued", "retrying", "succeeded", *FAILURES, "cancelled"),
    "retrying": ("retrying", "running", "failed", "cancelled", "skipped"),
    "waiting": ("waiting", "succeeded", *FAILURES, "cancelled"),
}

Cause = Literal["schedule", "manual", "backfill", "retry", "event", "test", "flow", "hook"]
COUNT_NAMES = ("matched", "processed", "succeeded", "failed")


@frozen(kw_only=True)
class Run:
    id: int = 0
    # None for a run that no schedule made: a trial, a rule's command, or a flow that a step called.
    schedule_id: int | None = None
    name: str
    environment: str
    # As a schedule's.
    qualifier: str | None = None
    owner: str
    # The settings as they were, with this run's own data.
    spec: Spec
    cause: Cause
    # Who asked for it, unless its schedule did.
    actor: str | None = None
    parent_run: int | None = None
    # The id of the task, in the parent run, that called this flow and waits for it.
    called_by: int | None = None
    # The rules that led to the job which asked for it.
    lineage: tuple[int, ...] = ()
    # Unique within its schedule, for a run that its own times brought, or that has a key.
    occurrence: str | None = None

    # Until it ends, these two follow its leading task.
    state: RunState = "queued"
    reason: Reason = "due"
    planned_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None

    # A flow's version, the step that it has reached, and its variables so far.
    version: int | None = None
    step: int = 0
    variables: Data = field(default_factory=dict)
    # The host that its steps stay on until it waits, because they share files.
    target: str | None = None
    # The end of a wait, or of the delay before a retry.
    wake_at: datetime | None = None

    # Of the latest attempt, so that a list of runs reads one table.
    attempt: int = 0
    host: str | None = None
    pid: int | None = None
    exit_code: int | None = None
    signal: int | None = None
    error: str | None = None
    counts: dict[str, int] | None = None
    # What the job wrote as `state`: the schedule's, if the run succeeds.
    next_state: Data | None = None
    stop_reason: str | None = None
    # After a second stop, which ends a flow's cleanup too.
    stopped_twice: bool | None = None

    # Over all its attempts: the sum, and the greatest in bytes. That is 0 if too small to tell.
    cpu_seconds: float | None = None
    peak_memory: int | None = None

    # A missed stretch runs from `planned_at` to `missed_until`.
    missed_count: int | None = None
    missed_until: datetime | None = None
    in_inbox: bool = False
    # For a failure: the line that says why, and the key that like failures share.
    symptom: str | None = None
    symptom_key: str | None = None

    @property
    def ref(self) -> str:
        return ref_of(self.qualifier, self.name)

    @property
    def ended(self) -> bool:
        return self.finished_at is not None

    @property
    def executing(self) -> bool:
        return self.reason == "started"

    @property
    def stays_on(self) -> str | None:
        """The host on which it has begun and has to go on, even if that is drained."""
        return self.target if (self.started_at or self.called_by) and not self.ended else None

    @property
    def held_back(self) -> bool:
        """By a pause, a full pool, or an earlier run of its schedule."""
        return not self.ended and self.reason in ("pause", "pool", "overlap")

    @property
    def error_beyond_exit_code(self) -> str | None:
        """Its error, unless the exit code says it all."""
        return None if self.exit_code and self.reason == "exit" else self.error

    def duration(self, now: datetime) -> timedelta | None:
        return (self.finished_at or now) - self.started_at if self.started_at else None


@frozen(kw_only=True)
class RunFilter:
    """Listings are newest first."""

    schedule_id: int | None = None
    schedule_ids: tuple[int, ...] = ()
    states: tuple[RunState, ...] = ()
    environment: str | None = None
    search: str | None = None
    parent_run: int | None = None
    in_inbox: bool = False
    # Leaves out the commands and flows that rules ran, but not the schedules that they started.
    without_rules: bool = False
    # Whether `search` looks in symptoms, besides names and errors.
    symptoms_too: bool = False
    ids: tuple[int, ...] = ()
    symptom_keys: tuple[str, ...] = ()
    unfinished: bool = False
    # Whether one of its own steps awaits an approval, whatever its others are doing.
    asking: bool | None = None
    planned_from: datetime | None = None
    planned_through: datetime | None = None
    finished_from: datetime | None = None
    finished_through: datetime | None = None
    after_id: int | None = None


# The unfinished runs that are not at a wait.
UNDER_WAY = RunFilter(states=("queued", "running", "retrying"))
