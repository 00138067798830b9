"""A task is a run's step or an item, and what loops queue. An attempt is one of its processes."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.run import FAILURES, Reason, Run, RunState

# The `step` of a flow's first task, which chooses the version and reads the inputs.
BEGINNING = -1
# What a task can wait for, besides a slot.
PAUSE = "pause"
ADMISSION = "admission"


@frozen(kw_only=True)
class Task:
    id: int = 0
    run_id: int
    # A command has the one step 0.
    step: int
    # Items count from 1. The step's own task, which waits for them, has 0.
    item: int = 0
    # A pass locks and orders tasks by these, without reading their runs. In a flow that a step
    # called they are the outermost run's schedule and id, so that one lock covers them all.
    schedule_id: int | None
    root_id: int | None = None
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
    # Whether it needs a slot of its own there. Other tasks share their run's.
    own_slot: bool | None = None
    # The number of its latest attempt.
    attempt: int = 0
    # How many of its attempts were cut short and made again. They use up no retries.
    reruns: int | None = None
    # The end of its wait, or of the delay before a retry.
    wake_at: datetime | None = None
    stop_reason: str | None = None

    # What it was made with: a list of items, one item, a question, or the run that it called.
    given: Data | None = None
    # For a step with items: how many have had a task made, and the size of their results.
    items_made: int | None = None
    saved_bytes: int | None = None

    finished_at: datetime | None = None
    # The variables that it set. An item has only `result`.
    saved: Data | None = None
    error: str | None = None
    note: str | None = None
    warnings: tuple[str, ...] = ()


class Place(NamedTuple):
    """A task's place in the line for a slot. Places sort in the order that they are served."""

    planned_at: datetime
    run_id: int
    task_id: int


@frozen(kw_only=True)
class Attempt:
    id: int = 0
    task_id: int
    # Copies of the task's.
    schedule_id: int | None
    root_id: int | None = None
    run_id: int
    step: int
    item: int = 0
    number: int
    # How many more attempts the task gets if this one fails.
    retries_left: int
    timeout: timedelta | None = None
    host: str
    boot_id: str
    keeper: str
    claimed_at: datetime
    # If it may be run again elsewhere: for how long it may go on after each renewal.
    lease: timedelta | None = None
    renewed_at: datetime | None = None
    state: RunState = "running"
    started_at: datetime | None = None
    finished_at: datetime | None = None
    pid: int | None = None
    process_start: str | None = None
    exit_code: int | None = None
    signal: int | None = None
    error: str | None = None
    output_bytes: int | None = None
    # If it runs elsewhere: `via`, its `handle` there, and all else that it takes to find it again.
    via: Data | None = None
    # In words: where it is on the far side, and what it waits for.
    place: str | None = None
    waits: str | None = None

    @property
    def whereabouts(self) -> str | None:
        """For one that runs elsewhere."""
        place = self.place or (self.via and self.via["via"]) or None
        if self.waits and self.via and self.via["via"] in self.waits:
            return self.waits
        return f"{place}: {self.waits}" if self.waits else place

    @property
    def is_in_slurms_queue(self) -> bool:
        is_slurms = self.via is not None and self.via["via"] == "slurm"
        return is_slurms and (self.waits or "").startswith("queued")


def leading_task(open_tasks: Collection[Task]) -> Task | None:
    """The one that says most about its run. A process leads, and a plain wait comes last."""
    if len(open_tasks) < 2:
        return next(iter(open_tasks), None)
    return min(open_tasks, key=_rank)


def _rank(task: Task) -> tuple[object, ...]:
    state = ("running", "queued", "retrying", "waiting").index(task.state)
    is_idle, is_asking = task.reason in ("flow", "items"), task.reason == "approval"
    return state, is_idle, not is_asking, task.wake_at or task.planned_at, task.step, task.item


def telling_attempt(run: Run, attempts: Sequence[Attempt]) -> Attempt | None:
    """The one whose output speaks for the run: the one that failed it, or else the latest."""
    has_failed = run.ended and run.state != "succeeded"
    failed = failed_attempt(attempts, run.step) if has_failed else None
    return failed or (attempts[-1] if attempts else None)


def failed_attempt(attempts: Sequence[Attempt], step: int) -> Attempt | None:
    """The last of the step or, if it has items, of the first that failed."""
    last = {each.item: each for each in attempts if each.step == step}
    return min(last.values(), key=lambda a: (a.state not in FAILURES, a.item), default=None)
