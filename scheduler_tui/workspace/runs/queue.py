"""Where an unfinished run stands in the queue."""

import time
from collections.abc import Callable

from scheduler_tui.model.run import Run
from scheduler_tui.model.slot import Holder, holder_for, pool_of
from scheduler_tui.model.task import Task, leading_task
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.workspace import Workspace

_POLL = 0.1


def watch_run(ws: Workspace, run: Run, on_poll: Callable[[Run], object]) -> Run:
    """Until it ends. It only reads, so nothing starts here."""
    while not run.ended:
        on_poll(run)
        time.sleep(_POLL)
        run = find_run(ws, run.id)
    return run


def open_task(ws: Workspace, run: Run) -> Task | None:
    return leading_task(ws.store.tasks.open_of(run.id))


def target_of(ws: Workspace, run: Run) -> str | None:
    """The host name or label that may take it next; None for any."""
    task = open_task(ws, run)
    return task.target if task else run.spec.job.host


def size_of(ws: Workspace, key: str) -> int:
    pool = pool_of(key)
    return ws.store.pools.size_of(pool) if pool else 1


def served(ws: Workspace, key: str) -> list[int]:
    """The runs that have the key's slots, and those for which a pool's free ones are kept."""
    return [holder.run_id for holder in _served(ws, key)]


def ahead_of(ws: Workspace, task: Task) -> list[int]:
    """The runs that it waits behind, its own among them. There are none once its turn has come."""
    key = task.waits_for or ""
    first = _served(ws, key) if key else []
    own = holder_for(task) if pool_of(key) else Holder(task.run_id)
    return [] if own in first else list(dict.fromkeys(holder.run_id for holder in first))


def _served(ws: Workspace, key: str) -> list[Holder]:
    holders = sorted(ws.store.slots.taken(key).values(), key=lambda holder: holder.run_id)
    free = size_of(ws, key) - len(holders) if pool_of(key) else 0
    next_up = ws.store.tasks.in_line(key, free) if free > 0 else []
    return holders + list(map(holder_for, next_up))
