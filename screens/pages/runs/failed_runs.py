"""The runs in the inbox, one by one: those of a group, or all."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.failures.group import FailureGroup, gist
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.selections import select_runs
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import near_time, state_text
from screens.base.theme import QUIET
from screens.pages.frames import FIND
from screens.pages.runs.inbox_frame import EMPTY, HINT, InboxFrame
from screens.widgets.detail import run_detail
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, stored_rows

_COLUMNS = (
    Column("RUN", 7, right=True),
    Column("NAME", 16, grow=2, most=60, lends=True),
    Column("ENV", 10, drop=2),
    Column("RESULT", 11, drop=1),
    Column("ENDED", 12, lends=True),
    Column("ERROR", 24, grow=3),
)


class FailedRunsPage(InboxFrame[Run]):
    CHANGING = ("deal", "deal_with_all")
    ON_A_ROW = ("deal", "deal_with_all", "schedule")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "deal('resubmit')", "resubmit", tooltip="run it again"),
        Binding("d", "deal('dismiss')", "dismiss", tooltip="take it off the inbox"),
        Binding("R", "deal_with_all('resubmit')", "resubmit all", tooltip="resubmit all listed"),
        Binding("D", "deal_with_all('dismiss')", "dismiss all", tooltip="dismiss all listed"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
        FIND,
    ]

    def __init__(self, group: FailureGroup | None = None, typed: str = "") -> None:
        """`typed` is the filter under which the group was counted."""
        # The runs of a group have one error, which the pane shows.
        columns = _COLUMNS[:-1] if group else _COLUMNS
        empty = "No run of this group is left in the inbox." if group else EMPTY
        rows = RowList(columns, self._cells, empty=empty, filter_hint=HINT, marks_for="r d")
        super().__init__("Inbox", rows)
        self._group, self._typed = group, typed
        if group:
            self.within = "of this group"

    def reload(self) -> None:
        try:
            self.rows.show(stored_rows(select_runs(self.ws, self.listed())))
        except BadInput as error:
            self.rows.no_match = error.message
            self.rows.show(())
        count = counted(len(self.rows.rows), "failed run")
        matching = self._typed and f"matching “{self._typed}”"
        self.entitle("Inbox", count, matching, self._group and gist(self._group.line))
        self.show_details()

    def listed(self, typed: str = "") -> RunFilter:
        keys = (self._group.id,) if self._group else ()
        return replace(super().listed(self._typed), symptom_keys=keys)

    def details(self, item: Run) -> Drawing:
        return run_detail(self.ws, item, self.app.now()).lines

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        open_run(self.app, event.item.id)

    def action_schedule(self) -> None:
        if (run := self.rows.current) and run.schedule_id:
            open_schedule(self.app, run.schedule_id)

    def action_deal(self, verb: str) -> None:
        self.deal(verb, [run.id for run in self.rows.targets])

    def _cells(self, run: Run) -> list[Cell]:
        cells: list[Cell] = [
            Text(str(run.id), QUIET),
            run.ref,
            run.environment,
            state_text(run.state),
            near_time(run.finished_at or run.planned_at, self.app.now(), self.zone),
            gist(run.symptom or ""),
        ]
        return cells[: len(self.rows.columns)]
