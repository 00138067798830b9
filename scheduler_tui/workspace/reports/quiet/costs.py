"""How much work a window would disturb, for each five minutes at which it could begin.

Instants and lengths are ticks. Nothing here walks through a frequent schedule's starts.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import gcd

from scheduler_tui.timing.stretches import MINUTE_TICKS
from scheduler_tui.workspace.reports.week_spans import Span

STEP = 5 * MINUTE_TICKS


class Starts:
    """The starts that will run, of all the schedules that share a pattern."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = [span for span in spans if not span.withheld]
        self._firsts = [span.base + span.offsets[0] for span in self.spans]
        self._earlier = [0, *accumulate(len(span.offsets) for span in self.spans)]

    def before(self, ticks: int) -> int:
        index = bisect_right(self._firsts, ticks) - 1
        return 0 if index < 0 else self._earlier[index] + self.spans[index].before(ticks)


class Costs:
    """A run adds its length to each window that it would start in, or still be going in.

    That is a range of windows, so only its two ends are noted. Spans that would note them at the
    same steps are added up first, and laid out once.
    """

    def __init__(self, first: int, count: int, length: int) -> None:
        self._first, self._count, self._length = first, count, length
        # Each set of offsets, with its number and the grain below which moving it changes nothing.
        self._shapes: dict[Sequence[int], tuple[int, int]] = {}
        self._ends = Counter[tuple[int, int]]()

    def add(self, starts: Starts, lengths: Counter[int]) -> None:
        """`lengths` says how many schedules take each length of time."""
        total = sum(took * many for took, many in lengths.items())
        for base, offsets, _ in starts.spans:
            shape, grain, base = self._shape(base - self._first, offsets)
            self._ends[shape, (base - self._length) // grain * grain] += total
            for took, many in lengths.items():
                self._ends[shape, (base + took - 1) // grain * grain] -= took * many

    def by_window(self) -> list[int]:
        changes, shapes = [0] * self._count, list(self._shapes)
        for (shape, base), weight in self._ends.items():
            span, done = Span(base, shapes[shape], None), 0
            while done < len(span.offsets):
                step = max(0, (base + span.offsets[done]) // STEP + 1)
                if step >= self._count:
                    break
                through = span.before(step * STEP)
                changes[step] += weight * (through - done)
                done = through
        return list(accumulate(changes))

    def _shape(self, base: int, offsets: Sequence[int]) -> tuple[int, int, int]:
        if isinstance(offsets, range):
            base += offsets.start
            offsets = range(0, len(offsets) * offsets.step, offsets.step)
        else:
            offsets = tuple(offsets)
        if (known := self._shapes.get(offsets)) is None:
            grain = gcd(STEP, *(offsets[:2] if isinstance(offsets, range) else offsets))
            known = self._shapes[offsets] = len(self._shapes), grain
        return *known, base
