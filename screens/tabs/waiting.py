"""Runs that are paused at a wait."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.workspace.flows.progress import current_step
from screens.actions.runs import resume_runs, stop_runs
from screens.base import navigation, text
from screens.base.text import dotted
from screens.base.theme import QUIET
from screens.tabs.tab import Tab
from screens.widgets.detail import Detail, last_words
from screens.widgets.query import Query
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column
from screens.widgets.schedule_text import data_entries, work_words

_COLUMNS = (
    Column("RUN", 7, drop=4),
    Column("NAME", 13, grow=2, most=34),
    Column("STEP", 10, grow=1, most=24),
    Column("WAKES", 12),
    Column("", 7, drop=2),
    Column("VARIABLES", 24, grow=4, drop=3),
)


class WaitingTab(Tab[Run]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "resume", "resume now"),
        Binding("x", "stop", "stop"),
        Binding("l", "output", "output", tooltip="steps and output"),
    ]
    CHANGING = ("resume", "stop")

    def __init__(self) -> None:
        hint = "text   env:prod   op:notify"
        super().__init__(
            RowList(_COLUMNS, self._cells, filter_hint=hint, marks_for="r x"), self._detail
        )

    def reload(self) -> None:
        self.rows.no_match = None
        self.rows.empty = self.empty_words(
            "No run is waiting.",
            "A flow's run pauses here at a wait_for or wait_until step. It holds no process,"
            " and goes on by itself, also after a restart.",
        )
        try:
            rows = Query.read(self.rows.filter).runs(self.ws, RunFilter(states=("waiting",)))
        except BadInput as error:
            rows, self.rows.no_match = (), error.message
        self.rows.show(rows)
        self.describe_soon()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.rows.current is not None and super().check_action(action, parameters)

    def on_row_list_chosen(self) -> None:
        self.action_output()

    def action_output(self) -> None:
        if run := self.rows.current:
            navigation.open_run(self.app, run.id)

    def action_resume(self) -> None:
        resume_runs(self.app, self._taken())

    def action_stop(self) -> None:
        stop_runs(self.app, self._taken())

    def _taken(self) -> list[Run]:
        runs = self.rows.targets
        self.rows.clear_marks()
        return runs

    def _cells(self, run: Run) -> list[Cell]:
        now = self.app.now()
        return [
            Text(str(run.id), QUIET),
            run.name,
            self._step(run),
            text.near_time(run.wake_at, now, self.zone) if run.wake_at else text.NOTHING,
            Text(text.relative(run.wake_at, now), QUIET) if run.wake_at else "",
            " ".join(data_entries(run.variables)),
        ]

    def _step(self, run: Run) -> str:
        step = current_step(self.ws, run)
        return step.label if step else str(run.step)

    def _detail(self, run: Run) -> Detail:
        began, version = run.started_at, f"v{run.version}" if run.version else None
        return Detail(
            dotted(text.line(run.name, "bold"), f"run {run.id}"),
            Text(f"wakes {text.full_time(run.wake_at, self.zone)}" if run.wake_at else ""),
            [
                dotted(
                    work_words(run.spec),
                    version,
                    f"in {run.environment}",
                    f"at step {self._step(run)}",
                    f"began {text.near_time(began, self.app.now(), self.zone)}" if began else None,
                )
            ],
            [text.line(entry) for entry in data_entries(run.variables)],
            last_words(self.ws, run),
        )
