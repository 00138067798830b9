"""A run's steps as its graph, one to a row, under a rule that sums them up."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain, pairwise

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from scheduler_tui.formats.flow_graph import GraphLine, graph_lines
from scheduler_tui.formats.step_words import tally_words
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.run import Run
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.flows.progress import StepView, longest_path
from scheduler_tui.workspace.runs.approvals import Question
from screens.base.text import line, one_line
from screens.base.theme import QUIET
from screens.pages.flow_lines import drawn, step_mark, step_text, step_title, took_words
from screens.widgets.facts import ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_LEAST_TITLE = 12
_ON_LONGEST_PATH = "*"


class StepList(RowList[GraphLine]):
    def __init__(self) -> None:
        super().__init__((), self._cells_of, key=lambda row: row.step.index, id="steps")
        self.display = False
        self.views: Sequence[StepView] = ()
        self.questions: Sequence[Question] = ()
        self._flow: Flow | None = None
        self._lines_of_graph: list[GraphLine] = []
        self._title_room = 0
        self._path: dict[int, timedelta] = {}

    @property
    def view(self) -> StepView | None:
        """Of the step under the cursor."""
        return self.views[self.current.step.index] if self.current else None

    @property
    def question(self) -> Question:
        """That of the step under the cursor, or else the first. It is the one that is shown."""
        view = self.view
        here = (each for each in self.questions if view and each.task == view.task)
        called = (each for each in self.questions if view and each.run.id == view.called_run)
        return next(chain(here, called), self.questions[0])

    @property
    def has_a_wait(self) -> bool:
        return any(each.task and each.task.wake_at and not each.finished_at for each in self.views)

    def follow(self, run: Run, flow: Flow, views: Sequence[StepView]) -> None:
        self.views = views
        if self._flow is None:
            self._flow, self.display = flow, True
            self._lines_of_graph = graph_lines(flow)
            self._fit_titles(flow)
            self.show(self._lines_of_graph)
            asking = (each.step.index for each in views if each.question)
            self.select(next(asking, min(run.step, len(views) - 1)))

    def redraw(self) -> None:
        now, flow = self.app.now(), self._flow
        path = longest_path(self.views, flow, now) if flow and self._has_branches else []
        self._path = {each.step.index: each.duration(now) or timedelta() for each in path}
        self.show(self.rows)

    def rule(self, width: int) -> Text:
        total = sum(self._path.values(), timedelta())
        path = f"{_ON_LONGEST_PATH} longest path {brief_duration(total)}" if total else ""
        tally = tally_words(Counter(each.state for each in self.views))
        return ruled(
            width, Text.assemble(("Steps", "bold"), " ", (tally, QUIET)), line(path, QUIET)
        )

    @property
    def _has_branches(self) -> bool:
        steps = self._flow.in_order if self._flow else ()
        return any(one.index not in other.needs for one, other in pairwise(steps))

    def on_resize(self) -> None:
        if self._flow:
            self._fit_titles(self._flow)
        super().on_resize()

    def _fit_titles(self, flow: Flow) -> None:
        first = self._lines_of_graph[0]
        lanes = len(first.left + first.right) + 2
        widest = max(cell_len(one_line(step_title(each))) for each in flow.steps)
        self._title_room = min(widest, max(_LEAST_TITLE, self.app.size.width * 9 // 20 - lanes))
        title, took = Column("", lanes + self._title_room), Column("", 9, right=True)
        self.set_columns((title, took, Column("", 8, grow=1)))

    def _title(self, step: Step) -> str:
        """Cut in the middle, since long names mostly differ at their ends."""
        title, room = one_line(step_title(step)), self._title_room
        if cell_len(title) <= room:
            return title
        end = title[-(room // 3) :]
        return f"{set_cell_size(title, room - cell_len(end) - 1)}…{end}"

    def _cells_of(self, row: GraphLine) -> list[Cell]:
        view, now = self.views[row.step.index], self.app.now()
        is_on_path = row.step.index in self._path
        style = "bold" if is_on_path else "" if view.task else QUIET
        return [
            Text.assemble(drawn(row, step_mark(view.state)), " ", (self._title(row.step), style)),
            Text(f"{took_words(view, now)} {_ON_LONGEST_PATH if is_on_path else ' '}"),
            step_text(view, now, self.zone),
        ]
