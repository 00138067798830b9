"""Prometheus's text format."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scheduler_tui.workspace.reports.metrics import MEANINGS, Sample


def exposition(samples: Iterable[Sample]) -> Iterator[str]:
    """Its lines. Samples of one name must come together."""
    for name, family in groupby(samples, key=lambda sample: sample.name):
        yield f"# HELP {name} {MEANINGS[name]}"
        yield f"# TYPE {name} gauge"
        for sample in family:
            pairs = [f'{key}="{_escaped(text)}"' for key, text in sample.labels.items()]
            labels = "{" + ",".join(pairs) + "}" if sample.labels else ""
            yield f"{name}{labels} {sample.value}"


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
