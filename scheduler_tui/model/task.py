"""A task is one step of a run, and what loops queue. An attempt is one process of a task."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.model.run import Reason, RunState

# The `step` of a flow's first task, which chooses the version and reads the inputs.
BEGINNING = -1
# What a task can wait for, besides a slot.
PAUSE = "pause"
ADMISSION = "admission"


@dataclass(frozen=True, kw_only=True)
class Task:
    id: int = 0
    run_id: int
    # A command has the one step 0.
    step: int
    item: int = 0
    # Copies of the run's, by which a pass locks and orders tasks without reading their runs.
    schedule_id: int | None
    planned_at: datetime

    state: RunState = "queued"
    reason: Reason = "due"
    # When a loop may next take it up. None while it runs, is in a line, or has ended.
    due_at: datetime | None = None
    # A slot's key, `PAUSE` or `ADMISSION`.
    waits_for: str | None = None
    # The host name or label that may take it; None for any.
    target: str | None = None
    pool: str | None = None
    # The number of its latest attempt.
    attempt: int = 0

    finished_at: datetime | None = None
    note: str | None = None
    warnings: tuple[str, ...] = ()


class Place(NamedTuple):
    """A task's place in the line for a slot. Places sort in the order that they are served."""

    planned_at: datetime
    run_id: int
    task_id: int


@dataclass(frozen=True, kw_only=True)
class Attempt:
    id: int = 0
    task_id: int
    # Copies of the task's.
    schedule_id: int | None
    run_id: int
    step: int
    number: int
    # How many more attempts the task gets if this one fails.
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
