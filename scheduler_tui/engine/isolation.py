"""Keeps one bad schedule or run from stopping all the others."""

import traceback
from collections.abc import Callable, Sequence
from functools import partial

from scheduler_tui.errors import StoreUnavailable, WriteRefused
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.planner.firing import held_words, hold
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.reports.listings import unreadable
from scheduler_tui.workspace.workspace import Workspace


def is_outage(error: Exception) -> bool:
    """Whether the store would fail any other work as well."""
    return isinstance(error, StoreUnavailable) and not isinstance(error, WriteRefused)


def failure_of(ws: Workspace, write: Callable[[], object]) -> Exception | None:
    """Inside a transaction. What fails is undone, so it must have no effect outside the store."""
    try:
        with ws.transaction():
            write()
    except Exception as error:
        if is_outage(error):
            raise
        return error
    return None


def each_schedule(
    ws: Workspace, schedules: Sequence[Schedule], act: Callable[[Schedule], object]
) -> None:
    """One that cannot be read, or on which `act` fails, is held."""
    sound = [each for each in schedules if not each.spec.fault]
    # A savepoint for each costs more than the work does, so they are tried together first.
    if sound and failure_of(ws, lambda: list(map(act, sound))):
        for schedule in sound:
            if error := failure_of(ws, partial(act, schedule)):
                hold_for(ws, schedule, error)
    for schedule in schedules:
        if schedule.spec.fault:
            _hold(ws, schedule, schedule.spec.fault)


def hold_for(ws: Workspace, schedule: Schedule, error: Exception) -> None:
    if isinstance(error, WriteRefused):
        _hold(ws, schedule, f"the store refuses a write of it ({error.cause})")
    else:
        _hold(ws, schedule, unreadable(error))


def hold_if_refused(ws: Workspace, schedule_id: int | None, error: Exception) -> None:
    """What the store refuses to one run of a schedule, it would refuse to the next."""
    if isinstance(error, WriteRefused) and (schedule := ws.store.schedules.get(schedule_id or 0)):
        hold_for(ws, schedule, error)


def unforeseen(error: Exception) -> str:
    """Enough to report it by, on one line."""
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"unforeseen {type(error).__name__}: {error} ({where.filename}, line {where.lineno})"


def _hold(ws: Workspace, schedule: Schedule, why: str) -> None:
    """The store may refuse the event, or the hold itself. As much as it takes is written."""
    for tell in (True, False):
        if not failure_of(ws, partial(carry_out, ws, hold, schedule, why, tell=tell)):
            return
    ws.store.set_aside.schedules.add(schedule.id)
    message = held_words(schedule, why)
    latest = ws.store.events.find(EventFilter(schedule_id=schedule.id), 1)
    if not latest or latest[0].message != message:
        failure_of(ws, partial(record_event, ws, "held", message, schedule))
