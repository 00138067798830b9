"""Where an unfinished run stands in the queue."""

from scheduler_tui.model.run import Run
from scheduler_tui.model.slot import pool_of
from scheduler_tui.model.task import Task
from scheduler_tui.workspace.workspace import Workspace


def open_task(ws: Workspace, run: Run) -> Task | None:
    return next(iter(ws.store.tasks.open_of(run.id)), None)


def target_of(ws: Workspace, run: Run) -> str | None:
    """The host name or label that may take it next; None for any."""
    task = open_task(ws, run)
    return task.target if task else run.spec.job.host


def size_of(ws: Workspace, key: str) -> int:
    pool = pool_of(key)
    return ws.store.pools.size_of(pool) if pool else 1


def served(ws: Workspace, key: str) -> list[int]:
    """The runs that have the key's slots, and those for which a pool's free ones are kept."""
    holders = sorted(ws.store.slots.taken(key).values())
    free = size_of(ws, key) - len(holders) if pool_of(key) else 0
    next_up = ws.store.tasks.in_line(key, free) if free > 0 else []
    return holders + [task.run_id for task in next_up]


def ahead_of(ws: Workspace, task: Task) -> list[int]:
    """The runs that it waits behind. There are none once its turn has come."""
    first = served(ws, task.waits_for) if task.waits_for else []
    return [] if task.run_id in first else first
