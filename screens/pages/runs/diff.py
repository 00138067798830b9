"""A run beside its schedule's last success: the settings that differ, over a diff of the output."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.runs.comparison import Comparison, compare
from screens.base.lines import Pane, spread
from screens.base.page import Page
from screens.base.text import dotted, full_time, line, outcome
from screens.base.theme import BAD, GOOD, QUIET, WARNING
from screens.pages.frames import STYLES, FactSheet
from screens.pages.schedules.change_lines import difference_facts
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, at_most, fact_lines, ruled
from screens.widgets.output.search import OutputSearch
from screens.widgets.output.view import OutputView

_COLOURS = {"-": 31, "+": 32, "@": 36}


class _Diff:
    """Gives the pager its lines, in colour."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def read(self) -> Iterator[bytes]:
        lines, self._lines = self._lines, []
        yield "".join(f"\x1b[{_COLOURS.get(each[0], 0)}m{each}\n" for each in lines).encode()


class DiffPage(Page[None]):
    scope = Scope("runs")
    CSS_PATH = STYLES
    AUTO_FOCUS = "OutputView"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "match(False)", "next", tooltip="the next match"),
        Binding("N", "match(True)", "previous", tooltip="the match before"),
        Binding("d", "back", show=False),
        Binding("t", "times", "times", tooltip="ignore dates and times, or not"),
        Binding("slash", "search", "search", tooltip="search the diff"),
        Binding("v", "settings", "view all", tooltip="the changed settings, in full"),
    ]

    def __init__(self, run: Run) -> None:
        super().__init__(f"Run {run.id}")
        self._run = run
        self._found: Comparison | None = None
        self._ignore_times = False
        self._counts = Text()
        self._facts = Pane()
        self._rule = Pane()
        self.output = OutputView(_Diff([]))
        self._search = OutputSearch(self.output)

    def body(self) -> ComposeResult:
        yield from (self._facts, self._rule, self.output, self._search)

    def on_mount(self) -> None:
        self._compare()

    def on_resize(self) -> None:
        self.tick()

    def tick(self) -> None:
        run, found = self._run, self._found
        title = Text.assemble(" ", dotted(line(run.ref, "bold", 40), f"run {run.id}", "diff"))
        result = outcome(run, self.app.now())
        self.heading.show_fitted(lambda width: [spread(title, result, width - 1)])
        facts: list[Fact] = []
        if found:
            when = full_time(found.success.planned_at, self.zone)
            facts.append(("against", dotted(f"run {found.success.id}, the last success", when)))
            changed = difference_facts(*found.settings, self.zone)
            facts += changed or [("settings", Text("the same", QUIET))]
        lines = at_most(fact_lines(facts), max(2, self.app.size.height // 3), "v shows all")
        self._facts.styles.height = len(lines)
        self._facts.show(*lines)

    def on_output_view_moved(self) -> None:
        output = self.output
        note = dotted(
            line(f"no “{output.search[:24]}”", WARNING)
            if output.search and output.found is None
            else None,
            Text("times ignored", QUIET) if self._ignore_times else None,
            self._counts,
            None if output.shows_the_end else Text(f"{output.percent}%", QUIET),
        )
        self._rule.draw(lambda width, height: [ruled(width, "Output", note)])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        found = self._found
        changed = found and found.settings[0] != found.settings[1]
        return bool({"match": self.output.search, "settings": changed}.get(action, True))

    def action_search(self) -> None:
        self._search.open()

    def action_match(self, backwards: bool) -> None:
        self.output.next_match(backwards=backwards)

    def action_times(self) -> None:
        self._ignore_times = not self._ignore_times
        self._compare()

    def action_settings(self) -> None:
        if self._found:
            facts = difference_facts(*self._found.settings, self.zone, whole=True)
            self.app.push_screen(FactSheet("Changed settings", facts))

    def _compare(self) -> None:
        ignoring = self._ignore_times
        self.output.placeholder = "Comparing…"
        self.app.in_background(
            lambda ws: compare(ws, find_run(ws, self._run.id), ignore_times=ignoring),
            partial(self._show, ignoring),
            self._explain,
        )

    def _show(self, ignoring: bool, found: Comparison) -> None:
        if self.is_attached and ignoring == self._ignore_times:
            self._found, self._run = found, found.run
            signs = [each[0] for each in found.lines[2:]]
            self._counts = Text.assemble(
                (f"-{signs.count('-'):,}", BAD), " ", (f"+{signs.count('+'):,}", GOOD)
            )
            self.output.placeholder = "Both printed the same."
            self.output.start_over(_Diff(found.lines[2:]))
            self.tick()

    def _explain(self, error: SchedulerError) -> None:
        if self.is_attached:
            self.output.placeholder = f"{str(error)[:1].upper()}{str(error)[1:]}."
            self.output.redraw()
