"""Names that are too long for their column. They lose their middle, and stay distinct."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, takewhile, zip_longest

# The pieces of a name that are kept, each from a start to an end. An ellipsis goes between them.
Kept = list[tuple[int, int]]
Width = Callable[[str], int]

# How much of a word is kept on each side of the letter that tells two names apart.
_AROUND = 10


def shorten_names(names: Iterable[str], room: int, width: Width, gap: int = 1) -> dict[str, Kept]:
    """For each name that is wider than `room`. `gap` is the width of an ellipsis."""
    every = sorted(set(names))
    long = {name for name in every if width(name) > room}
    forked = {name: forks for name, forks in (_forks(every) if long else ()) if name in long}
    # A name in many pieces is hard to read, so it keeps all of its forks only if it must.
    kept = {
        name: _kept(name, _most_telling(forks, room), room, width, gap)
        for name, forks in forked.items()
    }
    while True:
        shown = Counter(joined(name, pieces) for name, pieces in kept.items())
        alike = [name for name in forked if shown[joined(name, kept[name])] > 1]
        if not alike:
            return kept
        kept |= {name: _kept(name, forked.pop(name), room, width, gap) for name in alike}


def joined(name: str, kept: Kept, ellipsis: str = "…") -> str:
    return ellipsis.join(name[start:end] for start, end in kept)


def _most_telling(forks: tuple[int, ...], room: int) -> tuple[int, ...]:
    """The last, and the one before unless that is near the start."""
    return (*forks[:1], *(at for at in forks[1:2] if at > room * 2 // 3))


def _forks(names: list[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each of the sorted names, with the places at which it parts from others, the last first."""
    groups: list[tuple[list[str], tuple[int, ...]]] = [(names, ())] if names else []
    while groups:
        group, forks = groups.pop()
        if len(group) == 1:
            yield group[0], forks
            continue
        at = next(at for at, (a, b) in enumerate(zip_longest(group[0], group[-1])) if a != b)
        parts = groupby(group, key=lambda name: name[at : at + 1])
        groups += [(list(part), (at, *forks)) for _, part in parts]


@lru_cache(maxsize=256)
def _kept(name: str, forks: tuple[int, ...], room: int, width: Width, gap: int) -> Kept:
    """First the words in which it differs from the others; then as much of both ends as fits."""
    size, used = len(name), gap
    kept = {-1, size}

    def take(at: int) -> bool:
        nonlocal used
        neighbours = (at - 1 in kept) + (at + 1 in kept)
        cost = 0 if at in kept else width(name[at]) + gap * (1 - neighbours)
        if fits := used + cost <= room:
            used += cost
            kept.add(at)
        return fits

    def grow(*ways: Iterable[int]) -> None:
        for _ in zip_longest(*(takewhile(take, way) for way in ways)):
            pass

    def in_word(places: range) -> Iterator[int]:
        return takewhile(lambda at: at in range(size) and name[at].isalnum(), places)

    grow(
        *(
            chain([at], in_word(range(at - 1, at - _AROUND, -1)), in_word(range(at, at + _AROUND)))
            for at in forks
            if at < size
        )
    )
    grow(range(size), reversed(range(size)))
    starts = sorted(max(at, 0) for at in kept if at - 1 not in kept)
    ends = sorted(min(at + 1, size) for at in kept if at + 1 not in kept)
    return list(zip(starts, ends, strict=True))
