"""The quietest window of each coming day. Enter makes one a maintenance window."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.timing.durations import brief_duration, format_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.quiet.windows import (
    Disturbed,
    QuietWindow,
    quiet_windows,
    read_length,
)
from scheduler_tui.workspace.reports.selections import all_environments
from scheduler_tui.workspace.reversal import withdraw_window
from scheduler_tui.workspace.schedules.pauses import open_window
from screens.actions.maintenance_windows import window_words
from screens.base.changes import perform
from screens.base.dialogs import Prompt
from screens.base.lines import Drawing
from screens.base.text import NOTHING, clock_words, day_words, dotted, line, relative
from screens.base.theme import GOOD, QUIET, WARNING
from screens.pages.frames import ListPage
from screens.widgets.chooser import Chooser
from screens.widgets.facts import fact_lines, ruled
from screens.widgets.options import Option, matching
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("DAY", 10),
    Column("WINDOW", 11),
    Column("RUNS", 7, right=True),
    Column("WORK", 8, right=True),
    Column("DISTURBS", 20, grow=1),
)


class QuietPage(ListPage[QuietWindow]):
    DEFAULT_CSS = "QuietPage > RowList { max-height: 10; }"
    CHANGING = ON_A_ROW = ("take",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "take(False)", "make it maintenance", priority=True),
        Binding("c", "take(True)", "with catch-up", tooltip="the same, and catch up after it"),
        Binding("t", "length", "length", tooltip="look for another length"),
        Binding("e", "environment", "where", tooltip="look at one environment"),
    ]

    def __init__(self, outside: Sequence[OutsideJob] = ()) -> None:
        super().__init__("Quiet times", RowList(_COLUMNS, self._cells, key=lambda w: w.starts_at))
        self.pane.set_styles("height: 1fr; max-height: 100%;")
        self._outside = outside
        self._length = timedelta(hours=2)
        self._environment: str | None = None
        self._environments: list[str] = []
        self._asked: tuple[timedelta, str | None] | None = None

    def reload(self) -> None:
        """Reads only for a new question: runs change the store all the time, and not the answer."""
        question = self._length, self._environment
        if question == self._asked:
            return
        self._asked, zone = question, self.zone
        self._environments = [each.name for each in all_environments(self.ws)]
        self._show([], "Weighing the week…")

        def found(windows: list[QuietWindow]) -> None:
            if question == self._asked:
                self._show(windows, "No window fits in the coming week.")

        def failed(error: SchedulerError) -> None:
            self._asked = None
            self._show([], error.message)

        self.app.in_background(
            lambda ws: quiet_windows(ws, question[0], zone, question[1], self._outside),
            found,
            failed,
        )

    def details(self, item: QuietWindow) -> Drawing:
        title = f"{day_words(item.starts_at, self.zone)} {self._span(item)}"
        soon = relative(item.starts_at, self.app.now())

        def lines(width: int, height: int) -> list[Text]:
            named = [(each.name, _words(each)) for each in item.disturbed[:height]]
            facts = fact_lines(named, longest=width // 2)
            if more := len(item.disturbed[height - 1 :]):
                facts[height - 2 :] = [Text(f" and {more + 1:,} more", QUIET)]
            return [ruled(width, title, soon), *(facts or [Text(" Nothing runs then.", GOOD)])]

        return lines

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "environment":
            return len(self._environments) > 1
        return super().check_action(action, parameters)

    def action_take(self, catch_up: bool) -> None:
        if (window := self.rows.current) is None:
            return
        start, end, where = window.starts_at, window.ends_at, self._environment

        def opened(pause: Pause) -> str:
            self.finish(None)
            return f"Maintenance: no run starts {window_words(self.app, pause)}. u calls it off."

        perform(
            self.app,
            lambda ws: open_window(ws, end, start, environment=where, catch_up=catch_up),
            opened,
            words="opening a maintenance window",
            undo=withdraw_window,
        )

    def action_length(self) -> None:
        def look(length: timedelta) -> None:
            self._length = length
            self.app.reload()

        question = "How long a window do you need?"
        self.app.ask(Prompt("Quiet times", question, read_length, placeholder="30m, 2h, 1d"), look)

    def action_environment(self) -> None:
        def look(name: str) -> None:
            self._environment = name or None
            self.app.reload()

        options = [Option("", "All environments"), *(Option(n, n) for n in self._environments)]
        self.app.ask(Chooser("Quiet times", "Where?", partial(matching, options)), look)

    def _show(self, windows: list[QuietWindow], empty: str) -> None:
        where = self._environment and f"in {self._environment}"
        what = f"each day's best {format_duration(self._length)}, the quietest first"
        self.entitle("Quiet times", where, line(what, QUIET))
        self.rows.empty = empty
        self.rows.show(windows)
        self.rows.action_first()
        self.show_details()

    def _span(self, window: QuietWindow) -> str:
        return "–".join(clock_words(at, self.zone) for at in (window.starts_at, window.ends_at))

    def _cells(self, window: QuietWindow) -> list[Cell]:
        return [
            day_words(window.starts_at, self.zone),
            self._span(window),
            f"{window.starting + window.going:,}",
            brief_duration(window.work) if window.work else Text(NOTHING, QUIET),
            line(window.chiefly, QUIET) if window.disturbed else Text("nothing", GOOD),
        ]


def _words(each: Disturbed) -> Text:
    return dotted(
        Text("still going as it begins", WARNING) if each.going else None,
        counted(each.starting, "run") + " due" if each.starting else None,
        Text(f"usually {brief_duration(each.usual)}" if each.usual else "not yet timed", QUIET),
    )
