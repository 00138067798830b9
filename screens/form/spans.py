"""Lines as plain tuples of text and look, which are cheap to make, compare and cache.

The form draws its rows as such lines, in place of a widget for each field. So it opens at once,
and a key costs no layout.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.content import Content

from screens.base.text import clean
from screens.base.theme import ACCENT, BAD, GOOD, KEY, QUIET, WARNING

Look = Literal[
    "plain", "strong", "faint", "accent", "error", "warning", "good", "struck",
    "field", "placeholder", "caret", "chosen", "sign",
]  # fmt: skip
Span = tuple[str, Look]
Line = tuple[Span, ...]

STYLES: dict[Look, str] = {
    "plain": "",
    "strong": "bold",
    "faint": QUIET,
    "accent": KEY,
    "error": BAD,
    "warning": WARNING,
    "good": GOOD,
    "struck": f"{QUIET} strike",
    "field": "underline",
    "placeholder": f"{QUIET} underline",
    "caret": "reverse",
    "chosen": f"{ACCENT} reverse",
    "sign": ACCENT,
}

# The most characters that a cell is taken to hold: a letter, and the marks over and under it.
PER_CELL = 4
# A quoted example, such as a cron expression, is misread when it is split over two lines.
_QUOTED = re.compile(r"(?<!\w)'[^']{1,30}'(?!\w)")
# Looks like a space, but wrapping takes it for a letter.
_TIE = "\N{BRAILLE PATTERN BLANK}"


def visible(text: str) -> str:
    """One sign for each control character, so that a caret's place stays true."""
    return clean(text.replace("\n", "⏎").replace("\t", "→"))


def as_text(line: Line) -> Text:
    return Text.assemble(*((visible(text), STYLES[look]) for text, look in line))


def clipped(text: str, width: int) -> str:
    text = visible(text[: PER_CELL * (width + 1)])
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def width_of(line: Sequence[Span]) -> int:
    return sum(cell_len(text) for text, _ in line)


def filling(line: Line, width: int) -> Line:
    """Exactly `width` cells wide, with an ellipsis if it was cut, and safe to draw."""
    spans = [(visible(text), look) for text, look in line if text]
    if (spare := width - width_of(spans)) >= 0:
        return (*spans, (" " * spare, "plain")) if spare else tuple(spans)
    while spans and width_of(spans[:-1]) >= width:
        spans.pop()
    if spans:
        text, look = spans.pop()
        spans.append((set_cell_size(text, width - width_of(spans) - 1) + "…", look))
    return tuple(spans)


@lru_cache(maxsize=128)
def wrapped(text: str, look: Look, width: int, lead: str = "", most: int = 4) -> tuple[Line, ...]:
    """At most `most` lines, the later ones indented under the text after `lead`."""
    room = max(width - cell_len(lead), 8)
    tied = _QUOTED.sub(
        lambda found: found[0].replace(" ", _TIE), text[: PER_CELL * (most + 1) * room]
    )
    parts = [part.plain.replace(_TIE, " ") for part in Content(visible(tied)).wrap(room)]
    if len(parts) > most:
        parts[most - 1 :] = [clipped(" ".join(parts[most - 1 :]), room)]
    leads = [lead, *[" " * cell_len(lead)] * most]
    return tuple(((start + part, look),) for start, part in zip(leads, parts, strict=False))
