"""The line above a list in which its filter is typed."""

from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Label

from screens.base.entry import Entry

if TYPE_CHECKING:
    from screens.widgets.row_list import RowList


class FilterBox(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "keep the filter", priority=True),
        Binding("escape", "cancel", "clear it"),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self, rows: "RowList[Any]", hint: str) -> None:
        self._rows = rows
        self._entry = Entry(rows.filter, placeholder=hint)
        super().__init__(Label("/"), self._entry)

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self._entry)

    def on_input_changed(self, event: Entry.Changed) -> None:
        event.stop()
        self._rows.set_filter(event.value.strip())

    def action_move(self, rows: int) -> None:
        self._rows.action_move(rows)

    def action_keep(self) -> None:
        self._rows.set_filter(self._entry.value.strip())
        self.screen.set_focus(self._rows)
        self.display = bool(self._rows.filter)

    def action_cancel(self) -> None:
        self._entry.value = ""
        self.action_keep()
