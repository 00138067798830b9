"""Prometheus's text format.

prometheus_client is slow to load, and would write a count of 3 as 3.0.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scheduler_tui.workspace.reports.metrics import MEANINGS, Sample


def exposition(samples: Iterable[Sample]) -> Iterator[str]:
    """Its lines. Samples of one family must come together."""
    for (name, kind), family in groupby(samples, key=lambda sample: (sample.family, sample.kind)):
        yield f"# HELP {name} {MEANINGS[name]}"
        yield f"# TYPE {name} {kind}"
        for sample in family:
            pairs = [f'{key}="{_escaped(text)}"' for key, text in sample.labels.items()]
            labels = "{" + ",".join(pairs) + "}" if sample.labels else ""
            yield f"{sample.name}{labels} {sample.value}"


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
