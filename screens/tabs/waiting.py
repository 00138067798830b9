"""Runs that wait for an approval, and then those that are paused at a wait."""

from textwrap import wrap
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.flow_graph import manner_words
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.flows.progress import current_step, outermost_run
from scheduler_tui.workspace.runs.approvals import Question, questions_of
from screens.actions.approvals import approve, reject
from screens.actions.runs import resume_runs, stop_runs
from screens.base import navigation, text
from screens.base.text import dotted
from screens.base.theme import QUIET, WARNING
from screens.tabs.tab import Tab
from screens.widgets.detail import Detail, last_words
from screens.widgets.query import ASKING, PAUSED, Query
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, Rows, joined
from screens.widgets.schedule_text import data_entries, work_words

_COLUMNS = (
    Column("RUN", 7, drop=4),
    Column("NAME", 13, grow=2, most=34),
    Column("STEP", 10, grow=1, most=24),
    Column("WAKES", 12),
    Column("", 7, drop=2, lends=True),
    Column("QUESTION OR VARIABLES", 24, grow=4),
)


class WaitingTab(Tab[Run]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "approve", "approve"),
        Binding("X", "reject", "reject"),
        Binding("r", "resume", "resume now"),
        Binding("x", "stop", "stop"),
        Binding("l", "output", "output", tooltip="steps and output"),
    ]
    CHANGING = ("approve", "reject", "resume", "stop")

    def __init__(self) -> None:
        hint = "text   env:prod   op:notify"
        super().__init__(
            RowList(_COLUMNS, self._cells, filter_hint=hint, marks_for="r x"), self._detail
        )
        # By run, as they were last shown. So a key answers the question that was read.
        self._asked: dict[int, list[Question]] = {}

    def reload(self) -> None:
        self.rows.no_match = None
        self.rows.empty = self.empty_words(
            "No run is waiting.",
            "A flow's run pauses here at an approve, wait_for or wait_until step. It holds no"
            " process, and keeps its place through a restart.",
        )
        try:
            query = Query.read(self.rows.filter)
            rows: Rows[Run] = joined(query.runs(self.ws, ASKING), query.runs(self.ws, PAUSED))
        except BadInput as error:
            rows, self.rows.no_match = (), error.message
        self._asked.clear()
        self.rows.show(rows)
        self.refresh_bindings()
        self.describe_soon()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if (run := self.rows.current) is None:
            return False
        asks = bool(self._asked.get(run.id))
        possible = {"approve": asks, "reject": asks, "resume": not asks or bool(self.rows.marks)}
        return possible.get(action, True) and super().check_action(action, parameters)

    def on_row_list_highlighted(self) -> None:
        self.refresh_bindings()

    def action_approve(self) -> None:
        if run := self.rows.current:
            approve(self.app, self._asked[run.id][0])

    def action_reject(self) -> None:
        if run := self.rows.current:
            reject(self.app, self._asked[run.id][0])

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
        if asked := self._questions(run):
            return [
                Text(str(run.id), QUIET),
                run.ref,
                asked[0].step.label,
                Text("on approval", f"bold {WARNING}"),
                "",
                asked[0].text,
            ]
        return [
            Text(str(run.id), QUIET),
            run.ref,
            self._step(run),
            text.near_time(run.wake_at, now, self.zone) if run.wake_at else text.NOTHING,
            Text(text.relative(run.wake_at, now), QUIET) if run.wake_at else "",
            " ".join(data_entries(run.variables)),
        ]

    def _questions(self, run: Run) -> list[Question]:
        """A flow that it called has a row of its own."""
        if run.id not in self._asked:
            found = questions_of(self.ws, run)
            self._asked[run.id] = [each for each in found if each.run.id == run.id]
        return self._asked[run.id]

    def _question_detail(self, run: Run, asked: Question, others: int) -> Detail:
        until, room = asked.task.due_at, self.size.width - 2
        caller = outermost_run(self.ws, run)
        about = dotted(
            f"called by run {caller.id} of {caller.ref}" if run.called_by else None,
            f"in {run.environment}",
            f"at step {asked.step.label}",
            *manner_words(asked.step),
            f"{counted(others, 'more question')} after this" if others else None,
        )
        words = wrap(text.one_line(asked.text, 2000), max(20, room), max_lines=3, placeholder="…")
        return Detail(
            dotted(text.line(run.ref, "bold"), f"run {run.id}"),
            Text(f"times out {text.full_time(until, self.zone)}" if until else ""),
            [*(text.line(each, f"bold {WARNING}") for each in words), about],
            [text.line(entry) for entry in data_entries(run.variables)],
            last_words(self.ws, run),
        )

    def _step(self, run: Run) -> str:
        step = current_step(self.ws, run)
        return step.label if step else str(run.step)

    def _detail(self, run: Run) -> Detail:
        if asked := self._questions(run):
            return self._question_detail(run, asked[0], len(asked) - 1)
        began, version = run.started_at, f"v{run.version}" if run.version else None
        return Detail(
            dotted(text.line(run.ref, "bold"), f"run {run.id}"),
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
