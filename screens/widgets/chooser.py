"""A dialog for picking one thing from many by typing a part of its name."""

from collections.abc import Callable
from operator import attrgetter
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from screens.base.entry import Entry
from screens.base.page import Dialog, Result
from screens.base.text import line
from screens.base.theme import QUIET
from screens.widgets.options import Option
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (Column("", 20, grow=1), Column("", 12, drop=1, right=True))


class Chooser(Dialog[Result]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "move(1)", "move", key_display="↑↓"),
        Binding("up,ctrl+p", "move(-1)", show=False),
        Binding("enter", "choose", "choose", priority=True),
        Binding("escape", "back", "cancel"),
    ]

    def __init__(self, title: str, hint: str, find: Callable[[str], list[Option[Result]]]) -> None:
        super().__init__(title)
        self._find = find
        self._typed: str | None = None
        self._entry = Entry(placeholder=hint)
        self._rows: RowList[Option[Result]] = RowList(
            _COLUMNS, _cells, key=attrgetter("label", "detail"), empty="Nothing matches."
        )
        self._rows.can_focus = False

    def body(self) -> ComposeResult:
        yield self._entry
        yield self._rows

    def reload(self) -> None:
        if self._typed != self._entry.value:
            self._rows.show(self._find(self._entry.value))
            self._rows.action_first()
            self._typed = self._entry.value

    def on_input_changed(self) -> None:
        with self.app.reading():
            self.reload()

    def on_row_list_chosen(self) -> None:
        self.action_choose()

    def action_move(self, rows: int) -> None:
        self._rows.action_move(rows)

    def action_choose(self) -> None:
        self.reload()
        if option := self._rows.current:
            self.finish(option.value)


def _cells(option: Option[Result]) -> list[str | Text]:
    return [option.label, line(option.detail, QUIET)]
