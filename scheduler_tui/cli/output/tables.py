"""Tables and labelled lines for people. On a terminal they fit its width.

Not Rich's tables: loading Rich would slow every listing down.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Generic, TypeVar

from scheduler_tui.cli.output import text
from scheduler_tui.formats.short_names import joined, shorten_names
from scheduler_tui.frozen import frozen

Item = TypeVar("Item")

_GAP = 2
_MOST_LINES = 3
_NAMES = ("Name", "Schedule")
# Fewer rows than this are alike by chance.
_ALIKE_FROM = 3


@frozen
class Column(Generic[Item]):
    title: str
    cell: Callable[[Item], object]
    # The width to which a narrow terminal may cut it; None keeps it whole.
    least: int | None = None
    # Left out when the terminal has no room for it, the rightmost first.
    optional: bool = False
    # Carried over to more lines in place of being cut.
    wraps: bool = False
    # Coloured by the status or state that it starts with.
    state: bool = False


def print_table(items: Iterable[Item], columns: Sequence[Column[Item]]) -> None:
    """An empty column is left out. Short of room, one that is all alike is said once, below."""
    rows = [[_cell(column.cell(item)) for column in columns] for item in items]
    widths = {
        index: max(text.width(column.title), widest)
        for index, column in enumerate(columns)
        if (widest := max((text.width(row[index]) for row in rows), default=0))
    }
    alike = []
    if room := text.columns(sys.stdout):
        needed = [index for index in widths if not columns[index].optional]
        for index in sorted(needed[1:], key=lambda index: -widths[index]):
            is_short = sum(widths[at] + _GAP for at in needed if at in widths) - _GAP > room
            if is_short and len(rows) >= _ALIKE_FROM and len({row[index] for row in rows}) == 1:
                alike.append(index)
                del widths[index]
        _fit(widths, columns, room)
        for index in (index for index in widths if columns[index].title in _NAMES):
            _shorten(rows, index, widths[index])
    titles = [column.title for column in columns]
    for row in (titles, *rows):
        parts = [
            text.wrapped(text.shortened(row[index], size * _MOST_LINES), size)
            if columns[index].wraps and text.width(row[index]) > size
            else [row[index]]
            for index, size in widths.items()
        ]
        for cells in zip_longest(*parts, fillvalue=""):
            line = ""
            for (index, size), cell in zip(widths.items(), cells, strict=True):
                colour = text.state_style(row[index]) if columns[index].state else None
                cell = text.shortened(cell, size)
                line += text.styled(cell, "bold" if row is titles else colour, sys.stdout)
                line += " " * (size - text.width(cell) + _GAP)
            print(line.rstrip())
    if alike:
        same = (
            f"{columns[at].title.lower()} {text.shortened(rows[0][at], 200)}"
            for at in sorted(alike)
        )
        text.say(f"In every row: {'; '.join(same)}", "dim")


def print_details(pairs: Iterable[tuple[str, object]]) -> None:
    """A label and its value on each line. One whose value is None or empty is left out."""
    shown = [
        (text.one_line(label), str(value)) for label, value in pairs if value not in (None, "")
    ]
    margin = max((text.width(label) for label, _ in shown), default=0) + _GAP
    room = text.columns(sys.stdout)
    for label, value in shown:
        colour = text.state_style(value) if label in ("Status", "State") else None
        for line in text.wrapped(text.safe(value), room and room - margin):
            lead = text.styled(label, "bold", sys.stdout) + " " * (margin - text.width(label))
            print((lead + text.styled(line, colour, sys.stdout)).rstrip())
            label = ""


def _cell(value: object) -> str:
    return "" if value is None else text.one_line(str(value))


def _shorten(rows: list[list[str]], index: int, room: int) -> None:
    ellipsis = text.one_line("…")
    kept = shorten_names((row[index] for row in rows), room, text.width, len(ellipsis))
    for row in rows:
        if row[index] in kept:
            row[index] = joined(row[index], kept[row[index]], ellipsis)


def _fit(widths: dict[int, int], columns: Sequence[Column[Item]], room: int) -> None:
    def least(index: int) -> int:
        return min(widths[index], columns[index].least or widths[index])

    def excess(sizes: Iterable[int]) -> int:
        return sum(size + _GAP for size in sizes) - _GAP - room

    for index in reversed(list(widths)):
        widths[index] = min(widths[index], room)
        if columns[index].optional and excess(map(least, widths)) > 0:
            del widths[index]
    for _ in range(excess(widths.values())):
        if roomy := [index for index in widths if widths[index] > least(index)]:
            widths[max(roomy, key=lambda index: widths[index] - least(index))] -= 1
