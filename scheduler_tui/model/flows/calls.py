"""The flows that steps call. What holds of one of those holds of its caller too."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model.flows.flow import Flow, Step

# The flow of this name in one environment.
Deployed = Callable[[str], Flow]


def called_by(steps: Iterable[Step], deployed: Deployed) -> Iterator[Flow]:
    """Directly or not, and each once. One that is missing or unreadable cannot run."""
    left, seen = list(steps), set()
    while left:
        step = left.pop()
        if step.kind == "flow" and step.action not in seen:
            seen.add(step.action)
            with suppress(BadInput, NotFound):
                flow = deployed(step.action)
                left += flow.steps
                yield flow


def asks(step: Step, deployed: Deployed) -> bool:
    inner = (each for flow in called_by([step], deployed) for each in flow.steps)
    return any(each.kind == "approve" for each in (step, *inner))
