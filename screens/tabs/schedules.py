"""What the three tabs of schedules share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, SortKey
from scheduler_tui.workspace.reports.ordering import Order
from scheduler_tui.workspace.reports.selections import latest_change_id
from screens.actions.schedule_keys import ScheduleKeys
from screens.base import navigation
from screens.tabs.status_filter import StatusFilter, arranged
from screens.tabs.tab import Tab
from screens.widgets.chooser import Chooser
from screens.widgets.groups import Group, Row, grouped_rows
from screens.widgets.options import Option, matching
from screens.widgets.query import HINT, Query
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column
from screens.widgets.schedule_text import schedule_detail

# Up to this many schedules are counted and filtered again at every change of the store.
_FEW = 2000
_FEW_TO_SORT = 300


class SchedulesTab(Tab[Row], ScheduleKeys):
    WHERE: ClassVar[ScheduleFilter]
    SORTS: ClassVar[Sequence[SortKey]] = ("name", "next", "last")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("O", "sort", "sort the list", show=False)]

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[Row], Sequence[Cell]],
        group: Callable[[ScheduleFilter], list[Group]],
        empty: Callable[[], Text],
    ) -> None:
        super().__init__(
            RowList(columns, cells, filter_hint=HINT, marks_for="e t r s S o p m d x L"),
            lambda row: schedule_detail(self.ws, row, self.zone),
        )
        self.order: Order | None = None
        self._group = group
        self._empty = empty
        self._groups: list[Group] = []
        # What the groups were made from, if they are too slow to make each time.
        self._grouped_at: object = None
        self._status_filter = StatusFilter(self, self._take_filtered)

    def reload(self) -> None:
        self.rows.empty = self._empty()
        moment = (latest_change_id(self.ws), self.ws.now().minute)
        if (self.rows.filter, moment) != self._grouped_at:
            try:
                self._regroup(moment)
            except BadInput as error:
                self._groups, self._grouped_at, self.rows.no_match = [], None, error.message
        self.rows.show(grouped_rows(self.ws, self._groups))
        self.describe_soon()

    def tick(self) -> None:
        # Output grows without any change to the store.
        if self.rows.current and self.rows.current.listed.current_run:
            self.describe_soon()

    def targets(self) -> list[Schedule]:
        return [self.rows.current.schedule] if self.rows.current else []

    def marked_list(self) -> RowList[Row]:
        return self.rows

    def action_sort(self) -> None:
        orders = [Order(by, reverse) for reverse in (False, True) for by in self.SORTS]
        options: list[Option[tuple[Order | None]]] = [
            Option((each,), each.words[0].upper() + each.words[1:], each.by) for each in orders
        ]
        if self.order:
            options.insert(0, Option((None,), "The usual order"))
        chooser = Chooser("Sort", ", ".join(self.SORTS), partial(matching, options))
        self.app.ask(chooser, lambda chosen: self.sort_by(*chosen))

    def sort_by(self, order: Order | None) -> None:
        self.order, self._grouped_at = order, None
        self.rows.start_over()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        navigation.open_schedule(self.app, event.item.id)

    def _regroup(self, moment: object) -> None:
        query = Query.read(self.rows.filter)
        where = query.schedules(self.ws, self.WHERE)
        groups, self.rows.no_match = self._group(where), None
        are_many = sum(each.count for each in groups) > (_FEW_TO_SORT if self.order else _FEW)
        wanted = query.conditions() if query.status else []
        if (wanted or self.order) and are_many:
            answer = self._status_filter.answer(groups, wanted, self.order, where, moment)
            groups, self.rows.no_match = ([], answer) if isinstance(answer, str) else (answer, None)
        else:
            groups = arranged(self.ws, groups, wanted, self.order)
        # One-time schedules change group as they fire, so plain counts of them are never kept.
        keeps = are_many and (wanted or self.order or self.WHERE.kinds == ("repeat",))
        self._groups, self._grouped_at = groups, (self.rows.filter, moment) if keeps else None

    def _take_filtered(self) -> None:
        self._grouped_at = None
        self.app.reload()
