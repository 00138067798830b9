"""Takes and frees the slots behind overlap and pools. The earliest planned run is served first.

A schedule's turn is handed to the next in line, whom the same lock covers. A pool's line holds
runs of other schedules, so a freed slot is only left empty, and the next in line comes for it.
"""

from itertools import count

from scheduler_tui.model.run import Run
from scheduler_tui.model.slot import overlap_key, pool_key
from scheduler_tui.model.task import Task
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import make_due, move_task


def take_slots(plan: Plan, run: Run, task: Task) -> bool:
    """Whether the run now has all that it needs to execute. If not, its task waits."""
    if (key := overlap_key(run)) and not take_turn(plan, key, run):
        move_task(plan, task, task.state, "overlap", waits_for=key)
        return False
    return task.pool is None or _take_from_pool(plan, task.pool, task)


def take_turn(plan: Plan, key: str, run: Run) -> bool:
    holders = plan.holders(key)
    if not holders:
        _take(plan, key, run.id)
    return run.id in holders.values()


def free_slots(plan: Plan, run: Run, pool: str | None) -> None:
    free_pool(plan, run, pool)
    if (key := overlap_key(run)) and _free(plan, key, run) and (line := plan.line(key)):
        _take(plan, key, line[0].run_id)
        make_due(plan, plan.open_tasks(line[0].run_id)[line[0].task_id])


def free_pool(plan: Plan, run: Run, pool: str | None) -> None:
    if pool:
        _free(plan, pool_key(pool), run)


def _take_from_pool(plan: Plan, pool: str, task: Task) -> bool:
    key = pool_key(pool)
    holders = plan.holders(key)
    if task.run_id in holders.values():
        return True
    if not plan.may_take_from(pool):
        # It stays due, and the next pass locks its pool.
        return False
    if _is_served(plan, pool, task):
        _take(plan, key, task.run_id)
        if task.waits_for == key:
            make_due(plan, task)
        return True
    if task.waits_for != key:
        move_task(plan, task, task.state, "pool", waits_for=key)
    return False


def _is_served(plan: Plan, pool: str, task: Task) -> bool:
    """Whether a slot is free that is not kept for somebody else in the line."""
    key, size = pool_key(pool), plan.snapshot.pool_sizes[pool]
    free, read = max(0, size - len(plan.holders(key))), plan.snapshot.lines[key]
    front = plan.line(key)[:free]
    if len(read) > size:
        # The line may go on beyond what was read, and those tasks come first.
        return any(place.task_id == task.id and place <= read[-1] for place in front)
    return len(front) < free or any(place.task_id == task.id for place in front)


def _take(plan: Plan, key: str, run_id: int) -> None:
    holders = plan.holders(key)
    number = next(number for number in count() if number not in holders)
    holders[number] = run_id
    plan.writes.taken.add((key, number, run_id))


def _free(plan: Plan, key: str, run: Run) -> bool:
    """Whether the run had one."""
    holders, writes = plan.holders(key), plan.writes
    for number, run_id in holders.items():
        if run_id == run.id:
            del holders[number]
            if (slot := (key, number, run_id)) in writes.taken:
                writes.taken.remove(slot)
            else:
                writes.freed.add(slot)
            return True
    return False
