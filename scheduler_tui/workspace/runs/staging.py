"""Writes the record of a run that never was, for the demo."""

from datetime import datetime, timedelta
from pathlib import Path

from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Attempt
from scheduler_tui.planner.admission import new_run_of
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.outcomes import Exited, record
from scheduler_tui.planner.tasks import add_task, move_task
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace


def stage_run(
    ws: Workspace, schedule_id: int, at: datetime, took: timedelta | None, code: int, output: str
) -> Run:
    """Inside a transaction. With no time taken, it was skipped because another was going."""
    with planning(ws) as plan:
        plan.now = at + (took or timedelta())
        schedule = plan.schedule(schedule_id)
        assert schedule, "the schedule is gone"
        run = new_run_of(plan, schedule, "schedule", at)
        if took is None:
            return end_run(plan, run, "skipped", "overlap", "the run before was still going")
        task = move_task(plan, add_task(plan, run, 0, at, None), "running", "started", attempt=1)
        plan.change_run(plan.run(run.id), started_at=at, host=plan.context.host)
        attempt = Attempt(
            id=plan.snapshot.ids.take("attempts"),
            task_id=task.id,
            schedule_id=schedule_id,
            run_id=run.id,
            step=0,
            number=1,
            retries_left=0,
            host=plan.context.host,
            boot_id="",
            keeper="",
            claimed_at=at,
            started_at=at,
        )
        path = Path(ws.spool.output_path(attempt.id))
        path.parent.mkdir(parents=True, exist_ok=True)
        size = path.write_bytes(output.encode())
        record(plan, Exited(plan.add_attempt(attempt), plan.now, code, output_bytes=size))
        return plan.run(run.id)
