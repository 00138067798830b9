"""A reminder is a one-time schedule that a run books, and that inherits that run's settings."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.fields.when_input import (
    REMINDER_RULES,
    read_duration,
    read_time,
    reminder_rule,
)
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.lookup import schedule_of
from scheduler_tui.workspace.schedules.edits import add_schedule
from scheduler_tui.workspace.workspace import Workspace


def book_reminder(
    ws: Workspace, run: Run, typed: Mapping[str, Any], *, off: bool = False, approved: bool = False
) -> Schedule:
    """`typed` holds fields of `add`, with `in`, `at`, or `before` or `after` with `of`.

    `approved` says that booking into another environment was authorized beforehand.
    """
    with ws.transaction():
        spec = reminder_spec(ws, run, typed)
        as_owner = replace(ws, actor=_booker(ws, run))
        # The approval that its own schedule was given holds in that environment only.
        if approved or spec.env == run.environment:
            as_owner = replace(
                as_owner,
                change_ref=ws.change_ref or f"run {run.id}",
                reason=ws.reason or f"booked by {run.ref}",
            )
        return add_schedule(as_owner, spec, off=off, kind="reminder", booked_by=run.id)


def _booker(ws: Workspace, run: Run) -> str:
    """A runner can own no schedule, so what its run books is for the owner of the one it ran."""
    owner = ws.store.people.named(run.owner)
    if owner is None or owner.role != "runner":
        return run.owner
    # Not at the top: it loads the code for flows, which `add` does not need.
    from scheduler_tui.workspace.flows.progress import outermost_run

    schedule = schedule_of(ws, outermost_run(ws, run))
    return schedule.owner if schedule and owner.is_runner_of(schedule.id) else run.owner


def reminder_spec(ws: Workspace, run: Run, typed: Mapping[str, Any]) -> Spec:
    now = ws.now()
    number = ws.store.schedules.count(ScheduleFilter(booked_by=run.id, deleted=None)) + 1
    suffix = f"/reminder-{run.id}-{number}"
    # A chain of reminders keeps the first run's name, and does not grow.
    name = run.name.partition("/reminder-")[0][: limits.NAME_LENGTH - len(suffix)] + suffix
    base = Spec(
        name,
        When("once", run.spec.when.zone, at=now),
        env=run.environment,
        channel="reminder",
        job=replace(run.spec.job, stdin=None),
    )
    fields = {key: value for key, value in typed.items() if key not in (*REMINDER_RULES, "of")}
    spec = build_spec(fields, now, Origin(run.spec.job.cwd or "/"), base)
    return replace(spec, when=replace(spec.when, at=_reminder_time(typed, spec.when.zone, now)))


def _reminder_time(typed: Mapping[str, Any], zone: str, now: datetime) -> datetime:
    rule = reminder_rule(typed)
    if rule == "at":
        return read_time(typed[rule], rule, zone, now)
    origin = now if rule == "in" else read_time(typed["of"], "of", zone, now)
    span = read_duration(typed[rule], rule)
    try:
        return origin - span if rule == "before" else origin + span
    except OverflowError:
        raise BadInput(f"is too far from {format_instant(origin)}", field=rule) from None
