"""A flow's variables. A run stores its own; the environment's and the built-in ones stay out."""

from typing import Any

from scheduler_tui.engine.jobs import built_in_data
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import REMINDER_CHANNEL, Flow
from scheduler_tui.model.flows.inputs import defaults_of, typed_data
from scheduler_tui.model.flows.reminder_data import reminder_fields
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.workspace import Workspace


def is_reminder(run: Run, schedule: Schedule | None) -> bool:
    booked = schedule is not None and schedule.kind == "reminder"
    return booked or run.spec.channel == REMINDER_CHANNEL


def first_variables(
    ws: Workspace, run: Run, schedule: Schedule | None, flow: Flow
) -> tuple[Data, list[str]]:
    """What a run begins with, and any warnings about it."""
    zone, now = run.spec.when.zone, ws.now()
    supplied = find_environment(ws, run.environment).variables
    unsupplied = {name: each for name, each in flow.inputs.items() if name not in supplied}
    defaults = defaults_of(unsupplied, zone, now)
    if not is_reminder(run, schedule):
        return defaults | typed_data(flow.inputs, run.spec.data, zone, now), []
    fields, warnings = reminder_fields(flow, run.spec.data, zone, now)
    reminder = fields | _reminder_facts(ws, run, schedule)
    if flow.reminder:
        return defaults | {"reminder": reminder, flow.reminder.variable: reminder}, warnings
    return defaults | fields | {"reminder": reminder}, warnings


def visible_variables(ws: Workspace, run: Run, schedule: Schedule | None, flow: Flow) -> Data:
    """What a step sees."""
    supplied = find_environment(ws, run.environment).variables
    wanted = {name: value for name, value in supplied.items() if name not in run.variables}
    return {
        **typed_data(flow.inputs, wanted, run.spec.when.zone, ws.now()),
        **built_in_data(run, schedule),
        **run.variables,
        "is_test": run.cause == "test",
    }


def _reminder_facts(ws: Workspace, run: Run, schedule: Schedule | None) -> dict[str, Any]:
    sender_id = schedule.booked_by if schedule else None
    sender = ws.store.runs.get(sender_id) if sender_id else None
    late, max_late = ws.now() - run.planned_at, run.spec.policy.max_late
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
