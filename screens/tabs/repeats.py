"""Repeats, grouped by flow."""

from dataclasses import replace

from rich.text import Text

from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.reports.ordering import FIRST, Order
from scheduler_tui.workspace.reports.selections import count_by_flow, select_schedules
from screens.base import text
from screens.base.theme import BAD, QUIET
from screens.tabs.schedules import SchedulesTab
from screens.widgets.groups import Group, Row
from screens.widgets.row_line import Cell
from screens.widgets.rows import Column
from screens.widgets.schedule_text import data_entries, name_cell, next_cell, status_cell

_COLUMNS = (
    Column("NAME", 18, grow=2, most=34, lends=True),
    Column("WHEN", 22, grow=4, most=48, drop=2, lends=True, yields_to=17),
    Column("NEXT", 8),
    Column("", 12, drop=3, lends=True),
    Column("LAST", 7, drop=4),
    Column("LAST 10", 10, drop=1),
    Column("STATUS", 11),
    Column("TAGS", 12, grow=1, most=24, drop=6, lends=True),
    Column("PID", 7, drop=5, lends=True),
    Column("STEP AND DATA", 28, grow=2, drop=7, lends=True),
)
_RETITLED = {"last": {"NEXT": "LAST", "LAST": "NEXT"}, "duration": {"NEXT": "TOOK"}}


class RepeatsTab(SchedulesTab):
    WHERE = ScheduleFilter(kinds=("repeat",))
    SORTS = tuple(FIRST)

    def __init__(self) -> None:
        super().__init__(_COLUMNS, self._cells, self._by_flow, self._nothing_yet)

    def sort_by(self, order: Order | None) -> None:
        """What the list is sorted by must be in view, so it may take the place of NEXT."""
        titles = _RETITLED.get(order.by if order else "", {})
        self.rows.columns = [
            replace(each, title=titles.get(each.title, each.title)) for each in _COLUMNS
        ]
        super().sort_by(order)

    def _by_flow(self, where: ScheduleFilter) -> list[Group]:
        if self.order:
            return [Group("", where, select_schedules(self.ws, where).count())]
        counts = count_by_flow(self.ws, where)
        commands = "Commands" if any(counts) else ""
        return [
            Group(flow or commands, replace(where, flows=(flow,)), count)
            for flow, count in counts.items()
        ]

    def _nothing_yet(self) -> Text:
        return self.empty_words(
            "No repeats yet.",
            "A repeat runs a command or a flow again and again: every few minutes, on weekdays"
            " at nine, after other jobs, for each new file, or on request.",
            ("n", "makes one"),
            ("T", "shows what cron, at and systemd run on this machine"),
        )

    def _cells(self, row: Row) -> list[Cell]:
        listed, spec, now = row.listed, row.schedule.spec, self.app.now()
        last, run = listed.last_run, listed.current_run
        start = [f"from {spec.start_step}"] if spec.start_step else []
        ago = text.relative(last.started_at, now) if last and last.started_at else ""
        near = text.near_time(listed.next_run, now, self.zone) if listed.next_run else ""
        times: list[Cell] = [next_cell(listed, now), Text(near, QUIET), Text(ago, QUIET)]
        if self.order and self.order.by == "last":
            times = [ago or text.NOTHING, "", times[0]]
        elif self.order and self.order.by == "duration":
            times[:2] = text.NOTHING if listed.took is None else brief_duration(listed.took), ""
        return [
            # Sorted, it has no heading to tell of its flow.
            row.schedule.ref if self.order and spec.flow else name_cell(row),
            text.line(listed.status_reason, BAD) if listed.status == "held" else listed.when,
            *times,
            text.dots(listed.recent),
            status_cell(listed, now),
            Text(" ".join(spec.tags), QUIET),
            str(run.pid) if run and run.executing and run.pid else "",
            " ".join(start + data_entries(spec.data)),
        ]
