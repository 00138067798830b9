"""Holds a schedule that the loop cannot work on, so that the others go on."""

from collections.abc import Callable, Sequence

from scheduler_tui.engine.isolating import each_isolated, is_written
from scheduler_tui.errors import WriteRefused
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.lookup import schedule_of
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.reports.listings import unreadable
from scheduler_tui.workspace.workspace import Workspace


def each_schedule(
    ws: Workspace, schedules: Sequence[Schedule], act: Callable[[Schedule], object]
) -> None:
    """One that cannot be read, or on which `act` fails, is held."""

    def act_or_hold(schedule: Schedule) -> None:
        if schedule.spec.fault:
            _hold(ws, schedule, schedule.spec.fault)
        else:
            act(schedule)

    each_isolated(ws, schedules, act_or_hold, lambda each, error: _hold(ws, each, _reason(error)))


def hold_if_refused(ws: Workspace, run: Run | None, error: Exception) -> None:
    """What the store refuses to one run of a schedule, it would refuse to the next."""
    if run and isinstance(error, WriteRefused) and (schedule := schedule_of(ws, run)):
        _hold(ws, schedule, _reason(error))


def _reason(error: Exception) -> str:
    if isinstance(error, WriteRefused):
        return f"the store refuses a write of it ({error.cause})"
    return unreadable(error)


def _hold(ws: Workspace, schedule: Schedule, reason: str) -> None:
    store, message = ws.store, f"{schedule.name} is held: {reason}"
    unarmed = {"next_at": None, "due_at": None, "overdue_at": None, "parked": False}
    # Written back as they were read, so that a damaged one does not outlast a restore.
    tables = {"state": schedule.state, "skips": schedule.skips}
    if is_written(ws, lambda: store.schedules.update(schedule, held=reason, **unarmed, **tables)):
        is_news = schedule.held != reason
    else:
        # It stays due, and would come first in every step.
        store.schedules.set_aside.add(schedule.id)
        latest = store.events.find(EventFilter(schedule_id=schedule.id), 1)
        is_news = not latest or latest[0].message != message
    if is_news:
        is_written(ws, lambda: record_event(ws, "held", message, schedule))
