"""A field of one line."""

from textual.widgets import Input

from screens.base.text import one_line

_LONGEST = 2000


class Entry(Input):
    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        # A blinking cursor would keep a slow link busy.
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        """Pasted text can hold control codes."""
        return one_line(value, _LONGEST)
