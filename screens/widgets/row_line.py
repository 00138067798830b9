"""Draws one line of a list."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from screens.base.drawn import Drawn
from screens.base.fitting import segments_of
from screens.base.text import one_line
from screens.base.theme import KEY, QUIET
from screens.widgets.rows import GAP, Column, Heading

Cell = str | Text
# Its gutter, whether the cursor is there, its cells, and its piece of the scroll bar.
Line = tuple[str, bool, Sequence[Cell] | Heading, str]
GUTTER = 2

_CURSOR = Style(color="bright_white", bgcolor="blue")
_CURSOR_WITHOUT_COLOUR = Style(reverse=True)


def width_of(cell: Cell) -> int:
    return cell_len(one_line(cell)) if isinstance(cell, str) else cell.cell_len


def notice_lines(widget: Drawn, words: Cell) -> list[Line]:
    """What stands in place of the rows of an empty list."""
    width = max(1, widget.size.width - 2 * GUTTER)
    lines = Text.assemble("\n", words).wrap(widget.app.console, width)
    return [("  ", False, Heading(each), "") for each in lines]


def marks_heading(count: int, keys: str) -> Heading:
    words = f"{count:,} marked, for the keys {keys}. Esc unmarks."
    return Heading(Text(words, KEY))


def draw_line(widget: Drawn, line: Line, columns: Sequence[Column], widths: list[int]) -> Strip:
    gutter, is_cursor, cells, bar = line
    width, base = widget.painted_size.width, widget.base_style
    if is_cursor and not isinstance(cells, Heading):
        # The cursor's line has one style, so those of its cells need not be worked out.
        cells = [cell if isinstance(cell, str) else Text(cell.plain) for cell in cells]
    segments = segments_of(Text(gutter, KEY), base, len(gutter))
    if isinstance(cells, Heading):
        segments += segments_of(cells.text, base, width - len(gutter) - 1)
    else:
        for cell, room, column in zip(cells, widths, columns, strict=False):
            if room:
                safe = one_line(cell) if isinstance(cell, str) else cell
                segments += segments_of(safe, base, room, column.right)
                segments.append(Segment(" " * GAP, base))
    segments = Segment.adjust_line_length(segments, max(0, width - 1), base)
    if is_cursor:
        style = _CURSOR_WITHOUT_COLOUR if widget.app.no_color else _CURSOR
        segments = [Segment("".join(each.text for each in segments), base + style)]
    return Strip(segments + segments_of(Text(bar, QUIET), base, 1), width)
