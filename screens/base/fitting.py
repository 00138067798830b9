"""Fits a text to a width, and makes it part of a line."""

from functools import lru_cache
from itertools import pairwise

from rich.segment import Segment
from rich.style import Style, StyleType
from rich.text import Text


def fitted(text: Text | str, width: int, right: bool = False) -> Text:
    """Exactly `width` cells wide, with an ellipsis if it was cut."""
    text = Text(text) if isinstance(text, str) else text.copy()
    if width <= 0:
        return Text()
    text.truncate(width, overflow="ellipsis")
    (text.pad_left if right else text.pad_right)(width - text.cell_len)
    return text


def segments_of(text: Text | str, base: Style, width: int, right: bool = False) -> list[Segment]:
    """As `fitted`, on a widget's style. It is run for each cell drawn, so it copies little."""
    text = Text(text) if isinstance(text, str) else text
    if (spare := width - text.cell_len) < 0:
        text, spare = fitted(text, width), 0
    plain, spans, own = text.plain, text.spans, text.style
    cuts = sorted({0, len(plain), *(cut for span in spans for cut in span[:2])})
    segments = [
        Segment(piece, layered(base, own, *[look for a, b, look in spans if a <= start < b]))
        for start, end in pairwise(cuts)
        if (piece := plain[start:end])
    ]
    padding = [Segment(" " * spare, base)] if spare else []
    return padding + segments if right else segments + padding


@lru_cache(maxsize=512)
def layered(*styles: StyleType) -> Style:
    return Style.combine(Style.parse(each) if isinstance(each, str) else each for each in styles)
