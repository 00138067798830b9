"""One step of a run: its own output, or its items."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.formats.flow_graph import manner_words
from scheduler_tui.formats.step_words import item_value, items_words, without_label
from scheduler_tui.model.run import UNFINISHED, Run
from scheduler_tui.model.task import Task
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.flows.progress import (
    StepView,
    attempts_at,
    called_run,
    flow_followed,
    items_of,
    steps_of,
)
from scheduler_tui.workspace.reports.selections import kept_run
from scheduler_tui.workspace.runs.output import attempt_tail
from screens.base.lines import Drawing, Pane
from screens.base.navigation import open_run
from screens.base.page import Page
from screens.base.text import dotted, line, printed_lines, state_text
from screens.base.theme import BAD, QUIET
from screens.pages.flow_lines import step_text, step_title
from screens.pages.frames import STYLES, FactSheet, ListPage
from screens.pages.runs.run_facts import attempt_fact
from screens.pages.runs.run_output import RunOutput
from screens.runtime.actions_taken import Scope
from screens.runtime.base_app import BaseApp
from screens.widgets.facts import Fact, at_most, fact_lines, ruled
from screens.widgets.output.search import OutputSearch
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column, PagedRows

_ATTEMPTS_SHOWN = 3
_ITEM_COLUMNS = (
    Column("ITEM", 6, right=True),
    Column("VALUE", 20, grow=1),
    Column("STATE", 11),
    Column("TOOK", 7, right=True),
    Column("NOTE", 16, grow=1),
)


def open_step(app: BaseApp, run: Run, view: StepView) -> None:
    if view.items:
        app.push_screen(ItemsPage(run, view))
    elif view.called_run:
        open_run(app, view.called_run)
    else:
        app.push_screen(StepPage(run, view))


class StepPage(Page[None]):
    scope = Scope("runs")
    CSS_PATH = STYLES
    AUTO_FOCUS = "OutputView"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "match(False)", "next", tooltip="the next match"),
        Binding("N", "match(True)", "previous", tooltip="the match before"),
        Binding("slash", "search", "search", tooltip="search the output"),
        Binding("v", "whole", "view all", tooltip="these facts in full"),
    ]

    def __init__(self, run: Run, view: StepView, item: Task | None = None) -> None:
        super().__init__()
        self._run, self._view, self._item = run, view, item
        self._told: list[Fact] = []
        self._facts = Pane()
        number = item.item if item else None
        self.output = RunOutput(self.ws, run.id, view.step.ref, number)
        self._search = OutputSearch(self.output)

    def body(self) -> ComposeResult:
        yield from (self._facts, self.output, self._search)

    def reload(self) -> None:
        view = self._view = _afresh(self, self._run, self._view)
        item = f"item {self._item.item}" if self._item else None
        title = line(step_title(view.step), "bold", 40)
        self.heading.show(
            Text.assemble(" ", dotted(title, item, f"run {self._run.id} of {self._run.ref}"))
        )
        self._told = self._facts_of(view)
        lines = at_most(fact_lines(self._told), max(2, self.app.size.height // 2), "v shows all")
        self._facts.styles.height = len(lines) + 1
        self._facts.draw(lambda width, height: [*lines, ruled(width, "Output")])
        is_over = view.state not in ("pending", *UNFINISHED)
        self.output.follow(
            view.attempts,
            is_printing=view.state == "running",
            placeholder="It printed nothing." if is_over else "Nothing printed yet.",
        )

    def tick(self) -> None:
        if self._view.state in UNFINISHED:
            self.reload()

    def on_output_view_moved(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "match" or bool(self.output.search)

    def action_search(self) -> None:
        self._search.open()

    def action_match(self, backwards: bool) -> None:
        self.output.next_match(backwards=backwards)

    def action_whole(self) -> None:
        self.app.push_screen(FactSheet(step_title(self._view.step), self._told))

    def _facts_of(self, view: StepView) -> list[Fact]:
        now, flow = self.app.now(), flow_followed(self.ws, self._run)
        task = self._item or view.task
        attempts = attempts_at(self.ws, task)[-_ATTEMPTS_SHOWN:] if task else []
        note = step_text(view, now, self.zone).plain
        facts: list[Fact] = [
            ("does", view.words),
            ("item", item_value(self._item) if self._item else ""),
            ("needs", ", ".join(flow.needs_of(view.step)) if flow else ""),
            ("how", "; ".join(manner_words(view.step))),
            ("state", "" if self._item or attempts else view.state.replace("_", " ")),
            ("note", "" if self._item or note.endswith(view.words) else note),
            *((f"attempt {a.number}", attempt_fact(a, now, self.zone)[1]) for a in attempts),
        ]
        return [(label, words) for label, words in facts if words]


class ItemsPage(ListPage[Task]):
    """Those that failed come first, then those under way."""

    scope = Scope("runs")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "output", "all output", tooltip="the output of all its items")
    ]

    def __init__(self, run: Run, view: StepView) -> None:
        super().__init__("", RowList(_ITEM_COLUMNS, self._cells))
        self._run, self._view = run, view

    def reload(self) -> None:
        view = self._view = _afresh(self, self._run, self._view)
        made = view.items.total() - view.items["pending"] - view.items["not_reached"]
        self.rows.show(PagedRows(made, lambda limit, at: items_of(self.ws, view, limit, at)))
        self.entitle(step_title(view.step), items_words(view))
        self.show_details()

    def details(self, item: Task) -> Drawing:
        attempts = attempts_at(self.ws, item)
        tail = printed_lines(attempt_tail(self.ws, attempts[-1], 4096)) if attempts else []
        lines = [Text(f" {each}") for each in tail]
        if item.error and item.reason != "exit":
            lines.append(line(f" {without_label(self._view, item.error)}", BAD))
        lines = lines or [Text(" no output", QUIET)]
        return lambda width, height: [ruled(width, item_value(item)), *lines[-max(1, height - 1) :]]

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if called := called_run(event.item):
            open_run(self.app, called)
        else:
            self.app.push_screen(StepPage(self._run, self._view, event.item))

    def action_output(self) -> None:
        self.app.push_screen(StepPage(self._run, self._view))

    def _cells(self, item: Task) -> list[Cell]:
        attempts = attempts_at(self.ws, item)
        began = next((each.started_at for each in attempts if each.started_at), None)
        where = attempts[-1].whereabouts if attempts else None
        return [
            Text(str(item.item), QUIET),
            item_value(item),
            state_text(item.state),
            brief_duration((item.finished_at or self.app.now()) - began) if began else "",
            without_label(self._view, item.error or item.note or where),
        ]


def _afresh(page: Page[None], run: Run, view: StepView) -> StepView:
    """The old one, once the run is no longer kept."""
    kept = kept_run(page.ws, run.id)
    return steps_of(page.ws, kept)[view.step.index] if kept else view
