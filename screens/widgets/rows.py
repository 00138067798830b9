"""What a list shows: its columns, and rows that are read only when they come into view."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from rich.text import Text

from scheduler_tui.frozen import frozen
from scheduler_tui.workspace.reports.selections import Selection

Item = TypeVar("Item")
Shown = TypeVar("Shown", covariant=True)

GAP = 2
_PAGE = 50
_PAGES_KEPT = 40
# How far from its old place a paged row is looked for before the store is asked.
_NEARBY = 60


@frozen
class Column:
    title: str
    # The least that it is useful at.
    width: int
    # Its share of the room left over, until it is `most` wide.
    grow: int = 0
    most: int = 1000
    # When not all columns fit, the one with the highest is dropped first. 0 is never dropped.
    drop: int = 0
    right: bool = False
    # Whether room that its cells do not use may go to a growing column whose cells are cut.
    lends: bool = False
    # The width down to which it is itself cut, for the sake of names that are.
    yields_to: int | None = None
    # For one that has no title to tell by.
    of_names: bool = False

    @property
    def holds_names(self) -> bool:
        """Too long a name loses its middle, and any other cell its end."""
        return self.of_names or self.title in ("NAME", "SCHEDULE", "BOOKED BY")


@frozen
class Heading:
    """A line across all columns, which the cursor passes over."""

    text: Text


class Rows(Protocol[Shown]):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Shown | Heading | None:
        """None for a row that has gone since the rows were counted."""


class PagedRows(Generic[Item]):
    def __init__(
        self,
        count: int,
        fetch: Callable[[int, int], Sequence[Item | Heading]],
        locate: Callable[[Hashable], int | None] = lambda key: None,
        every: Callable[[], Iterable[Item]] | None = None,
        *,
        size: int = _PAGE,
    ) -> None:
        """`fetch` takes a limit and an offset. `locate` finds a row that has moved far.

        `every` gives all the items sooner than their pages would.
        """
        self.every = every
        self.locate = locate
        self._count = count
        self._size = size
        self._page = lru_cache(_PAGES_KEPT)(fetch)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int, /) -> Item | Heading | None:
        place = index % self._size
        page = self._page(self._size, index - place)
        return page[place] if place < len(page) else None


def stored_rows(selected: Selection[Item]) -> PagedRows[Item]:
    return PagedRows(
        selected.count(), selected.page, lambda key: place_of(key, selected.ids()), selected.each
    )


def all_items(rows: Rows[Item]) -> Iterable[Item]:
    if isinstance(rows, PagedRows) and rows.every:
        return rows.every()
    found = (rows[place] for place in range(len(rows)))
    return (row for row in found if row is not None and not isinstance(row, Heading))


def joined(first: Rows[Item], second: Rows[Item]) -> Rows[Item]:
    def fetch(limit: int, offset: int) -> list[Item | Heading]:
        places = range(offset, min(offset + limit, count))
        found = (first[at] if at < len(first) else second[at - len(first)] for at in places)
        return [row for row in found if row is not None]

    def locate(key: Hashable) -> int | None:
        at = second.locate(key) if isinstance(second, PagedRows) else None
        return None if at is None else len(first) + at

    count = len(first) + len(second)
    return PagedRows(count, fetch, locate) if len(first) else second


def find_row(
    rows: Rows[Item], key: Hashable, key_of: Callable[[Item], Hashable], near: int
) -> int | None:
    reach = _NEARBY if isinstance(rows, PagedRows) else len(rows) + near
    for distance in range(reach + 1):
        for place in {near + distance, near - distance}:
            row = rows[place] if 0 <= place < len(rows) else None
            if row is not None and not isinstance(row, Heading) and key_of(row) == key:
                return place
    return rows.locate(key) if isinstance(rows, PagedRows) else None


def place_of(key: Hashable, keys: Sequence[Hashable]) -> int | None:
    with suppress(ValueError):
        return keys.index(key)
    return None
