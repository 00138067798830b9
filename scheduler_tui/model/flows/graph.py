"""Which steps of a flow go next, given how the others have ended."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Literal

from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.run import FAILURES, UNFINISHED, Run, RunState

Decision = Literal["queued", "skipped", "cancelled", "not_reached"]


class _Path(IntEnum):
    """What a step and all before it come to. The worst counts, so a cleanup mends nothing."""

    FINE = 0
    STOPPED = 1
    FAILED = 2
    OPEN = 3


def decide(flow: Flow, run: Run, states: Mapping[int, RunState]) -> dict[int, Decision]:
    """For each step that is not among `states`, and whose needs have all ended."""
    decided: dict[int, Decision] = {}
    paths: dict[int, _Path] = {}
    for step in flow.in_order:
        path = max((paths[index] for index in step.needs), default=_Path.FINE)
        state: str | None = states.get(step.index)
        if state is None and path is not _Path.OPEN:
            state = decided[step.index] = _decision(run, step, path)
        if state is None or state in UNFINISHED:
            path = _Path.OPEN
        elif spoils(step, state):
            path = max(path, _Path.STOPPED if state == "cancelled" else _Path.FAILED)
        paths[step.index] = path
    return decided


def spoils(step: Step | None, state: str) -> bool:
    """Whether this end of a step keeps its run from succeeding."""
    return state == "cancelled" or (state in FAILURES and not (step and step.continue_on_error))


def is_stopped(run: Run, step: Step | None) -> bool:
    """A first stop spares the cleanup."""
    return bool(run.stop_reason and (run.stopped_twice or not (step and step.is_cleanup)))


def _decision(run: Run, step: Step, path: _Path) -> Decision:
    if step.when == "succeeded" and path is not _Path.FINE:
        return "not_reached"
    if step.when == "failed" and path is not _Path.FAILED:
        return "skipped"
    return "cancelled" if is_stopped(run, step) else "queued"
