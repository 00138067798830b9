"""Overlap and pools are both slots: a run must hold one under each of its keys to execute."""

from typing import NamedTuple

from scheduler_tui.frozen import frozen
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Task

_POOL = "pool:"


@frozen(kw_only=True)
class Pool:
    id: int = 0
    name: str
    slots: int = 1


class Holder(NamedTuple):
    run_id: int
    # For a step that names a pool of its own. Otherwise all the run's tasks share the slot.
    task_id: int | None = None


def holder_for(task: Task) -> Holder:
    return Holder(task.run_id, task.id if task.own_slot else None)


def overlap_key(run: Run) -> str | None:
    may_overlap = run.spec.policy.overlap == "allow"
    return None if run.schedule_id is None or may_overlap else turn_key(run.schedule_id)


def turn_key(schedule_id: int) -> str:
    return f"schedule:{schedule_id}"


def pool_key(pool: str) -> str:
    return _POOL + pool


def pool_of(key: str) -> str | None:
    return key.removeprefix(_POOL) if key.startswith(_POOL) else None
