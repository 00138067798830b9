"""Takes and frees the slots behind overlap and pools. The earliest planned run is served first.

A schedule's turn is handed to the next in line, whom the same lock covers. A pool's line holds
runs of other schedules, so a freed slot is only left empty, and the next in line comes for it.
"""

from itertools import count

from scheduler_tui.model.run import Run
from scheduler_tui.model.slot import Holder, holder_for, overlap_key, pool_key, pool_of
from scheduler_tui.model.task import Task
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import make_due, move_task


def take_slots(plan: Plan, run: Run, task: Task, *, goes_first: bool) -> bool:
    """Whether the run now has all that it needs to execute. If not, its task waits.

    With `goes_first`, it takes even a pool's slot that is kept for another.
    """
    if (key := overlap_key(run)) and not take_turn(plan, key, run):
        move_task(plan, task, task.state, "overlap", waits_for=key)
        return False
    return task.pool is None or _take_from_pool(plan, task.pool, task, goes_first)


def take_turn(plan: Plan, key: str, run: Run) -> bool:
    holders = plan.holders(key)
    if not holders:
        _take(plan, key, Holder(run.id))
    return Holder(run.id) in holders.values()


def free_slots(plan: Plan, run: Run, task: Task, *, keep_turn: bool = False) -> None:
    """Those that the run no longer needs, now that this task has ended or waits."""
    others = plan.open_tasks(run.id).values()
    if task.pool and task.own_slot:
        _free(plan, pool_key(task.pool), holder_for(task))
    # The task knows its pool even if the run's settings are damaged.
    pool = (None if task.own_slot else task.pool) or run.spec.policy.pool
    if pool and not any(map(_uses_shared_slot, others)):
        _free(plan, pool_key(pool), Holder(run.id))
    key = None if keep_turn else overlap_key(run)
    # A retry keeps the turn, so that it never runs beside the next occurrence.
    is_idle = key and all(each.state == "waiting" for each in others)
    if key and is_idle and _free(plan, key, Holder(run.id)) and (line := plan.line(key)):
        _take(plan, key, Holder(line[0].run_id))
        _call_from_line(plan, key, line[0].run_id)
    elif not keep_turn and plan.may_change(run.schedule_id):
        plan.wake(plan.schedule(run.schedule_id))


def _uses_shared_slot(task: Task) -> bool:
    is_busy = task.state in ("queued", "running") and task.reason != "pause"
    return is_busy and task.pool is not None and not task.own_slot


def _call_from_line(plan: Plan, key: str, run_id: int) -> None:
    """The run has the slot, which serves all its tasks that share it."""
    for task in list(plan.open_tasks(run_id).values()):
        if task.waits_for == key and not (task.own_slot and pool_of(key)):
            make_due(plan, task)


def _take_from_pool(plan: Plan, pool: str, task: Task, goes_first: bool) -> bool:
    key = pool_key(pool)
    if holder_for(task) in plan.holders(key).values():
        return True
    if not plan.may_take_from(pool):
        # It stays due, and the next pass locks its pool.
        return False
    if _is_served(plan, pool, task, goes_first):
        _take(plan, key, holder_for(task))
        if not task.own_slot:
            _call_from_line(plan, key, task.run_id)
        elif task.waits_for == key:
            make_due(plan, task)
        return True
    if task.waits_for != key:
        move_task(plan, task, task.state, "pool", waits_for=key)
    return False


def _is_served(plan: Plan, pool: str, task: Task, goes_first: bool) -> bool:
    """Whether a slot is free that is not kept for somebody else in the line."""
    key, size = pool_key(pool), plan.snapshot.pool_sizes[pool]
    free, read = max(0, size - len(plan.holders(key))), plan.snapshot.lines[key]
    if goes_first:
        return free > 0
    front = plan.line(key)[:free]
    if len(read) > size:
        # The line may go on beyond what was read, and those tasks come first.
        return any(place.task_id == task.id and place <= read[-1] for place in front)
    return len(front) < free or any(place.task_id == task.id for place in front)


def _take(plan: Plan, key: str, holder: Holder) -> None:
    holders = plan.holders(key)
    number = next(number for number in count() if number not in holders)
    holders[number] = holder
    plan.writes.taken.add((key, number, holder))


def _free(plan: Plan, key: str, holder: Holder) -> bool:
    """Whether it had one."""
    holders, writes = plan.holders(key), plan.writes
    for number, each in holders.items():
        if each == holder:
            del holders[number]
            if (slot := (key, number, holder)) in writes.taken:
                writes.taken.remove(slot)
            else:
                writes.freed.add(slot)
            return True
    return False
