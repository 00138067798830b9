"""What a list has seen of its cells, and how its lines are fitted to that."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.style import StyleType
from rich.text import Span, Text

from scheduler_tui.formats.short_names import shorten_names
from screens.base.text import one_line
from screens.widgets.row_line import Cell, Line, width_of
from screens.widgets.rows import GAP, Column, Heading

# Fewer rows than this are alike by chance.
_ALIKE_FROM = 4


class Measures:
    """Of all cells that have been in view. Columns would jitter if these could shrink."""

    def __init__(self) -> None:
        # Rises whenever the widths may have to change.
        self.version = 0
        self._widest: dict[int, int] = {}
        # For each column: the one thing that all its cells say, or None once two have differed.
        self._only: dict[int, str | None] = {}

    def take(self, columns: Sequence[Column], cells: Sequence[Cell]) -> None:
        for at, (column, cell) in enumerate(zip(columns, cells, strict=False)):
            if (column.lends or column.grow) and (width := width_of(cell)) > self._widest.get(
                at, 0
            ):
                self._widest[at] = width
                self.version += 1
            if column.drop and self._only.setdefault(at, str(cell)) not in (None, str(cell)):
                self._only[at] = None
                self.version += 1

    def widths(self, columns: Sequence[Column], room: int, rows: int) -> list[int]:
        needed = [self._widest.get(at, 0) for at in range(len(columns))]
        alike = [at for at, only in self._only.items() if only is not None and rows >= _ALIKE_FROM]
        return after_lending(columns, column_widths(columns, room), needed, alike)


def with_short_names(lines: list[Line], columns: Sequence[Column], widths: list[int]) -> list[Line]:
    for at, (column, room) in enumerate(zip(columns, widths, strict=False)):
        if column.holds_names and room:
            names = [_name(cells, at) for _, _, cells, _ in lines]
            kept = _kept(tuple(name.plain for name in names), room)
            for y, name in enumerate(names if kept else ()):
                gutter, is_cursor, cells, bar = lines[y]
                if name.plain in kept and not isinstance(cells, Heading):
                    short = _cut(name.plain, name.style, tuple(name.spans), *kept[name.plain])
                    lines[y] = gutter, is_cursor, [*cells[:at], short, *cells[at + 1 :]], bar
    return lines


_NO_NAME = Text()


def _name(cells: Sequence[Cell] | Heading, at: int) -> Text:
    cell = _NO_NAME if isinstance(cells, Heading) or at >= len(cells) else cells[at]
    return Text(one_line(cell)) if isinstance(cell, str) else cell


@lru_cache(maxsize=256)
def _cut(plain: str, style: StyleType, spans: tuple[Span, ...], *kept: tuple[int, int]) -> Text:
    """Cached, as it is asked for every row in view at every key."""
    name = Text(plain, style, spans=list(spans))
    return Text("…", style).join(name[start:end] for start, end in kept)


@lru_cache(maxsize=8)
def _kept(names: tuple[str, ...], room: int) -> dict[str, list[tuple[int, int]]]:
    return shorten_names(names, room, cell_len)


def column_widths(columns: Sequence[Column], room: int) -> list[int]:
    """0 for a column that is dropped."""
    widths = [column.width for column in columns]

    def spare() -> int:
        return room + GAP - sum(width + GAP for width in widths if width)

    for index in sorted(range(len(columns)), key=lambda index: -columns[index].drop):
        if spare() < 0 and columns[index].drop:
            widths[index] = 0
    while spare() < 0 and max(widths, default=0) > 1:
        widths[widths.index(max(widths))] -= 1
    for _ in range(spare()):
        growing = [
            ((widths[index] - column.width) / column.grow, index)
            for index, column in enumerate(columns)
            if column.grow and 0 < widths[index] < column.most
        ]
        if growing:
            widths[min(growing)[1]] += 1
    return widths


def after_lending(
    columns: Sequence[Column], widths: list[int], needed: Sequence[int], alike: Collection[int] = ()
) -> list[int]:
    """`needed` is the widest cell of each column. No more is moved than is lacking.

    If that is not enough, a column that may be dropped goes if its cells are all `alike`.
    Names then take what other columns yield.
    """
    widths = list(widths)
    lenders = [at for at, column in enumerate(columns) if column.lends and widths[at]]
    for taker in (at for at, column in enumerate(columns) if column.grow and widths[at]):
        for lender in reversed(lenders):
            unused = widths[lender] - max(needed[lender], len(columns[lender].title), 1)
            if (moved := min(unused, needed[taker] - widths[taker])) > 0:
                widths[lender] -= moved
                widths[taker] += moved
        for dull in sorted(alike, key=lambda at: -columns[at].drop) if taker not in alike else ():
            if columns[dull].drop and widths[dull] and needed[taker] > widths[taker]:
                widths[taker] += widths[dull] + GAP
                widths[dull] = 0
        for at, column in enumerate(columns) if columns[taker].holds_names else ():
            spare = widths[at] - (column.yields_to or widths[at])
            if (moved := min(spare, min(needed[taker], columns[taker].most) - widths[taker])) > 0:
                widths[at] -= moved
                widths[taker] += moved
    return widths
