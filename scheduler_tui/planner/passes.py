"""The plan for one pass: record what ended, fire what is due, and claim what is ready."""

from collections.abc import Sequence
from datetime import datetime

from scheduler_tui.frozen import frozen
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.task import ADMISSION, Task
from scheduler_tui.planner.admission import finish_admission
from scheduler_tui.planner.claims import Claim, Claimant, claim_ready
from scheduler_tui.planner.firing import Firing, fire, report_overdue
from scheduler_tui.planner.outcomes import Result, record
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.rules.actions import apply_rules


@frozen(kw_only=True)
class Agenda:
    results: Sequence[Result] = ()
    to_admit: Sequence[Task] = ()
    firings: Sequence[Firing] = ()
    # What goes on the record of whatever was missed.
    why_late: str = ""
    overdue: Sequence[Schedule] = ()
    ready: Sequence[Task] = ()
    room: int = 0
    # If some schedules are left to fire, no task that is due after this may pass them.
    fired_through: datetime | None = None


def plan_pass(plan: Plan, agenda: Agenda, claimant: Claimant) -> list[Claim]:
    for result in agenda.results:
        record(plan, result)
    for seen in agenda.to_admit:
        task = plan.open_tasks(seen.run_id).get(seen.id)
        if task and task.waits_for == ADMISSION:
            finish_admission(plan, task)
    for firing in agenda.firings:
        fire(plan, firing, agenda.why_late)
    for schedule in agenda.overdue:
        report_overdue(plan, schedule)
    apply_rules(plan)
    return claim_ready(plan, agenda.ready, claimant, agenda.room, agenda.fired_through or plan.now)
