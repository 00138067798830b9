"""A text of several lines, edited as one."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from scheduler_tui.model.output.control_codes import UNSAFE
from screens.base.page import Dialog
from screens.form.terminal import edit_in_editor


def can_show(text: str) -> bool:
    """A TextArea would pass control codes on to the terminal."""
    return not UNSAFE.search(text.replace("\t", ""))


class _Area(TextArea):
    def edit(self, edit: Edit) -> EditResult:
        """Pasted text can hold control codes."""
        edit.text = UNSAFE.sub(lambda found: found[0] * (found[0] in "\t\r"), edit.text)
        return super().edit(edit)


class ScriptEditor(Dialog[str]):
    """Leaving keeps the text, which is saved only with the form."""

    CSS_PATH = "dialogs.tcss"
    SCOPED_CSS = False
    unsaved = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+s", "back", "back to the form"),
        Binding("ctrl+z", "take_back", "undo", priority=True),
        Binding("ctrl+o", "open", "$EDITOR"),
    ]

    def __init__(self, title: str, text: str, suffix: str, at: int, typed: str) -> None:
        """`typed` goes in at the caret's place, `at`."""
        super().__init__(title)
        self._suffix, self._typed = suffix, typed
        self._area = _Area(text, show_line_numbers=True, compact=True, highlight_cursor_line=False)
        self._area.cursor_blink = False
        *above, line = text[:at].split("\n")
        self._area.cursor_location = len(above), len(line)

    def body(self) -> ComposeResult:
        yield self._area

    def on_mount(self) -> None:
        self._area.insert(self._typed)

    def action_back(self) -> None:
        self.finish(self._area.text.rstrip("\n"))

    def action_take_back(self) -> None:
        self._area.undo()

    def action_open(self) -> None:
        self.finish(edit_in_editor(self.app, self._area.text, self._suffix))
