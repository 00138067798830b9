"""The form's rows on screen: focus, scrolling, and the keys that go to a row."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from screens.base.text import key_hint
from screens.form.layout import Section
from screens.form.line_view import LineView
from screens.form.rows.kinds import Caret, ChoiceRow, FoldRow, LeadInRow, Row, TextRow
from screens.form.spans import Line, clipped, filling, width_of, wrapped

_TITLE, _LABEL = 6, 14
_MARGIN = _TITLE + _LABEL + 1
_LEAST_ERROR = 30
_LIST_KEYS = (("↑↓", "choose"), ("enter", "take"), ("esc", "close the list"))

Keys = tuple[tuple[str, str], ...]


class Sheet(LineView, can_focus=True):
    """It holds no values: it reports each change, and is then given the rows anew."""

    # Only listed in the help: `take_key` handles these keys.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, f"press('{keys.split(',')[0]}')", words, show=False)
        for keys, words in (
            ("enter", "the next main field"),
            ("down,tab", "the next field"),
            ("up", "the field before"),
            ("pagedown,pageup", "the next part, or the one before"),
            ("right,left", "choose; or type its name"),
            ("space", "toggle, unfold or list"),
            ("ctrl+w,ctrl+u", "delete a word, or all"),
        )
    ]

    def __init__(
        self,
        changed: Callable[[str, str], None],
        picked: Callable[[str], None],
        entered: Callable[[str], None],
    ) -> None:
        """Each is given a row's key: on a new value, a choice from its list, and on focus."""
        super().__init__()
        self._changed, self._picked, self._entered = changed, picked, entered
        self._rows: list[Row] = []
        self._titles: dict[str, str] = {}
        self._errors: Mapping[str, str] = {}
        self._brief = False
        self._index = self._top = 0
        self._keys_by_line: list[str] = []
        self.caret = Caret()

    @property
    def row(self) -> Row:
        return self._rows[self._index]

    @property
    def key(self) -> str:
        """Of the focused row; blank until there are rows."""
        return self.row.key if self._rows else ""

    @property
    def rows(self) -> dict[str, Row]:
        return {row.key: row for row in self._rows}

    def fill(self, sections: list[Section], errors: Mapping[str, str], brief: bool) -> None:
        """With `brief`, an error in the row being typed stays on its line, so no row jumps."""
        focused = self.key
        self._rows = [row for _, rows in sections for row in rows]
        self._titles = {rows[0].key: title for title, rows in sections if rows}
        self._errors, self._brief = errors, brief
        keys = list(self.rows)
        self._index = keys.index(focused) if focused in keys else min(self._index, len(keys) - 1)
        if self.row.key != focused:
            self.caret = self.row.caret()
        self._lay_out()

    def go_to(self, key: str) -> None:
        self._index = list(self.rows).index(key)
        self.caret = self.row.caret()
        self._entered(key)

    def on_resize(self) -> None:
        self._lay_out()

    def take_key(self, key: events.Key) -> bool:
        # A no-break space is not printable, and dropping it would join two words in silence.
        is_text = key.is_printable or (key.character or "") >= "\N{NO-BREAK SPACE}"
        return self._press(key.key, key.character if is_text else None)

    def action_press(self, key: str) -> None:
        self._press(key, None)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        text = event.text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
        self._press("paste", text)

    def on_click(self, event: events.Click) -> None:
        if event.y < len(self._keys_by_line):
            self.go_to(self._keys_by_line[event.y])

    def on_mouse_scroll_down(self) -> None:
        self._press("down", None)

    def on_mouse_scroll_up(self) -> None:
        self._press("up", None)

    def _press(self, key: str, typed: str | None) -> bool:
        if isinstance(self.row, LeadInRow) and typed and key != "space":
            self.go_to(self._rows[self._index + 1].key)
        if (
            isinstance(self.row, ChoiceRow)
            and self.row.passes_digits
            and (typed or "")[:1].isdigit()
        ):
            later = (each for each in self._rows[self._index :] if isinstance(each, TextRow))
            self.go_to(next((each.key for each in later if each.main and each.short), self.key))
        row, listing = self.row, self.caret.query is not None
        accepted = listing and key in ("enter", "tab")
        value = row.press(self.caret, "enter" if accepted else key, typed)
        if value is not None:
            self._changed(row.key, value)
        if accepted:
            self._picked(row.key)
            if self.row.key != row.key:
                return True
        target = self._target(key) if value is None or accepted else None
        if target:
            self.go_to(target.key)
        return value is not None or target is not None

    def _target(self, key: str) -> Row | None:
        before, after = self._rows[: self._index], self._rows[self._index + 1 :]
        match key:
            case "down" | "tab":
                choices = after + before
            case "up" | "shift+tab":
                choices = (after + before)[::-1]
            case "enter":
                # In a list, the next item comes first.
                listed = "." in self.row.key and self.row.value and not self.row.main
                choices = ([] if listed else [row for row in after if row.main]) + after
            case "pagedown":
                choices = [row for row in after if row.key in self._titles] + after[-1:]
            case "pageup":
                choices = [row for row in reversed(before) if row.key in self._titles]
            case _:
                return None
        return choices[0] if choices else self.row

    def _lay_out(self) -> None:
        width, height = self.painted_size
        if not (width and self._rows):
            return
        blocks, brief = [], self._brief and not self.caret.fresh
        for index, row in enumerate(self._rows):
            title, error = self._titles.get(row.key, ""), self._errors.get(row.key, "")
            if index == self._index:
                blocks.append(_row_lines(row, title, error, width, self.caret, brief))
            else:
                blocks.append(_resting_lines(row, title, error, width))
        spaced = height >= 26
        lines: list[tuple[str, Line]] = []
        for index, (row, block) in enumerate(zip(self._rows, blocks, strict=True)):
            if spaced and row.key in self._titles:
                lines.append((row.key, ()))
            if index == self._index:
                first, last = len(lines), len(lines) + len(block)
            lines += [(row.key, line) for line in block]
        # One line past the focused row stays in view, for the sign that there is more.
        self._top = min(max(self._top, last + 1 - height), first - 1, len(lines) - height)
        self._top = max(self._top, 0)
        in_view = lines[self._top : self._top + height]
        self._keys_by_line = [key for key, _ in in_view]
        shown = [line for _, line in in_view]
        if self._top:
            shown[0] = _signed(shown[0], "↑ more ", width)
        if self._top + height < len(lines):
            shown[-1] = _signed(shown[-1], "↓ more ", width)
        self.show(shown)


@lru_cache(maxsize=8)
def _signed(line: Line, sign: str, width: int) -> Line:
    return (*filling(line, width - len(sign) - 1), (" ", "plain"), (sign, "sign"))


def key_line(sheet: Sheet, common: Keys) -> Text:
    """A form's footer: the focused row's keys, and then those that work on any row."""
    own = sheet.row.keys()
    keys = (*own, *(each for each in common if each[0] not in dict(own)), ("f1", "help"))
    return _hints(keys if sheet.caret.query is None else _LIST_KEYS)


@cache
def _hints(keys: Keys) -> Text:
    return Text.assemble(" ", Text("  ").join(key_hint(*each) for each in keys))


@lru_cache(maxsize=256)
def _resting_lines(row: Row, title: str, error: str, width: int) -> tuple[Line, ...]:
    return _row_lines(row, title, error, width, None)


def _row_lines(
    row: Row, title: str, error: str, width: int, caret: Caret | None, brief: bool = False
) -> tuple[Line, ...]:
    room = max(width - _MARGIN - 2, 8)
    label = clipped(row.label, _LABEL - row.required) + "*" * row.required
    if isinstance(row, FoldRow):
        label += " ▾" if row.value else " ▸"
    margin: Line = (
        (f" {title}".ljust(_TITLE - 1), "strong"),
        (" ›" if caret else "  ", "accent"),
        (set_cell_size(label, _LABEL + 1), "accent" if caret else "error" if error else "plain"),
    )
    first, *rest = (replace(row, hint="") if error and caret else row).draw(room, caret)
    spare = room - width_of(first)
    if error and brief and spare >= _LEAST_ERROR:
        first += ((clipped(f"  ✗ {error}", spare), "error"),)
    elif error and not (caret and caret.query is not None):
        rest += wrapped(error, "error", room, "✗ ")
    indent: Line = ((" " * (_MARGIN + 1), "plain"),)
    return ((*margin, *first), *((*indent, *line) for line in rest))
