"""Pools limit how many runs execute at once. One that nobody has sized has one slot."""

from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.values import read_label, read_number
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.slot import Pool, pool_key
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.workspace.access import authorize_in
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.runs.queue import served
from scheduler_tui.workspace.workspace import Workspace

_MOST_SLOTS = 10_000


@frozen
class PoolUse:
    name: str
    slots: int
    in_use: int
    waiting: int
    schedules: int


def list_pools(ws: Workspace) -> list[PoolUse]:
    """Those that were sized, and those that a schedule or an unfinished run names."""
    users = _users(ws)
    names = {pool.name for pool in ws.store.pools.all()} | users.keys()
    unfinished = ws.store.runs.each(RunFilter(unfinished=True))
    names |= {run.spec.policy.pool for run in unfinished if run.spec.policy.pool}
    return [_use(ws, name, users.get(name, {})) for name in sorted(names)]


def set_pool(ws: Workspace, name: object, slots: object) -> PoolUse:
    """Shrinking stops no run: those over the new size finish first."""
    name, slots = read_label(name, "name"), read_number(slots, "slots", 1, _MOST_SLOTS)
    environments = _users(ws).get(name, {})
    with ws.transaction():
        for environment in set(environments) or {DEFAULT_ENVIRONMENT}:
            authorize_in(ws, environment)
        pool = ws.store.pools.named(name)
        if pool is None:
            ws.store.pools.add(Pool(name=name, slots=slots))
        elif pool.slots != slots:
            ws.store.pools.update(pool, slots=slots)
        if pool is None or pool.slots != slots:
            before = {"slots": pool.slots} if pool else None
            record_change(ws, "resize", f"pool {name}", before, {"slots": slots})
        return _use(ws, name, environments)


def _users(ws: Workspace) -> dict[str, dict[str, int]]:
    """For each pool, how many schedules of each environment are in it."""
    users: dict[str, dict[str, int]] = {}
    for pool, environment, count in ws.store.schedules.count_by_pool():
        users.setdefault(pool, {})[environment] = count
    return users


def _use(ws: Workspace, name: str, users: dict[str, int]) -> PoolUse:
    key = pool_key(name)
    # A slot that is kept for the next in line counts as theirs.
    in_use = len(served(ws, key))
    waiting = ws.store.tasks.count_in_line(key) + len(ws.store.slots.taken(key)) - in_use
    return PoolUse(name, ws.store.pools.size_of(name), in_use, waiting, sum(users.values()))
