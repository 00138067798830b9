"""A caller's name for a run. It is kept as the run's occurrence, which the store holds unique."""

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import read_label
from scheduler_tui.model.run import Run

# No occurrence of a schedule's own begins so.
_PREFIX = "key/"


def occurrence_of(key: str) -> str:
    if not key.strip():
        raise BadInput("is empty; give a text that names this run, such as a commit", field="key")
    return _PREFIX + read_label(key, "key")


def key_of(run: Run) -> str | None:
    occurrence = run.occurrence or ""
    return occurrence.removeprefix(_PREFIX) if occurrence.startswith(_PREFIX) else None
