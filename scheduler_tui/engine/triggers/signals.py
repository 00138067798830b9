"""Hands the signals that passes have sent to their schedules."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from scheduler_tui.engine.isolation import each_schedule
from scheduler_tui.engine.peers import require_may_work
from scheduler_tui.errors import WriteRefused
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.triggers import Signal
from scheduler_tui.planner.triggers import hear
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace

_AT_ONCE = 256


@contextmanager
def beside_passes(ws: Workspace, name: str) -> Iterator[None]:
    """Inside it, a schedule may be changed once it is locked."""
    with ws.within(ws.store.beside_passes(name)) as info:
        require_may_work(ws, info, None)
        yield


def deliver_signals(ws: Workspace, horizon: datetime | None) -> None:
    """A signal goes in the commit that notes it, so a crash neither loses nor repeats it."""
    try:
        with beside_passes(ws, "signals"):
            _hear(ws, *_take(ws), horizon)
    except WriteRefused:
        with ws.transaction():
            schedules, signals = _take(ws)
            each_schedule(ws, schedules, lambda each: _hear(ws, [each], signals, horizon))


def _take(ws: Workspace) -> tuple[list[Schedule], list[Signal]]:
    signals = ws.store.triggers.take_signals(_AT_ONCE)
    return ws.store.triggers.lock({each.schedule_id for each in signals}), signals


def _hear(
    ws: Workspace, schedules: list[Schedule], signals: list[Signal], horizon: datetime | None
) -> None:
    with planning(ws, horizon) as plan:
        for schedule in schedules:
            hear(plan, schedule, (each for each in signals if each.schedule_id == schedule.id))
