"""Turns a job's bytes into rows on the screen: wrapped, in colour, with no other control codes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.cells import chop_cells
from rich.text import Text

from scheduler_tui.model.output.control_codes import UNSAFE
from screens.base.text import clean
from screens.widgets.output.scrollback import Scrollback

_COLOUR = r"\x1b\[[0-9;]{0,64}m"
_SEQUENCE = re.compile(
    rf"({_COLOUR})"
    r"|\x1b\[[0-?]*[ -/]*[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)"
    r"|\x1b[ -/]*[0-~]"
    r"|\x07"
)
_CONTROL = re.compile(rf"({_COLOUR}|\t)|{UNSAFE.pattern}")
_COLOUR_BYTES = re.compile(_COLOUR.encode())
# How far back a colour that is still in force is looked for.
_COLOUR_REACH = 2048


class Place(NamedTuple):
    """A row: the piece of output that it belongs to, and its number within that."""

    piece: int
    row: int


class OutputRows:
    def __init__(self, scrollback: Scrollback, width: int) -> None:
        self._scrollback = scrollback
        self.width = max(2, width)

    def forwards(self, place: Place) -> Iterator[Place]:
        """From this row on."""
        start, row = self.settled(place)
        while start < self._scrollback.end:
            yield from (Place(start, each) for each in range(row, self._height(start)))
            start, row = self._scrollback.piece_at(start)[1], 0

    def backwards(self, place: Place | None) -> Iterator[Place]:
        """The rows before this one, or before the end."""
        start, row = self.settled(place) if place else (self._scrollback.end, 0)
        while True:
            yield from (Place(start, each) for each in reversed(range(row)))
            if start <= self._scrollback.start:
                return
            start = self._scrollback.piece_at(start - 1)[0]
            row = self._height(start)

    def back(self, place: Place | None, rows: int) -> Place:
        passed = list(islice(self.backwards(place), rows))
        return passed[-1] if passed else place or Place(self._scrollback.start, 0)

    def settled(self, place: Place) -> Place:
        """The nearest row that exists, since output is dropped and overwritten."""
        kept = self._scrollback
        if not kept.start <= place.piece < kept.end:
            return Place(kept.start if place.piece < kept.start else kept.end, 0)
        start = kept.piece_at(place.piece)[0]
        return Place(start, min(place.row, self._height(start) - 1))

    def locate(self, offset: int) -> tuple[Place, int]:
        """The row that shows this byte, and the byte's place among its piece's characters."""
        start = self._scrollback.piece_at(offset)[0]
        column = len(_decoded(b"", self._scrollback.between(start, offset)))
        breaks = self._layout(start)[1]
        return Place(start, sum(at <= column for at in breaks[1:-1])), column

    def row(self, place: Place) -> tuple[Text, int, int]:
        """The text of its whole piece, and where in that the row starts and ends."""
        text, breaks = self._layout(place.piece)
        return text, breaks[place.row], breaks[place.row + 1]

    def _height(self, start: int) -> int:
        return len(self._layout(start)[1]) - 1

    def _layout(self, start: int) -> tuple[Text, list[int]]:
        kept = self._scrollback
        colours = b"".join(_COLOUR_BYTES.findall(kept.between(start - _COLOUR_REACH, start))[-8:])
        return _laid_out(colours, kept.between(start, kept.piece_at(start)[1]), self.width)


@lru_cache(maxsize=256)
def _laid_out(colours: bytes, piece: bytes, width: int) -> tuple[Text, list[int]]:
    text = _decoded(colours, piece)
    return text, [0, *accumulate(map(len, chop_cells(text.plain, width) or [""]))]


def _decoded(colours: bytes, piece: bytes) -> Text:
    raw = (colours + piece.removesuffix(b"\n")).decode(errors="replace")
    text = AnsiDecoder().decode_line(_CONTROL.sub(_pictured, _SEQUENCE.sub(r"\1", raw)))
    text.expand_tabs(8)
    return text


def _pictured(match: re.Match[str]) -> str:
    """Colours and tabs stay; any other control character is shown."""
    return match[1] or clean(match[0])
