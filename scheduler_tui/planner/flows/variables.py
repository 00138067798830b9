"""A flow's variables. A run stores its own; the environment's and the built-in ones stay out."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from scheduler_tui.errors import NotFound
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.compatibility import require_fit
from scheduler_tui.model.flows.flow import REMINDER_CHANNEL, Flow, Step
from scheduler_tui.model.flows.inputs import defaults_of, typed_data
from scheduler_tui.model.flows.reminder_data import reminder_fields
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.task import BEGINNING, Task
from scheduler_tui.planner.flows.lookup import deployed_beside
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.work import built_in_data
from scheduler_tui.timing.text.instants import format_instant


def first_variables(plan: Plan, run: Run, flow: Flow) -> tuple[Data, list[str]]:
    """What a run begins with, and any warnings about it. Raises if its settings do not fit."""
    zone, now, schedule = run.spec.when.zone, plan.now, plan.schedule(run.schedule_id)
    booked = schedule is not None and schedule.kind == "reminder"
    is_reminder = booked or run.spec.channel == REMINDER_CHANNEL
    supplied = _supplied(plan, run)
    require_fit(
        flow, run.spec, supplied, partial(deployed_beside, plan, run), now, reminder=is_reminder
    )
    unsupplied = {name: each for name, each in flow.inputs.items() if name not in supplied}
    defaults = defaults_of(unsupplied, zone, now)
    if not is_reminder:
        return defaults | typed_data(flow.inputs, run.spec.data, zone, now), []
    fields, warnings = reminder_fields(flow, run.spec.data, zone, now)
    reminder = fields | _reminder_facts(plan, run, schedule)
    if flow.reminder:
        return defaults | {"reminder": reminder, flow.reminder.variable: reminder}, warnings
    return defaults | fields | {"reminder": reminder}, warnings


def visible_variables(plan: Plan, task: Task, flow: Flow) -> Data:
    """What a step sees: of saved results, only those of the steps that it needs."""
    run = plan.run(task.run_id)
    own = saved_by(plan.steps(run.id), flow.before(flow.steps[task.step]))
    wanted = {name: value for name, value in _supplied(plan, run).items() if name not in own}
    schedule = plan.schedule(run.schedule_id)
    return {
        **typed_data(flow.inputs, wanted, run.spec.when.zone, plan.now),
        **built_in_data(run, schedule),
        **own,
        **({"item": task.given["item"]} if task.item and task.given else {}),
        "is_test": run.cause == "test",
    }


def saved_by(tasks: Mapping[int, Task], steps: Iterable[Step]) -> Data:
    """What the run began with, and over that what each of these steps saved."""
    variables: Data = {}
    for index in (BEGINNING, *(step.index for step in steps)):
        if (task := tasks.get(index)) and task.saved:
            variables |= task.saved
    return variables


def _supplied(plan: Plan, run: Run) -> dict[str, str]:
    if environment := plan.snapshot.environments().get(run.environment):
        return environment.variables
    raise NotFound(f"there is no environment {run.environment!r}", field="env")


def _reminder_facts(plan: Plan, run: Run, schedule: Schedule | None) -> dict[str, Any]:
    sender_id = schedule.booked_by if schedule else None
    sender = plan.find_run(sender_id) if sender_id else None
    late, max_late = plan.now - run.planned_at, run.spec.policy.max_late
    return {
        "sent_by": {"flow": sender.spec.flow if sender else None, "run": sender_id},
        "due_at": format_instant(run.planned_at),
        "late": {
            "seconds": max(0, int(late.total_seconds())),
            "max_seconds": int(max_late.total_seconds()) if max_late else None,
            "catch_up": late > limits.MISSED_AFTER,
        },
        "channel": run.spec.channel or REMINDER_CHANNEL,
        "is_test": run.cause == "test",
    }
