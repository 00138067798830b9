"""How a flow is told: a version's inputs and steps, and how far a run has come through them."""

from collections.abc import Sequence
from typing import cast

from rich.text import Text

from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import RunState
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.flows.progress import StepView
from screens.base.text import dotted, line, run_mark
from screens.base.theme import QUIET
from screens.widgets.facts import Fact


def version_facts(version: FlowVersion) -> list[Fact]:
    flow = flow_of(version)
    inputs = (f"{name}{'*' * each.required} ({each.type})" for name, each in flow.inputs.items())
    about = dotted(flow.description, flow.operation, "destructive" * flow.destructive)
    facts: list[Fact] = [("about", about), ("inputs", ", ".join(inputs))]
    for step in flow.steps:
        condition = ", ".join(step.condition)
        words = dotted(mask_credentials(step.words), condition and line(f"if {condition}", QUIET))
        facts.append((_label(step.index, step.name), words))
    return [(label, words) for label, words in facts if words]


def step_facts(steps: Sequence[StepView]) -> list[Fact]:
    return [(_label(each.step.index, each.step.name), _progress(each)) for each in steps]


def steps_around(steps: Sequence[StepView], current: int, room: int) -> list[Fact]:
    """As many as there is room for, with the current one among them."""
    if len(steps) <= room:
        return step_facts(steps)
    shown = max(1, room - 1)
    first = max(0, min(current - shown // 2, len(steps) - shown))
    rest = Text(f"{len(steps)} steps in all: v shows them", QUIET)
    return [*step_facts(steps[first : first + shown]), ("", rest)]


def _progress(view: StepView) -> Text:
    if view.state == "pending":
        return line(f"· {view.words}", QUIET)
    if view.state == "not_reached":
        return line(f"· not reached: {view.words}", QUIET)
    took = view.finished_at and view.attempts and view.duration(view.finished_at)
    notes = dotted(
        line(view.words, limit=40 if view.note else 500),
        line(brief_duration(took), QUIET) if took else None,
        counted(view.attempts, "attempt") if view.attempts > 1 else None,
        view.note and line(view.note, QUIET),
    )
    return Text.assemble(run_mark(cast(RunState, view.state)), " ", notes)


def _label(index: int, name: str | None) -> str:
    return f"{index + 1} {name}" if name else f"step {index + 1}"
