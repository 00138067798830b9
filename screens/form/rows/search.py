"""A row whose value is picked from a list, which typing narrows."""

from collections.abc import Callable, Sequence
from dataclasses import field

from rich.cells import cell_len

from scheduler_tui.frozen import frozen
from screens.form.rows.kinds import Caret, Row, field_spans, with_hint
from screens.form.rows.line_editor import edit_line
from screens.form.spans import Line, clipped
from screens.widgets.options import Option

_SHOWN = 5


@frozen
class SearchRow(Row):
    """While the list is open its highlighted option is the value, so the preview follows it.

    With no option to match, the value is what was typed.
    """

    search: Callable[[str], Sequence[Option[str]]] = field(default=lambda query: (), compare=False)
    placeholder: str = ""
    # How the value reads, if not as itself.
    shown: str = ""
    nothing: str = "nothing matches"

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        text = clipped(self.shown or self.value or self.placeholder, width)
        if caret is None:
            return [((text, "plain" if self.value or self.shown else "faint"),)]
        if caret.query is None:
            return [with_hint(((text, "caret"),), self.hint, width)]
        options = self.search(caret.query)
        box = field_spans(caret.query, len(caret.query), "type to search", width)
        first = max(0, min(caret.at - _SHOWN // 2, len(options) - _SHOWN))
        place = f"{caret.at + 1} of {len(options)}" if options else self.nothing
        shown = options[first : first + _SHOWN]
        column = min(max((cell_len(each.label) for each in shown), default=0), width - 2)
        return [
            with_hint(box, place, width),
            *(
                _option_line(option, index == caret.at, column, width)
                for index, option in enumerate(shown, first)
            ),
        ]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        if caret.query is None:
            return self._open(caret, key, typed)
        if key in ("enter", "escape"):
            caret.query = None
            return self.value if key == "enter" else caret.before
        if key in ("up", "down"):
            if not (count := len(self.search(caret.query))):
                return None
            caret.at = (caret.at + (1 if key == "down" else -1)) % count
        elif typed:
            caret.query, caret.at = caret.query + " ".join(typed.splitlines()), 0
        elif edited := edit_line(caret.query, len(caret.query), key):
            caret.query, caret.at = edited[0], 0
        else:
            return None
        options = self.search(caret.query)
        return options[min(caret.at, len(options) - 1)].value if options else caret.query

    def keys(self) -> tuple[tuple[str, str], ...]:
        return (("space", "list"),)

    def _open(self, caret: Caret, key: str, typed: str | None) -> str | None:
        if not typed and key not in ("ctrl+o", "backspace", "right"):
            return None
        caret.query, caret.before = "", self.value
        if typed and key != "space":
            return self.press(caret, key, typed)
        values = [option.value for option in self.search("")]
        caret.at = values.index(self.value) if self.value in values else 0
        return values[caret.at] if values else self.value


def _option_line(option: Option[str], highlighted: bool, column: int, width: int) -> Line:
    label = clipped(option.label, column)
    label = f"{'›' if highlighted else ' '} {label}{' ' * (column - cell_len(label))}"
    room = width - column - 4
    detail = f"  {clipped(option.detail, room)}" if option.detail and room > 1 else ""
    return ((label, "chosen" if highlighted else "plain"), (detail, "faint"))
