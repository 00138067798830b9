"""Schedules in another order than the store's own, which is by flow and name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scheduler_tui.model.pause import PauseIndex
from scheduler_tui.model.schedule import ScheduleFilter, SortKey
from scheduler_tui.workspace.reports.forecast import next_run
from scheduler_tui.workspace.workspace import Workspace

# What comes first in each order, and in its reverse.
FIRST: dict[SortKey, tuple[str, str]] = {
    "name": ("A to Z", "Z to A"),
    "next": ("soonest to run first", "last to run first"),
    "last": ("latest run first", "longest without a run first"),
    "failures": ("most failures in a row first", "fewest failures in a row first"),
    "duration": ("longest last run first", "shortest last run first"),
}


class Order(NamedTuple):
    by: SortKey
    reverse: bool = False

    @property
    def words(self) -> str:
        return FIRST[self.by][self.reverse]


def ids_in_order(
    ws: Workspace, where: ScheduleFilter, order: Order, among: Sequence[int] | None = None
) -> list[int]:
    """Those that have no such value, as when they have never run, come last in both directions."""
    values = ws.store.schedules.sort_values(where, order.by)
    if order.by == "next":
        values |= _put_off(ws, where, values)
    ids = list(values) if among is None else [id for id in among if id in values]
    known = [id for id in ids if values[id] is not None]
    descending = (order.by not in ("name", "next")) != order.reverse
    known.sort(key=values.__getitem__, reverse=descending)
    return known + [id for id in ids if values[id] is None]


def _put_off(ws: Workspace, where: ScheduleFilter, due: dict[int, Any]) -> dict[int, Any]:
    """The next runs that a skip or a pause may move. No other schedule need be read."""
    table, now = ws.store.schedules, ws.now()
    pauses = PauseIndex(ws.store.pauses.ending_after(now))
    moved = {*table.ids(replace(where, diverted=True)), *pauses.by_schedule}
    for window in pauses.windows:
        end = window.ends_at.timestamp()
        inside = table.ids(replace(where, environment=window.environment))
        moved.update(id for id in inside if (due.get(id) or end) < end)
    times = {}
    for each in table.several([id for id in due if id in moved and due[id]]):
        try:
            at = next_run(each, pauses.of(each.id, each.environment), now)
        except Exception:  # As in a listing: a zone that the system has dropped, or a damaged row.
            at = None
        times[each.id] = at and at.timestamp()
    return times
