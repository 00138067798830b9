"""Pauses of one schedule, and maintenance windows over an environment or everything."""

from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.model.change import snapshot
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.pause import FOREVER, Pause
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.access import authorize, authorize_everywhere, authorize_in
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.schedules.edits import require_not_deleted
from scheduler_tui.workspace.workspace import Workspace


def pause_schedule(
    ws: Workspace,
    ref: Ref,
    until: datetime,
    start: datetime | None = None,
    *,
    catch_up: bool = False,
) -> Pause:
    """Takes the place of any pause that the schedule has."""
    with ws.transaction():
        schedule = find_schedule(ws, ref)
        authorize(ws, schedule.spec)
        require_not_deleted(schedule)
        if schedule.finished_at:
            raise Conflict(f"{schedule.ref} is finished; there is nothing to pause")
        end_own_pauses(ws, schedule)
        pause = _add(ws, start, until, catch_up, schedule_id=schedule.id)
        before = snapshot(schedule)
        record_change(ws, "pause", schedule.name, before, before | _fields(pause), schedule.id)
        return pause


def open_window(
    ws: Workspace,
    until: datetime,
    start: datetime | None = None,
    *,
    environment: str | None = None,
    catch_up: bool = False,
) -> Pause:
    with ws.transaction():
        _authorize_window(ws, environment)
        pause = _add(ws, start, until, catch_up, environment=environment)
        record_change(ws, "pause", _subject(pause), None, _fields(pause))
        return pause


def close_window(ws: Workspace, window_id: int) -> Pause:
    """Ends a maintenance window early, or calls off one that has not begun."""
    with ws.transaction():
        pause = next((each for each in windows(ws) if each.id == window_id), None)
        if pause is None:
            raise NotFound(f"there is no maintenance window {window_id} now or ahead")
        _authorize_window(ws, pause.environment)
        end_pause(ws, pause)
        record_change(ws, "unpause", _subject(pause), _fields(pause), None)
        return pause


def close_open_windows(ws: Workspace) -> list[Pause]:
    """Those that are still to come stay."""
    with ws.transaction() as now:
        return [close_window(ws, window.id) for window in windows(ws) if window.covers(now)]


def windows(ws: Workspace) -> list[Pause]:
    """The maintenance windows that are open or still to come, soonest first."""
    pauses = ws.store.pauses.ending_after(ws.now())
    found = [each for each in pauses if each.schedule_id is None and each.ends_at != FOREVER]
    return sorted(found, key=lambda pause: pause.starts_at)


def end_own_pauses(ws: Workspace, schedule: Schedule) -> bool:
    """Returns whether it had any."""
    own = ws.store.pauses.of_schedule(schedule.id, ws.now())
    for pause in own:
        end_pause(ws, pause)
    return bool(own)


def end_pause(ws: Workspace, pause: Pause) -> None:
    """What it covered stays on record, so that none of that counts as missed."""
    now = ws.now()
    if pause.starts_at >= now:
        ws.store.pauses.remove(pause)
    else:
        ws.store.pauses.update(pause, ends_at=now)
    # Whatever another pause still covers is put off again when the loop looks at it.
    ws.store.schedules.unpark(now, pause.schedule_id)
    ws.store.tasks.unpark(now)


def _add(
    ws: Workspace, start: datetime | None, until: datetime, catch_up: bool, **scope: Any
) -> Pause:
    start = max(start or ws.now(), ws.now())
    if not start < until < FOREVER:
        raise BadInput("must be in the future, and after the pause's start", field="until")
    return ws.store.pauses.add(
        Pause(
            starts_at=start,
            ends_at=until,
            catch_up=catch_up,
            actor=ws.actor,
            reason=ws.reason,
            **scope,
        )
    )


def _authorize_window(ws: Workspace, environment: str | None) -> None:
    if environment:
        authorize_in(ws, environment)
    else:
        authorize_everywhere(ws)


def _subject(pause: Pause) -> str:
    return f"environment {pause.environment}" if pause.environment else "all schedules"


def _fields(pause: Pause) -> Fields:
    span = {
        "paused_from": format_instant(pause.starts_at),
        "paused_until": format_instant(pause.ends_at),
    }
    return {**span, "catch_up": True} if pause.catch_up else span
