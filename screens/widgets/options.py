"""Things to choose among, and how typing narrows them."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from scheduler_tui.frozen import frozen

Value = TypeVar("Value")


@frozen
class Option(Generic[Value]):
    value: Value
    label: str
    # Shown beside the label, and searched too.
    detail: str = ""


def matching(options: Iterable[Option[Value]], query: str) -> list[Option[Value]]:
    """Those that hold every word, the likeliest first."""
    words = _plain(query).split()
    found = (
        each
        for each in options
        if all(word in _plain(f"{each.label} {each.detail}") for word in words)
    )
    return likeliest_first(found, query)


def likeliest_first(options: Iterable[Option[Value]], query: str) -> list[Option[Value]]:
    """First those that are the query, or have a part that is; then those that begin with it."""
    wanted = _plain(query)

    def rank(option: Option[Value]) -> tuple[bool, bool, bool]:
        label = _plain(option.label)
        parts = [label, *label.split("/")]
        starts = any(part.startswith(wanted) for part in parts)
        return wanted != label, wanted not in parts, not starts

    return sorted(options, key=rank)


def _plain(text: str) -> str:
    return text.casefold().replace("_", " ").strip()
