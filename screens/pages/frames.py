"""The shapes that pages take: a list over a pane of details, and a sheet to read."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Generic

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from screens.base.lines import Drawing, Pane
from screens.base.page import Dialog, Page
from screens.base.text import block, dotted, line
from screens.base.theme import QUIET
from screens.widgets.facts import Fact
from screens.widgets.row_list import RowList
from screens.widgets.rows import Item

STYLES = Path(__file__).with_name("pages.tcss")
FIND = Binding("f", "find", "find text", tooltip="find text in all output")

_LONGEST_VALUE = 70_000


class ListPage(Page[None], Generic[Item]):
    # Actions that need a row under the cursor.
    ON_A_ROW: ClassVar[Sequence[str]] = ()

    def __init__(self, title: str, rows: RowList[Item]) -> None:
        super().__init__(title)
        self.rows = rows
        self.pane = Pane(classes="details")

    def body(self) -> ComposeResult:
        yield self.rows
        yield self.pane

    def details(self, item: Item) -> Drawing:
        """Reads what the pane shows of the row under the cursor."""
        return lambda width, height: ()

    def entitle(self, title: str, *notes: Text | str | None) -> None:
        self.heading.show(Text.assemble(" ", dotted(line(title, "bold", 60), *notes)))

    def show_details(self) -> None:
        item = self.rows.current
        with self.app.reading():
            self.pane.draw((lambda width, height: ()) if item is None else self.details(item))
        self.refresh_bindings()

    def on_row_list_highlighted(self) -> None:
        self.show_details()

    def action_find(self) -> None:
        self.app.open("search")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in self.ON_A_ROW and self.rows.current is None:
            return False
        return super().check_action(action, parameters)


class FactSheet(Dialog[None]):
    """Facts in full, however long."""

    CSS_PATH = STYLES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,v", "back", "close"),
        Binding("j", "scroll(1)", "scroll", key_display="j k"),
        Binding("k", "scroll(-1)", show=False),
    ]

    def __init__(self, title: str, facts: Sequence[Fact]) -> None:
        super().__init__(title)
        self._facts = facts

    def body(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(max_width=18, overflow="fold")
        table.add_column(overflow="fold")
        for label, value in self._facts:
            shown = block(value, limit=_LONGEST_VALUE) if isinstance(value, str) else value
            table.add_row(block(label, QUIET), Text.assemble(shown))
        with VerticalScroll():
            yield Static(table)

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)
