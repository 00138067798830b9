"""Every run, newest first."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.failures.group import gist
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import near_time, state_text
from screens.base.theme import QUIET
from screens.pages.frames import FIND, ListPage
from screens.pages.runs.run_facts import counts_words, late_words, missed_words
from screens.runtime.actions_taken import Scope
from screens.widgets.detail import run_detail
from screens.widgets.query import Query
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("RUN", 7, right=True, lends=True),
    Column("NAME", 16, grow=1, most=36),
    Column("RESULT", 11),
    Column("PLANNED", 12, lends=True),
    Column("TOOK", 7, right=True, lends=True),
    Column("NOTE", 12, grow=1, drop=1),
)
_EMPTY = "Nothing has run yet. Every run shows here, newest first."


class AllRunsPage(ListPage[Run]):
    scope = Scope("runs")
    ON_A_ROW = ("schedule",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "rules", "rules' runs", tooltip="show or hide rules' own runs"),
        FIND,
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
    ]

    def __init__(self) -> None:
        hint = "name or error   status:failed   env:prod"
        super().__init__("Runs", RowList(_COLUMNS, self._cells, empty=_EMPTY, filter_hint=hint))
        self._of_rules = False

    def reload(self) -> None:
        query, where = Query.read(self.rows.filter), RunFilter(without_rules=not self._of_rules)
        on_top = self.rows.index == 0
        try:
            where = replace(where, states=query.states(), symptoms_too=True)
            self.rows.show(query.runs(self.ws, where))
        except BadInput as error:
            self.rows.no_match = error.message
            self.rows.show(())
        if on_top:
            self.rows.go_to(0)
        hidden = None if self._of_rules else Text("rules' own are hidden", QUIET)
        self.entitle("Runs", counted(len(self.rows.rows), "run"), hidden)
        self.show_details()

    def details(self, item: Run) -> Drawing:
        return run_detail(self.ws, item, self.app.now()).lines

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        open_run(self.app, event.item.id)

    def action_rules(self) -> None:
        self._of_rules = not self._of_rules
        self.reload()

    def action_schedule(self) -> None:
        if (run := self.rows.current) and run.schedule_id:
            open_schedule(self.app, run.schedule_id)

    def _cells(self, run: Run) -> list[Cell]:
        now = self.app.now()
        took = run.duration(now)
        error = gist(run.symptom) if run.symptom else run.error
        note = error or missed_words(run, self.zone) or counts_words(run) or late_words(run)
        return [
            str(run.id),
            run.ref,
            state_text(run.state),
            near_time(run.planned_at, now, self.zone),
            "" if took is None else brief_duration(took),
            note or "",
        ]
