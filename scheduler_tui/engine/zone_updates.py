"""When the zone data changes, stored next runs keep their time of day and so move."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from scheduler_tui.engine.isolation import each_schedule
from scheduler_tui.errors import BadInput
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zone_data import ZoneData, reload_zones, zone_sources
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.spool import HostFolder, write_file
from scheduler_tui.workspace.workspace import Workspace

_LOOK_EVERY = timedelta(seconds=1)
# By how much a change of rules moves a time of day, likeliest first.
_SHIFTS = [timedelta(minutes=minutes) for minutes in (0, -60, 60, -30, 30, -120, 120, -180, 180)]
# Other writers wait for the transaction.
_BATCH = 200


class ZoneUpdates:
    def __init__(self, ws: Workspace, folder: HostFolder) -> None:
        self._ws = ws
        # A file, since most updates come while no loop is running.
        self._stamp = folder.path / "zones"
        self._followed: tuple[ZoneData, ...] | None = None
        self._looked: datetime | None = None

    def follow(self) -> bool:
        """Before a step, which would find nothing to run at an outdated time. True if any moved."""
        now = self._ws.now()
        if self._looked and abs(now - self._looked) < _LOOK_EVERY:
            return False
        reload_zones()
        sources, moved = zone_sources(), 0
        # Each reload makes a new tuple, even if the version is the same.
        if sources is not self._followed and not self._ws.store.info().sealed:
            if self._followed or self._stamped() != sources[0].words:
                moved = _move_next_runs(self._ws)
                with suppress(OSError):
                    write_file(self._stamp, sources[0].words.encode(errors="replace"))
            self._followed = sources
        self._looked = now
        return bool(moved)

    def _stamped(self) -> str | None:
        with suppress(OSError):
            return self._stamp.read_text(encoding="utf-8", errors="replace")
        return None


def _move_next_runs(ws: Workspace) -> int:
    table = ws.store.schedules
    repeats = table.each(ScheduleFilter(kinds=("repeat",), finished=False))
    ids = [each.id for each in repeats if _changes(each, ws.now())]
    for start in range(0, len(ids), _BATCH):
        with ws.transaction() as now:
            batch = list(filter(None, map(table.get, ids[start : start + _BATCH])))
            each_schedule(ws, batch, lambda each: table.update(each, **_changes(each, now)))
    if ids:
        words = f"the zone data is now {zone_sources()[0].words}"
        with ws.transaction():
            record_event(
                ws, "clock_changed", f"{words}, which moved {counted(len(ids), 'schedule')}"
            )
    return len(ids)


def _changes(schedule: Schedule, now: datetime) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if schedule.spec.fault:
        return changes
    # One that cannot be worked out is held when it comes due.
    with suppress(BadInput, ValueError):
        when, next_at = schedule.spec.when, _next_at(schedule, now)
        if next_at and next_at != schedule.next_at:
            changes["next_at"] = next_at
            changes["due_at"] = schedule.due_at if schedule.parked else next_at + schedule.delay
        skips = {}
        for text, by in schedule.skips.items():
            at = datetime.fromisoformat(text)
            skips[format_instant(_counterpart(when, at) or at)] = by
        if skips != schedule.skips:
            changes["skips"] = skips
    return changes


def _next_at(schedule: Schedule, now: datetime) -> datetime | None:
    """The same run as before: still owed if its time is now past, and not made twice."""
    when, old, fired = schedule.when, schedule.next_at, schedule.fired_through
    if old is None:
        return None
    same = _counterpart(when, old)
    if same and fired and same <= fired:
        same = None
    if same and same > old:
        return same
    since = now - schedule.delay
    coming = next_occurrence(when, max(since, fired or since))
    if same == old and coming and old - coming > max(_SHIFTS):
        # No change of rules does that. A clock that was ahead does, and has its own correction.
        return old
    return min(filter(None, (same, coming)), default=None)


def _counterpart(when: When, at: datetime) -> datetime | None:
    """The occurrence that is, by today's rules, what `at` was by the old ones."""
    near = (at + shift for shift in _SHIFTS)
    return next((each for each in near if next_occurrence(when, each - INSTANT) == each), None)
