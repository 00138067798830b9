"""How a flow is told: a version's inputs and steps, and how far a run has come through them."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

from rich.text import Text

from scheduler_tui.formats.flow_graph import GraphLine, graph_lines, manner_words
from scheduler_tui.formats.step_words import step_note
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import FAILURES, RunState
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.flows.progress import StepView
from screens.base.text import dotted, line, near_time, rough_span, run_mark
from screens.base.theme import BAD, QUIET, WARNING
from screens.widgets.facts import Fact


def version_facts(version: FlowVersion) -> list[Fact]:
    flow = flow_of(version)
    inputs = (f"{name}{'*' * each.required} ({each.type})" for name, each in flow.inputs.items())
    about = dotted(flow.description, flow.operation, "destructive" * flow.destructive)
    facts: list[Fact] = [("about", about), ("inputs", ", ".join(inputs))]
    for row in graph_lines(flow):
        how = mask_credentials("; ".join(manner_words(row.step)))
        words = dotted(line(mask_credentials(row.step.words)), how and line(how, QUIET))
        if not flow.is_chain:
            words = Text.assemble(drawn(row, Text("●")), " ", words)
        facts.append((_label(row.step), words))
    return [(label, words) for label, words in facts if words]


def step_facts(steps: Sequence[StepView], now: datetime, zone: str) -> list[Fact]:
    def told(view: StepView) -> Text:
        words = dotted(step_text(view, now, zone), took_words(view, now))
        return Text.assemble(step_mark(view.state), " ", words)

    return [(_label(each.step), told(each)) for each in steps]


def drawn(row: GraphLine, mark: Text) -> Text:
    return Text.assemble((row.left, QUIET), mark, (row.right, QUIET))


def step_title(step: Step) -> str:
    return step.name or f"step {step.index + 1}"


def step_mark(state: str) -> Text:
    is_to_come = state in ("pending", "not_reached")
    return Text("·", QUIET) if is_to_come else run_mark(cast(RunState, state))


def took_words(view: StepView, now: datetime) -> str:
    if not (took := view.duration(now)):
        return ""
    return brief_duration(took) if view.finished_at else rough_span(took)


def step_text(view: StepView, now: datetime, zone: str) -> Text:
    """How it stands, or else what it does."""
    if view.task is None:
        return line(f"{'not reached: ' * (view.state == 'not_reached')}{view.words}", QUIET)
    note = step_note(view, lambda at: near_time(at, now, zone))
    if view.question or view.items:
        has_failures = any(view.items[state] for state in FAILURES)
        return line(note, WARNING if view.question else BAD if has_failures else "")
    tries = counted(view.attempts, "attempt") if view.attempts > 1 else None
    if view.state in (*FAILURES, "retrying"):
        may_fail = view.step.continue_on_error and view.state in FAILURES
        return dotted(line(note, BAD), tries, "may fail" * may_fail, line(view.words, QUIET))
    if view.state in ("skipped", "cancelled"):
        return line(note or view.words, QUIET)
    if view.step.kind == "approve" and note:
        return dotted(note, line(view.words, QUIET))
    return dotted(line(view.words, limit=40 if note else 500), tries, note and line(note, QUIET))


def _label(step: Step) -> str:
    return f"{step.index + 1} {step.name}" if step.name else step_title(step)
