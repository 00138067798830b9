"""Makes tasks and moves them from state to state. An unfinished run follows its task."""

from bisect import insort
from contextlib import suppress
from datetime import datetime
from typing import Any

from scheduler_tui.model.run import MOVES, UNFINISHED, Reason, Run, RunState
from scheduler_tui.model.task import ADMISSION, PAUSE, Place, Task
from scheduler_tui.planner.plan import Plan


def add_task(plan: Plan, run: Run, step: int, due_at: datetime | None, target: str | None) -> Task:
    task = Task(
        id=plan.snapshot.ids.take("tasks"),
        run_id=run.id,
        step=step,
        schedule_id=run.schedule_id,
        planned_at=run.planned_at,
        due_at=due_at,
        target=target,
        pool=run.spec.policy.pool,
    )
    return _keep_open(plan, plan.writes.tasks.add(task))


def task_of(plan: Plan, run: Run) -> Task | None:
    """The one that is open. Steps go one after another, so a run has no second."""
    return next(iter(plan.open_tasks(run.id).values()), None)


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
    return plan.writes.tasks.change(task, {"finished_at": plan.now, **facts})


def make_due(plan: Plan, task: Task, at: datetime | None = None) -> Task:
    """By default at once, and ahead of runs that were planned later."""
    reason: Reason = "due" if task.state == "queued" else "timer"
    return move_task(plan, task, task.state, reason, due_at=at or min(task.planned_at, plan.now))


def _keep_open(plan: Plan, task: Task) -> Task:
    plan.open_tasks(task.run_id)[task.id] = task
    if task.due_at:
        plan.newly_due.append(task)
    run = plan.run(task.run_id)
    # Between two steps a flow is still running.
    state = "running" if task.state == "queued" and run.started_at else task.state
    step = max(task.step, 0)
    if (state, task.reason, step, task.attempt) != (run.state, run.reason, run.step, run.attempt):
        plan.change_run(run, state=state, reason=task.reason, step=step, attempt=task.attempt)
    return task


def _change_lines(plan: Plan, task: Task, key: str | None) -> None:
    place = Place(task.planned_at, task.run_id, task.id)
    if task.waits_for and task.waits_for not in (PAUSE, ADMISSION):
        # Only the front of a pool's line was read.
        with suppress(ValueError):
            plan.line(task.waits_for).remove(place)
    if key and key not in (PAUSE, ADMISSION):
        insort(plan.line(key), place)
