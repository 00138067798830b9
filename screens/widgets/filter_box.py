"""The line above a list in which its filter is typed."""

from typing import ClassVar, Protocol

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Label

from screens.base.entry import Entry


class Filtered(Protocol):
    """The list that it belongs to."""

    filter: str

    def set_filter(self, text: str) -> None: ...
    def action_move(self, rows: int) -> None: ...
    def take_focus(self) -> None: ...


class FilterBox(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "keep the filter", priority=True),
        Binding("escape", "cancel", "clear it"),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self, rows: Filtered, hint: str) -> None:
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
        self._rows.take_focus()
        self.display = bool(self._rows.filter)

    def action_cancel(self) -> None:
        self._entry.value = ""
        self.action_keep()
