"""What a search asks of its index, which tells in which runs a text cannot be."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, Protocol

from scheduler_tui.errors import SchedulerError


class IndexUnusable(SchedulerError):
    """It is only a cache, so a search goes on without it."""


class Reach(NamedTuple):
    """How far an index has got."""

    # Whose view of which store it was made from.
    view: str
    # Each run up to this id is in it, or is listed as unread.
    through: int = 0
    # How many runs it has been given, and when the last of them ended, in seconds since 1970.
    runs: int = 0
    latest_end: float = 0.0


class OutputIndex(Protocol):
    """Until `add` is called, it stays as it was when it was first read."""

    def reach(self) -> Reach | None: ...
    def unread(self) -> set[int]: ...
    def holding(self, trigrams: Collection[str]) -> Iterator[int]:
        """The runs whose words have all of them, newest first."""

    def add(self, words: Mapping[int, str], unread: Collection[int], reach: Reach) -> None:
        """By the run's id, in one transaction."""

    def close(self) -> None: ...


class Printer(NamedTuple):
    """As much of an attempt as it takes to read its output."""

    run_id: int
    attempt_id: int
    # How much it printed, if that is known yet.
    size: int | None
