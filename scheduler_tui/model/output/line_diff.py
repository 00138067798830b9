"""A unified diff of two outputs, in a time that grows only with their length.

difflib alone takes minutes over long logs. So lines that occur once on each side are paired first,
as in a patience diff, and difflib gets only the short stretches between them.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

_CONTEXT = 3
# The most lines of each side that difflib gets at once.
_WINDOW = 200
_TIME = re.compile(
    r"\b\d{4}[-/]\d\d[-/]\d\d(?:\b|T)"
    r"|(?:\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\b\d\d?[ /])?"
    r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[ /]+\d{1,4}\b"
    r"|(?<!\d)\d\d?:\d\d:\d\d(?:[.,]\d+)?"
)


def hunks(old: list[str], new: list[str], *, ignore_times: bool = False) -> Iterator[str]:
    """The diff's lines, less the two that name its sides. Context is from the new side."""
    sides = [[_TIME.sub("", x) for x in side] if ignore_times else side for side in (old, new)]
    for group in _Matcher(*sides).get_grouped_opcodes(_CONTEXT):
        first, last = group[0], group[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for kind, old_from, old_to, new_from, new_to in group:
            if kind != "equal":
                yield from (f"-{line}" for line in old[old_from:old_to])
            yield from (f"{' ' if kind == 'equal' else '+'}{x}" for x in new[new_from:new_to])


def _span(start: int, end: int) -> str:
    size = end - start
    return str(end) if size == 1 else f"{start + bool(size)},{size}"


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks: list[Match] = []
        for a, b, size in _matches(old, new):
            if blocks and (last := blocks[-1]).a + last.size == a and last.b + last.size == b:
                blocks[-1] = Match(last.a, last.b, last.size + size)
            elif size:
                blocks.append(Match(a, b, size))
        return [*blocks, Match(len(old), len(new), 0)]


def _matches(old: list[str], new: list[str]) -> Iterator[Match]:
    a = b = 0
    for a_end, b_end in (*_anchors(old, new), (len(old), len(new))):
        while a < a_end and b < b_end:
            if old[a] == new[b]:
                yield Match(a, b, 1)
                a, b = a + 1, b + 1
                continue
            left, right = old[a : min(a_end, a + _WINDOW)], new[b : min(b_end, b + _WINDOW)]
            found = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
            yield from (Match(a + each.a, b + each.b, each.size) for each in found[:-1])
            last = found[-2] if len(found) > 1 else found[-1]
            a, b = a + last.a + last.size, b + last.b + last.size
        yield Match(a_end, b_end, int(a_end < len(old)))
        a, b = a_end + 1, b_end + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Of the lines that each side has once, the most that come in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: b for b, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []
    before: dict[int, int | None] = {}
    old_places = {places[line]: a for a, line in enumerate(old) if line in places}
    for b in old_places:
        length = bisect_left(ends, b)
        before[b] = ends[length - 1] if length else None
        ends[length : length + 1] = [b]
    chain, at = [], ends[-1] if ends else None
    while at is not None:
        chain.append((old_places[at], at))
        at = before[at]
    return chain[::-1]
