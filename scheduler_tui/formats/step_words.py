"""What is said of a run's steps and questions, by the commands and the app alike."""

from collections.abc import Callable, Mapping
from datetime import datetime

from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.model.run import FAILURES
from scheduler_tui.model.task import Task
from scheduler_tui.workspace.flows.progress import StepView

# The order in which they are told: what needs attention comes first.
_STATES = (
    *(*FAILURES, "running", "waiting", "retrying", "queued"),
    *("succeeded", "cancelled", "skipped", "pending", "not_reached"),
)


def tally_words(counts: Mapping[str, int]) -> str:
    """As `2 failed, 16 running, 80 succeeded`."""
    told = (state for state in _STATES if counts.get(state))
    return ", ".join(f"{counts[state]:,} {state.replace('_', ' ')}" for state in told)


def items_words(view: StepView) -> str:
    total = sum(view.items.values())
    every = f"{total:,} item{'s' * (total != 1)}"
    return every if view.items["succeeded"] == total else f"{every}: {tally_words(view.items)}"


def item_value(item: Task) -> str:
    return mask_credentials(as_text((item.given or {}).get("item")))


def step_note(view: StepView, time: Callable[[datetime], str]) -> str:
    """What there is to say of it besides its state."""
    task = view.task
    if view.items:
        return items_words(view)
    if view.question:
        return f"asks: {view.question}"
    if task and task.state == "waiting" and task.wake_at and view.step.kind != "approve":
        return f"until {time(task.wake_at)}"
    if task and task.reason == "pool" and task.own_slot:
        return f"waits for pool {task.pool}"
    return without_label(view, view.note)


def without_label(view: StepView, note: str | None) -> str:
    return mask_credentials((note or "").removeprefix(f"step {view.step.label}: "))
