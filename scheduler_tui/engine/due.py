"""Fires the schedules that are due, and notices those that are overdue for a success."""

from datetime import datetime

from scheduler_tui.engine.holds import each_schedule
from scheduler_tui.model.pause import pause_at
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.workspace.firing import fire, pauses_over
from scheduler_tui.workspace.records import record_event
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


def report_overdue(ws: Workspace) -> None:
    """Once for each stretch without a success. Time spent paused is not held against it."""
    each_schedule(ws, ws.store.schedules.overdue(ws.now()), lambda each: _report(ws, each))


def _report(ws: Workspace, schedule: Schedule) -> None:
    now, expect, overdue_at = ws.now(), schedule.spec.policy.expect, None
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
