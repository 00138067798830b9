"""The rule by which a series of samples is flat.

The first third is warm-up. The median of the last third may exceed that of the middle third by
no more than the measure's allowance. Medians pass over the teeth that pruning leaves.
"""

from dataclasses import dataclass
from statistics import median

# By the unit of a measure: the share that it may grow by, and the amount that it always may.
ALLOWANCES = {
    "KiB of memory": (0.01, 256),
    "open files": (0, 1),
    "threads": (0, 0.5),
    "processes": (0, 1),
    "KiB on disk": (0.03, 32),
    "files": (0.05, 5),
    "rows": (0.05, 5),
}
_FEWEST_SAMPLES = 9


@dataclass
class Trend:
    middle: float
    last: float
    allowed: float

    @property
    def is_flat(self):
        return self.last - self.middle <= self.allowed


def trend(samples, unit):
    assert len(samples) >= _FEWEST_SAMPLES, "too few samples to tell"
    third = len(samples) // 3
    middle, last = median(samples[-2 * third : -third]), median(samples[-third:])
    share, amount = ALLOWANCES[unit]
    return Trend(middle, last, max(share * middle, amount))
