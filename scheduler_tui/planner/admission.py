"""The one way that a run begins, whoever asked for it: it gets a task, and meets its overlap."""

from datetime import datetime
from typing import Any

from scheduler_tui.model import limits
from scheduler_tui.model.run import Cause, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import overlap_key
from scheduler_tui.model.spec import Overlap, Spec
from scheduler_tui.model.task import ADMISSION, BEGINNING, Task, leading_task
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.slots import take_turn
from scheduler_tui.planner.tasks import add_task, make_due, move_task


def new_run(
    plan: Plan, spec: Spec, cause: Cause, planned_at: datetime, owner: str, **facts: Any
) -> Run:
    """To be admitted or ended next. `facts` are other fields of it."""
    return plan.add_run(
        Run(
            id=plan.snapshot.ids.take("runs"),
            name=spec.name,
            environment=spec.env,
            owner=owner,
            spec=spec,
            cause=cause,
            planned_at=planned_at,
            **facts,
        )
    )


def new_run_of(
    plan: Plan, schedule: Schedule, cause: Cause, planned_at: datetime, **facts: Any
) -> Run:
    own: dict[str, Any] = {
        "spec": schedule.spec,
        "owner": schedule.owner,
        "qualifier": schedule.qualifier,
        "parent_run": schedule.booked_by,
    }
    return new_run(plan, cause=cause, planned_at=planned_at, schedule_id=schedule.id, **own | facts)


def admit(
    plan: Plan,
    run: Run,
    overlap: Overlap | None = None,
    *,
    due_at: datetime | None = None,
    target: str | None = None,
) -> Run:
    """Returns the run queued, or else skipped with the reason. `overlap` overrides the policy."""
    # A flow's retry has its tasks already.
    task = leading_task(plan.open_tasks(run.id).values())
    if task is None:
        step = BEGINNING if run.spec.flow else 0
        task = add_task(plan, run, step, due_at or run.planned_at, target or run.spec.job.host)
    if plan.may_change(run.schedule_id):
        _meet_overlap(plan, run, task, overlap or run.spec.policy.overlap)
    else:
        # Another host may be at work on that schedule. The next pass to lock it decides.
        move_task(plan, task, "queued", "due", waits_for=ADMISSION)
    return plan.run(run.id)


def finish_admission(plan: Plan, task: Task) -> None:
    run = plan.run(task.run_id)
    _meet_overlap(plan, run, make_due(plan, task), run.spec.policy.overlap)


def _meet_overlap(plan: Plan, run: Run, task: Task, overlap: Overlap) -> None:
    key = overlap_key(run)
    if key is None or take_turn(plan, key, run):
        return
    ((holder, _),) = plan.holders(key).values()
    still_going = f"run {holder} was still going"
    if overlap == "skip":
        end_run(plan, run, "skipped", "overlap", still_going)
    elif overlap == "queue" and len(plan.line(key)) >= limits.QUEUE_LENGTH:
        why = f"{still_going}, with {limits.QUEUE_LENGTH:,} runs queued behind it"
        end_run(plan, run, "skipped", "overlap", why)
    else:
        replaced = _going(plan, key, holder) if overlap == "replace" else []
        move_task(plan, task, "queued", "overlap", waits_for=key)
        for earlier in replaced:
            # Not at the top: it loads the code for flows, which most commands do not need.
            from scheduler_tui.planner.stops import request_stop

            request_stop(plan, earlier, f"replaced by run {run.id}")


def _going(plan: Plan, key: str, holder: int) -> list[Run]:
    """One that is back from a wait does not count. The holder is last: its end frees the turn."""
    in_line = (plan.run(place.run_id) for place in plan.line(key))
    return [*(run for run in in_line if run.state == "queued"), plan.run(holder)]
