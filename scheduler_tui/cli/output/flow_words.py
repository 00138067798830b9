"""Flows, deploys and a run's steps, printed for people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.live_output import question_words
from scheduler_tui.cli.output.tables import Column, print_details, print_table
from scheduler_tui.formats.flow_graph import GraphLine, graph_lines, manner_words
from scheduler_tui.formats.flow_values import deploy_record
from scheduler_tui.formats.step_words import item_value, step_note, without_label
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.inputs import Input
from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import Run
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.workspace.flows.catalog import ListedFlow
from scheduler_tui.workspace.flows.deploys import Deploy
from scheduler_tui.workspace.flows.progress import (
    StepView,
    failed_items,
    flow_followed,
    steps_of,
    warnings_of,
)

_MOST_FAILURES = 10


def report_deploys(
    call: Call, deploys: Sequence[Deploy], *, only_checked: bool = False, **facts: bool
) -> None:
    """One file gives one JSON object, and several a list."""
    lines = []
    for deploy in deploys:
        lines.append(_would_be(deploy) if only_checked else _done(deploy))
        changed = [each for each in deploy.schedules if each.is_change]
        lines += [f"  {'would be ' * only_checked}{each.outcome}: {each.name}" for each in changed]
    records = [deploy_record(each) | facts for each in deploys]
    call.report(records[0] if len(records) == 1 else records, "\n".join(lines))
    for deploy in deploys:
        for warning in deploy.warnings:
            text.warn(f"{deploy.flow}: {warning}")
        for schedule in deploy.held:
            text.warn(
                f"{schedule.name} {'would be' if only_checked else 'is'} held: {schedule.held}"
            )
    if not only_checked and any(each.spec for deploy in deploys for each in deploy.schedules):
        call.warn_if_no_loop()


def print_flow(call: Call, listed: ListedFlow) -> None:
    version, flow = listed.latest, flow_of(listed.latest)
    live = [f"{each.environment} v{each.version}" for each in listed.deployments]
    print_details(
        [
            ("Flow", flow.name),
            ("Description", flow.description),
            ("Operation", flow.operation),
            ("Destructive", "yes" if flow.destructive else None),
            ("Version", f"{version.number}, by {version.author} on {call.time(version.at)}"),
            ("Message", version.message),
            ("Deployed", ", ".join(live) or "nowhere"),
            ("Starts", ", ".join(f"{channel} at {step}" for channel, step in flow.starts.items())),
            ("Schedules", ", ".join(table["name"] for table in flow.schedules)),
        ]
    )
    inputs: list[Column[Input]] = [
        Column("Input", lambda each: each.name),
        Column("Type", lambda each: each.type + (", required" if each.required else "")),
        Column("Default", _default_words, least=12),
        Column("Description", lambda each: each.description, least=16),
    ]
    if flow.inputs:
        print()
        print_table(flow.inputs.values(), inputs)
    print()
    if _is_plain(flow):
        steps: list[Column[Step]] = [
            Column("Step", lambda each: f"{each.index + 1} {each.name or ''}", least=12),
            Column("Does", lambda each: mask_credentials(each.words), least=24),
            Column("If", _condition_words, least=16),
        ]
        print_table(flow.steps, steps)
        return
    lines: list[Column[GraphLine]] = [
        Column("", lambda each: f"{each.left}●{each.right}"),
        Column("Step", lambda each: each.step.label, least=16),
        Column("Does", lambda each: mask_credentials(each.step.words), least=20),
        Column("How", lambda each: mask_credentials("; ".join(manner_words(each.step))), least=20),
    ]
    drawn = graph_lines(flow)
    if not (flow.is_chain or any(each.left or each.right for each in drawn)):
        lines.append(Column("Needs", lambda each: ", ".join(flow.needs_of(each.step)), least=16))
    print_table(drawn, lines)


def print_steps(call: Call, run: Run) -> None:
    views, flow = steps_of(call.ws, run), flow_followed(call.ws, run)
    if not views:
        text.note(f"Run {run.id} has not begun its flow ({run.error or run.state}).")
    is_timed = flow and not _is_plain(flow)
    lines = []
    for view in views:
        state, note = view.state.replace("_", " "), step_note(view, call.time)
        if is_timed and (took := view.duration(call.ws.now())) is not None:
            state += f", {brief_duration(took)}"
        title = f"{view.step.index + 1} {view.step.name or view.step.kind}"
        lines.append((title, state + (f": {note}" if note else "")))
        lines += (("", words) for words in _failures(call, view))
    print_details(lines)
    for words in question_words(call, run):
        text.note(words)
    for warning in warnings_of(call.ws, run):
        text.warn(warning)


def _failures(call: Call, view: StepView) -> Iterator[str]:
    failed = failed_items(call.ws, view, _MOST_FAILURES + 1)
    for item in failed[:_MOST_FAILURES]:
        yield f"item {item.item}, {quoted(item_value(item))}: {without_label(view, item.error)}"
    if failed[_MOST_FAILURES:]:
        yield "and more, which --json lists"


def _is_plain(flow: Flow) -> bool:
    """A chain that says no more than 0.1 could, and is printed as it was then."""
    return flow.is_chain and not any(
        manner_words(replace(step, condition={}))
        or any(isinstance(wanted, dict) for wanted in step.condition.values())
        for step in flow.steps
    )


def _done(deploy: Deploy) -> str:
    if deploy.previous == deploy.version:
        return f"{deploy.flow} is already at version {deploy.version} in {deploy.environment}."
    was = f" (it was {deploy.previous})" if deploy.previous else ""
    return f"Deployed {deploy.flow} version {deploy.version} to {deploy.environment}{was}."


def _would_be(deploy: Deploy) -> str:
    if deploy.previous == deploy.version:
        return f"{deploy.flow} is valid, and is what {deploy.environment} already runs."
    return f"{deploy.flow} is valid; it would be version {deploy.version} in {deploy.environment}."


def _default_words(each: Input) -> str | None:
    return None if each.default is None else mask_credentials(as_text(each.default))


def _condition_words(step: Step) -> str:
    return ", ".join(f"{path} = {as_text(value)}" for path, value in step.condition.items())
