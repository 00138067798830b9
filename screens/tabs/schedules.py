"""What the three tabs of schedules share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from rich.text import Text

from scheduler_tui.errors import BadInput
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from screens import navigation
from screens.schedule_keys import ScheduleKeys
from screens.tabs.grouped import Group, Row, grouped_rows
from screens.tabs.query import HINT, Query
from screens.tabs.schedule_text import going, schedule_detail
from screens.tabs.tab import Tab
from screens.widgets.row_list import Cell, RowList
from screens.widgets.rows import Column

# Up to this many schedules are counted and sifted again at every change of the store.
_FEW = 2000


class SchedulesTab(Tab[Row], ScheduleKeys):
    WHERE: ClassVar[ScheduleFilter]

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[Row], Sequence[Cell]],
        group: Callable[[ScheduleFilter], list[Group]],
        empty: Callable[[], Text],
    ) -> None:
        super().__init__(
            RowList(columns, cells, filter_hint=HINT, markable=True),
            lambda row: schedule_detail(self.ws, row, self.zone),
        )
        self._group = group
        self._empty = empty
        self._groups: list[Group] = []
        # What the groups were made from, if they are too dear to make each time.
        self._grouped_at: object = None

    def reload(self) -> None:
        self.rows.empty, self.rows.no_match = self._empty(), None
        latest = self.ws.store.changes.find(ChangeFilter(), 1)
        state = (self.rows.filter, latest and latest[0].id, self.ws.now().minute)
        if state != self._grouped_at:
            try:
                self._regroup(state)
            except BadInput as error:
                self._groups, self._grouped_at, self.rows.no_match = [], None, error.message
        self.rows.show(grouped_rows(self.ws, self._groups))
        self.describe_soon()

    def tick(self) -> None:
        # Output grows without any change to the store.
        if self.rows.current and going(self.rows.current.listed):
            self.describe_soon()

    def targets(self) -> list[Schedule]:
        return [row.schedule for row in self.rows.targets]

    def target(self) -> Schedule:
        return self.rows.current.schedule if self.rows.current else super().target()

    def acted(self) -> None:
        self.rows.clear_marks()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        navigation.open_schedule(self.app, event.item.id)

    def _regroup(self, state: object) -> None:
        query = Query.read(self.rows.filter)
        groups = self._group(query.schedules(self.ws, self.WHERE))
        # One-time schedules change group as they fire, so plain counts of them are never kept.
        keeps = query.status or self.WHERE.kinds == ("repeat",)
        self._grouped_at = state if keeps and sum(each.count for each in groups) > _FEW else None
        if query.status:
            sifted = ((each, query.ids_with_status(self.ws, each.where)) for each in groups)
            groups = [replace(each, count=len(ids), ids=ids) for each, ids in sifted]
        self._groups = groups
