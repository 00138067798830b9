"""Takes and frees the slots behind overlap and pools. The longest wait is served first."""

from scheduler_tui.model.run import Run
from scheduler_tui.model.slot import overlap_key, pool_key, pool_of
from scheduler_tui.workspace.workspace import Workspace


def take_slots(ws: Workspace, run: Run) -> str | None:
    """Takes what the run needs to execute; returns the key that it has to wait for, if any."""
    pool = run.spec.policy.pool
    for key in filter(None, (overlap_key(run), pool and pool_key(pool))):
        if not ws.store.slots.take(key, size_of(ws, key), run.id):
            return key
    return None


def release_slots(ws: Workspace, run: Run, key: str | None = None) -> None:
    for freed in ws.store.slots.release(run.id, key):
        hand_over(ws, freed)


def hand_over(ws: Workspace, key: str) -> None:
    """Gives the key's free slots to the runs that wait for them."""
    runs = ws.store.runs
    while (waiting := runs.blocked_on(key, 1)) and ws.store.slots.take(
        key, size_of(ws, key), waiting[0].id
    ):
        runs.update(waiting[0], blocked=None, due_at=min(waiting[0].planned_at, ws.now()))


def size_of(ws: Workspace, key: str) -> int:
    name = pool_of(key)
    pool = ws.store.pools.named(name) if name else None
    return pool.slots if pool else 1
