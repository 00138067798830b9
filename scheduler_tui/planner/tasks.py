"""Makes tasks and moves them from state to state. An unfinished run follows its leading task."""

from bisect import bisect_left, insort
from datetime import datetime
from typing import Any

from scheduler_tui.model.run import MOVES, UNFINISHED, Reason, Run, RunState
from scheduler_tui.model.task import ADMISSION, PAUSE, Place, Task, leading_task
from scheduler_tui.planner.plan import Plan


def add_task(
    plan: Plan, run: Run, step: int, due_at: datetime | None, target: str | None, **facts: Any
) -> Task:
    """`facts` are other fields of it. With `finished_at`, it is only a record."""
    task = Task(
        id=plan.snapshot.ids.take("tasks"),
        run_id=run.id,
        step=step,
        planned_at=run.planned_at,
        due_at=due_at,
        target=target,
        **{"schedule_id": run.schedule_id, "pool": run.spec.policy.pool, **facts},
    )
    plan.add_task(task)
    return task if task.finished_at else _keep_open(plan, task)


def same_lock(task: Task) -> dict[str, Any]:
    """The fields that put another task of its run under the same lock."""
    return {"schedule_id": task.schedule_id, "root_id": task.root_id}


def move_task(plan: Plan, task: Task, state: RunState, reason: Reason, **facts: Any) -> Task:
    """It has no due time and waits for nothing, unless `facts` say so."""
    open_tasks = plan.open_tasks(task.run_id)
    task = open_tasks[task.id]
    assert state in MOVES[task.state], f"a task cannot go from {task.state} to {state}"
    is_new = task.id in plan.writes.tasks.rows and task.id not in plan.writes.tasks.changes
    assert is_new or plan.may_change(task.schedule_id), "its schedule is not locked"
    facts = {"state": state, "reason": reason, "due_at": None, "waits_for": None, **facts}
    if facts["waits_for"] != task.waits_for:
        _change_lines(plan, task, facts["waits_for"])
    if state in UNFINISHED:
        return _keep_open(plan, plan.writes.tasks.change(task, facts))
    del open_tasks[task.id]
    if open_tasks:
        _follow(plan, task.run_id)
    return plan.writes.tasks.change(task, {"finished_at": plan.now, **facts})


def amend_task(plan: Plan, task: Task, **facts: Any) -> Task:
    """For facts that leave an open task in its state and in its place."""
    task = plan.open_tasks(task.run_id)[task.id] = plan.writes.tasks.change(task, facts)
    return task


def make_due(plan: Plan, task: Task, at: datetime | None = None, **facts: Any) -> Task:
    """By default at once, and ahead of runs that were planned later."""
    reason: Reason = "due" if task.state == "queued" else "timer"
    due_at = at or min(task.planned_at, plan.now)
    return move_task(plan, task, task.state, reason, due_at=due_at, **facts)


def _keep_open(plan: Plan, task: Task) -> Task:
    plan.open_tasks(task.run_id)[task.id] = task
    if task.due_at:
        plan.newly_due.append(task)
    _follow(plan, task.run_id)
    return task


def _follow(plan: Plan, run_id: int) -> None:
    run, task = plan.run(run_id), leading_task(plan.open_tasks(run_id).values())
    assert task
    # Between two steps a flow is still running.
    state = "running" if task.state == "queued" and run.started_at else task.state
    step = max(task.step, 0)
    if (state, task.reason, step, task.attempt) != (run.state, run.reason, run.step, run.attempt):
        plan.change_run(run, state=state, reason=task.reason, step=step, attempt=task.attempt)
    if (task.wake_at, task.error) != (run.wake_at, run.error):
        plan.change_run(run, wake_at=task.wake_at, error=task.error)


def _change_lines(plan: Plan, task: Task, key: str | None) -> None:
    place = Place(task.planned_at, task.run_id, task.id)
    if task.waits_for and task.waits_for not in (PAUSE, ADMISSION):
        line = plan.line(task.waits_for)
        at = bisect_left(line, place)
        # Only the front of a pool's line was read.
        if line[at : at + 1] == [place]:
            del line[at]
    if key and key not in (PAUSE, ADMISSION):
        insort(plan.line(key), place)
