"""The line in which a search of the output is typed."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Label

from screens.base.entry import Entry
from screens.widgets.output.view import OutputView

_LONGEST = 200


class OutputSearch(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "keep", "keep the search", priority=True),
        Binding("escape", "cancel", "clear it"),
    ]

    def __init__(self, output: OutputView) -> None:
        self._output = output
        self._entry = Entry(placeholder="words to find in the output")
        self._entry.max_length = _LONGEST
        super().__init__(Label("/"), self._entry)
        self.display = False

    def open(self) -> None:
        self.display = True
        self._entry.value = ""
        self.screen.set_focus(self._entry)

    def on_input_changed(self, event: Entry.Changed) -> None:
        event.stop()
        # Keys typed ahead would each cost a search of their own.
        if self._entry.value != self._output.search:
            self._output.look_for(self._entry.value)

    def action_keep(self) -> None:
        self.screen.set_focus(self._output)
        self.display = False

    def action_cancel(self) -> None:
        self._entry.value = ""
        self.action_keep()
