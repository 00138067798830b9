"""The kinds of row in the form: what each draws beside its label, and what a key does to it.

A row is a frozen picture of one value. `press` gives the new value, or None for a key that is
not the row's.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from rich.cells import cell_len

from scheduler_tui.frozen import frozen
from screens.form.rows.line_editor import edit_line
from screens.form.spans import PER_CELL, Line, Look, Span, clipped, visible, width_of

_MOST_LINES = 4


@dataclass
class Caret:
    """Where the person is within the focused row."""

    at: int = 0
    # Nothing is typed yet, so the first character replaces a short value.
    fresh: bool = True
    # In an open list: what is being searched for, and the value that Esc brings back.
    query: str | None = None
    before: str = ""
    # Among options: the start of a name, as typed so far.
    prefix: str = ""


@frozen
class Row(ABC):
    key: str
    label: str
    value: str = ""
    hint: str = ""
    # Enter passes over the rows that are not main.
    main: bool = False
    required: bool = False

    def caret(self) -> Caret:
        return Caret(len(self.value))

    @abstractmethod
    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        """Only the focused row is given a caret."""

    @abstractmethod
    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        """`typed` is the key's character, or pasted text."""

    @abstractmethod
    def keys(self) -> tuple[tuple[str, str], ...]:
        """What the footer says of this row."""


@frozen
class TextRow(Row):
    placeholder: str = ""
    short: bool = False
    # What follows the first `=` is hidden.
    masked: bool = False
    opens: Literal["editor", "calendar"] | None = None

    @property
    def has_lines(self) -> bool:
        """Then it is only shown here, and edited in a box of its own."""
        return self.opens == "editor" and "\n" in self.value

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        text = self.value
        if self.has_lines:
            return _first_lines(text, width, "field" if caret else "plain")
        if self.masked:
            name, equals, secret = text.partition("=")
            text = name + equals + "•" * (len(secret) if caret else 6)
        if caret is None:
            return [((clipped(text or self.placeholder, width), "plain" if text else "faint"),)]
        if self.short and caret.fresh and text:
            return [with_hint(((clipped(text, width), "caret"),), self.hint, width)]
        return [with_hint(field_spans(text, caret.at, self.placeholder, width), self.hint, width)]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        if self.has_lines and key != "paste":
            return None
        text, at = self.value, min(caret.at, len(self.value))
        if self.short and caret.fresh and (typed or key in ("backspace", "delete")):
            text, at = "", 0
        if typed and self.opens != "editor":
            typed = " ".join(typed.splitlines())
        edited = (
            (text[:at] + typed + text[at:], at + len(typed)) if typed else edit_line(text, at, key)
        )
        if edited is None:
            return None
        text, caret.at = edited
        caret.fresh = False
        return text

    def keys(self) -> tuple[tuple[str, str], ...]:
        opening: tuple[tuple[str, str], ...] = (("^o", self.opens),) if self.opens else ()
        if self.opens == "editor":
            opening = (("^n", "edit lines" if self.has_lines else "new line"),)
        return (("^r", "reveal"),) if self.masked else opening


@frozen
class ChoiceRow(Row):
    options: tuple[str, ...] = ()
    # A digit that is typed on it is meant for the next main row of text, such as the time.
    passes_digits: bool = False

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        lines: list[Line] = [()]
        for span in option_spans(self.options, self.value, focused=caret is not None):
            if lines[-1] and width_of((*lines[-1], span)) > width:
                lines.append(())
            lines[-1] += (span,)
        return [*lines[:-1], with_hint(lines[-1], self.hint if caret else "", width)]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        if key in ("left", "right", "space"):
            caret.prefix = ""
            return stepped(self.options, self.value, -1 if key == "left" else 1)
        if not typed:
            return None
        for prefix in (caret.prefix + typed.lower(), typed.lower()):
            if starting := tuple(each for each in self.options if each.lower().startswith(prefix)):
                caret.prefix = prefix
                # One letter again goes on to the next option that starts with it.
                return stepped(starting, self.value, 1) if len(prefix) == 1 else starting[0]
        return None

    def keys(self) -> tuple[tuple[str, str], ...]:
        return (("←→", "choose"),)


@frozen
class LeadInRow(ChoiceRow):
    """It chooses what the next row holds, so text that is typed on it is meant for that row."""


@frozen
class ChipsRow(Row):
    """Its value is the options that are on, with commas between them."""

    options: tuple[str, ...] = ()

    def caret(self) -> Caret:
        return Caret()

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        chosen, spans = self.value.split(","), list[Span]()
        for index, option in enumerate(self.options):
            look: Look = "accent" if option in chosen else "faint"
            here = caret is not None and caret.at == index
            spans += [(f"{'✓' if option in chosen else '·'}{option}", "chosen" if here else look)]
            spans += [("  " if width >= 42 else " ", "plain")]
        return [tuple(spans)]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        if key in ("left", "right"):
            caret.at = (caret.at + (1 if key == "right" else -1)) % len(self.options)
            return self.value
        if key in map(str, range(1, len(self.options) + 1)):
            caret.at = int(key) - 1
        elif key != "space":
            return None
        chosen = set(self.value.split(",")) ^ {self.options[caret.at]}
        return ",".join(option for option in self.options if option in chosen)

    def keys(self) -> tuple[tuple[str, str], ...]:
        return (("space 1-7", "toggle"),)


@frozen
class FoldRow(Row):
    """Its value is `open`, or blank. Its hint sums up what is folded away."""

    def draw(self, width: int, caret: Caret | None) -> list[Line]:
        return [((clipped("" if self.value else self.hint, width), "faint"),)]

    def press(self, caret: Caret, key: str, typed: str | None) -> str | None:
        toggled = "" if self.value else "open"
        return {"enter": toggled, "space": toggled, "right": "open", "left": ""}.get(key)

    def keys(self) -> tuple[tuple[str, str], ...]:
        return (("enter", "fold" if self.value else "unfold"),)


def _first_lines(text: str, width: int, look: Look) -> list[Line]:
    lines = text.split("\n")
    shown = lines if len(lines) <= _MOST_LINES else lines[: _MOST_LINES - 1]
    drawn: list[Line] = [((clipped(line.expandtabs(4), width), look),) for line in shown]
    more = len(lines) - len(shown)
    return [*drawn, ((f"and {more:,} more lines", "faint"),)] if more else drawn


def stepped(options: tuple[str, ...], value: str, step: int) -> str:
    if value not in options:
        return options[0 if step > 0 else -1]
    return options[(options.index(value) + step) % len(options)]


def option_spans(options: tuple[str, ...], value: str, focused: bool) -> list[Span]:
    chosen: Look = "chosen" if focused else "accent"
    return [(f"[{each}]", chosen) if each == value else (f" {each} ", "faint") for each in options]


def with_hint(line: Line, hint: str, width: int) -> Line:
    fits = hint and width_of(line) + cell_len(hint) + 2 <= width
    return (*line, (f"  {hint}", "faint")) if fits else line


def field_spans(text: str, at: int, placeholder: str, width: int) -> Line:
    """A text with its caret, scrolled so that the caret is in view."""
    if not text:
        shown = clipped(placeholder or " ", width)
        return ((shown[0], "caret"), (shown[1:], "placeholder"))
    # A mark has no cell of its own, so the caret covers the whole letter that bears it.
    end = at + 1
    while 0 < at < len(text) and not cell_len(visible(text[at])):
        at -= 1
    while end < len(text) and not cell_len(visible(text[end])):
        end += 1
    under, start = visible(text[at:end]) or " ", max(at - PER_CELL * width, 0)
    before, after = visible(text[start:at]), text[end : end + PER_CELL * width]
    room = width - cell_len(under) - min(cell_len(visible(after)), width // 4)
    if start or cell_len(before) > room:
        while before and cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    after = clipped(after, width - cell_len(before + under)) if after else ""
    return ((before, "field"), (under, "caret"), (after, "field"))
