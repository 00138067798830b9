"""Lines of styled text, and a widget that redraws only those that changed.

The form is a few of these in place of a widget for each field, so it opens at once and a key
costs no layout.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Literal, get_args

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

Look = Literal[
    "plain", "strong", "faint", "accent", "error", "warning", "good", "struck",
    "field", "placeholder", "caret", "chosen",
]  # fmt: skip
Span = tuple[str, Look]
Line = tuple[Span, ...]

_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SIGNS = {"\n": "↵", "\t": "→", "\x1b": "␛"}


def visible(text: str) -> str:
    """One sign for each control character, so that a caret's place stays true."""
    return _UNSEEN.sub(lambda match: _SIGNS.get(match[0], "�"), text)


def clipped(text: str, width: int) -> str:
    text = visible(text[: 2 * width + 2])
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def width_of(line: Sequence[Span]) -> int:
    return sum(cell_len(text) for text, _ in line)


@lru_cache(maxsize=128)
def wrapped(text: str, look: Look, width: int, lead: str = "", most: int = 4) -> tuple[Line, ...]:
    """At most `most` lines, the later ones indented under the text after `lead`."""
    room = max(width - cell_len(lead), 8)
    parts = [part.plain for part in Content(visible(text[: (most + 1) * room])).wrap(room)]
    if len(parts) > most:
        parts[most - 1 :] = [clipped(" ".join(parts[most - 1 :]), room)]
    leads = [lead, *[" " * cell_len(lead)] * most]
    return tuple(((start + part, look),) for start, part in zip(leads, parts, strict=False))


class Lines(Widget):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"lines--{look}" for look in get_args(Look)}
    DEFAULT_CSS = """
    Lines {
        & > .lines--strong { text-style: bold; }
        & > .lines--faint { text-style: dim; }
        & > .lines--accent { color: $text-primary; text-style: bold; }
        & > .lines--error { color: $text-error; }
        & > .lines--warning { color: $text-warning; }
        & > .lines--good { color: $text-success; }
        & > .lines--struck { text-style: dim strike; }
        & > .lines--field { text-style: underline; }
        & > .lines--placeholder { text-style: dim underline; }
        & > .lines--caret { text-style: reverse; }
        & > .lines--chosen { color: $text-primary; text-style: bold reverse; }
    }
    """

    lines: Sequence[Line] = ()

    @property
    def text(self) -> str:
        return "\n".join("".join(text for text, _ in line).rstrip() for line in self.lines)

    def show(self, lines: Sequence[Line]) -> None:
        old, self.lines = self.lines, lines
        changed = [
            Region(0, y, self.size.width, 1)
            for y in range(max(len(old), len(lines)))
            if old[y : y + 1] != lines[y : y + 1]
        ]
        if changed:
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else ()
        strip = Strip(
            Segment(visible(text), self.get_component_rich_style(f"lines--{look}"))
            for text, look in line
        )
        return strip.adjust_cell_length(self.size.width, self.rich_style)
