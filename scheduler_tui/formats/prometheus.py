"""Prometheus's text format."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scheduler_tui.workspace.metrics import MEANINGS, Sample

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def exposition(samples: Iterable[Sample]) -> Iterator[str]:
    """Its lines. Samples of one name must come together."""
    for name, family in groupby(samples, key=lambda sample: sample.name):
        yield f"# HELP {name} {MEANINGS[name]}"
        yield f"# TYPE {name} gauge"
        for sample in family:
            pairs = (f'{key}="{text.translate(_ESCAPES)}"' for key, text in sample.labels.items())
            labels = "{" + ",".join(pairs) + "}" if sample.labels else ""
            yield f"{name}{labels} {sample.value}"
