"""The checks of a flow that need the store, and warnings about what is probably not meant."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping

from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flows.checks import place_of
from scheduler_tui.model.flows.dates import wait_end
from scheduler_tui.model.flows.document_reader import Problems
from scheduler_tui.model.flows.flow import BUILT_IN_NAMES, REMINDER_CHANNEL, Flow, Step
from scheduler_tui.model.flows.placeholders import placeholders_in
from scheduler_tui.model.flows.reminder_data import reminder_fields
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.timing.days import find_country, region_advice
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.flows.versions import find_deployments, find_version
from scheduler_tui.workspace.schedules.advice import command_advice
from scheduler_tui.workspace.workspace import Workspace

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")


def review_steps(
    ws: Workspace, flow: Flow, environment: str, arriving: Mapping[str, Flow], problems: Problems
) -> list[str]:
    """Notes problems and returns warnings. `arriving` are the flows of this same deploy."""
    known = {*BUILT_IN_NAMES, *flow.inputs, *find_environment(ws, environment).variables}
    known |= {step.save_as for step in flow.steps if step.save_as}
    known |= {flow.reminder.variable} if flow.reminder else set()
    warnings = []
    for step in flow.steps:
        place = place_of("step", step.index, step.name)
        found = [*_doubts(step, known), *_misread(step, ws.now().year)]
        with problems.at(place):
            if step.kind == "wait_for" and not any(placeholders_in(step.action, step.kind)):
                end = wait_end(step.kind, step.action, "UTC", ws.now())
                check_booking(end, ws.now(), ws.settings.max_ahead, step.kind)
            if step.kind == "remind":
                with problems.at("remind"):
                    found += _check_target(ws, flow, step, environment, arriving)
        warnings += [f"{place}: {warning}" for warning in found]
    return warnings


def _check_target(
    ws: Workspace, flow: Flow, step: Step, environment: str, arriving: Mapping[str, Flow]
) -> list[str]:
    name = step.action.get("flow", flow.name)
    where = find_environment(ws, step.action.get("env", environment)).name
    target = arriving.get(name) if where == environment else None
    if target is None:
        target = flow_of(find_version(ws, name, find_deployments(ws, name, where)[0].version))
    first = target.first_step(step.action.get("channel", REMINDER_CHANNEL))
    # Placeholders have no values yet, so only what is said of the names counts.
    _, warnings = reminder_fields(target, step.action.get("data", {}), "UTC", ws.now())
    warnings = [warning for warning in warnings if not warning.startswith("data.")]
    to_itself = (name, where) == (flow.name, environment)
    if to_itself and first.index <= step.index and not step.condition:
        warnings.append(
            "each reminder will book another, without end; unless that is meant,"
            " give this step an `if`, or name a later step in [starts]"
        )
    return warnings


def _misread(step: Step, year: int) -> Iterator[str]:
    if step.kind == "run":
        command = step.action if isinstance(step.action, str) else shlex.join(step.action)
        yield from command_advice(command)
    elif step.kind == "date" and (code := step.action.get("holidays")) and "{" not in code:
        yield from filter(None, [region_advice(find_country(code), year)])


def _doubts(step: Step, known: Collection[str]) -> Iterator[str]:
    is_shell_text = step.kind == "run" and isinstance(step.action, str)
    roots = [] if is_shell_text else [each.root for each in placeholders_in(step.action, step.kind)]
    for root in dict.fromkeys([*roots, *(path.partition(".")[0] for path in step.condition)]):
        # Any name may come as data, so only a near miss is worth a word.
        if root not in known and (hint := suggestion(root, known)):
            yield f"{root} is not an input or a saved result{hint}"
    if is_shell_text:
        for name in sorted(known):
            if f"{{{name}}}" in step.action.replace("${", ""):
                yield f'shell text is left as it is; write "$DATA_{name}" for {{{name}}}'
    elif step.kind == "run" and os.path.basename(step.action[0]) in _SHELLS:
        script = step.action[2:3] if step.action[1:2] == ["-c"] else []
        if any(placeholders_in(script, step.kind)):
            yield "this hands data to a shell as code; write run as shell text that reads $DATA_*"
