"""Fires the schedules that are due, and notices those that are overdue for a success."""

from collections.abc import Callable, Sequence
from datetime import datetime

from scheduler_tui.engine.isolating import each_isolated
from scheduler_tui.model.pause import pause_at
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.workspace.firing import fire, pauses_over
from scheduler_tui.workspace.listing import unreadable
from scheduler_tui.workspace.recording import record_event
from scheduler_tui.workspace.workspace import Workspace

_FIRST_BATCH = 8
# Other writers wait for the transaction.
_LARGEST_BATCH = 64


class Firing:
    """Fires in batches that start small, so that a burst's first jobs start early on each host."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._batch = _FIRST_BATCH

    def fire_some(self, through: datetime, why_late: str) -> datetime | None:
        """If some may be left, returns how far it got: a later run must not start before them."""
        ws = self._ws
        due = ws.store.schedules.due(through, self._batch)
        is_full = len(due) == self._batch
        self._batch = min(2 * self._batch, _LARGEST_BATCH) if is_full else _FIRST_BATCH
        if due:
            pauses = ws.store.pauses.ending_after(min(each.next_at or through for each in due))
            each_schedule(ws, due, lambda schedule: fire(ws, schedule, pauses, why_late))
        return due[-1].due_at if is_full else None


def each_schedule(
    ws: Workspace, schedules: Sequence[Schedule], act: Callable[[Schedule], object]
) -> None:
    """One that cannot be read, or on which `act` fails, is held."""

    def act_or_hold(schedule: Schedule) -> None:
        if schedule.spec.fault:
            _hold(ws, schedule, schedule.spec.fault)
        else:
            act(schedule)

    each_isolated(
        ws, schedules, act_or_hold, lambda each, error: _hold(ws, each, unreadable(error))
    )


def report_overdue(ws: Workspace) -> None:
    """Once for each stretch without a success. Time spent paused is not held against it."""
    now = ws.now()
    for schedule in ws.store.schedules.overdue(now):
        expect, overdue_at = schedule.spec.policy.expect, None
        if expect and schedule.armed:
            own = pauses_over(ws, schedule, now - expect)
            begun = [pause.ends_at for pause in own if pause.starts_at <= now]
            if begun:
                # A pause may end early, so look again before its end.
                overdue_at = (now if pause_at(own, now) else max(begun)) + expect
            else:
                message = f"{schedule.name} has had no success for {format_duration(expect)}"
                record_event(ws, "overdue", message, schedule)
        ws.store.schedules.update(schedule, overdue_at=overdue_at)


def _hold(ws: Workspace, schedule: Schedule, reason: str) -> None:
    unarmed = {"next_at": None, "due_at": None, "parked": False}
    # Written back as they were read, so that a damaged one does not outlast a restore.
    tables = {"state": schedule.state, "skips": schedule.skips}
    ws.store.schedules.update(schedule, held=reason, **unarmed, **tables)
    if schedule.held != reason:
        record_event(ws, "held", f"{schedule.name} is held: {reason}", schedule)
