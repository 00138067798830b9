"""The checks of a flow that need the store, and warnings about what is probably not meant."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flows.checks.document import place_of
from scheduler_tui.model.flows.dates import wait_end
from scheduler_tui.model.flows.document_reader import Problems
from scheduler_tui.model.flows.flow import (
    BUILT_IN_NAMES,
    DEEPEST_CALL,
    REMINDER_CHANNEL,
    Flow,
    Step,
)
from scheduler_tui.model.flows.placeholders import placeholders_in
from scheduler_tui.model.flows.reminder_data import reminder_fields
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.timing.days import find_country, region_advice
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.flows.calls import deployed_in
from scheduler_tui.workspace.schedules.advice import command_advice
from scheduler_tui.workspace.schedules.limit_advice import unenforced
from scheduler_tui.workspace.workspace import Workspace

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")


def review_steps(
    ws: Workspace, flow: Flow, environment: str, arriving: Mapping[str, Flow], problems: Problems
) -> list[str]:
    """Notes problems and returns warnings. `arriving` are the flows of this same deploy."""
    known = {*BUILT_IN_NAMES, *flow.inputs, *find_environment(ws, environment).variables}
    known |= {step.save_as for step in flow.steps if step.save_as}
    known |= {name for step in flow.steps for name in step.fields}
    known |= {flow.reminder.variable} if flow.reminder else set()
    warnings = []
    for step in flow.steps:
        place = place_of("step", step.index, step.name)
        found = [*_doubts(step, known | _own_names(step)), *_out_of_reach(flow, step)]
        found += _misread(step, ws.now().year)
        found += unenforced(ws, step.job(JobSettings(host=step.host)))
        with problems.at(place):
            if step.kind == "wait_for" and not any(placeholders_in(step.action, step.kind)):
                end = wait_end(step.kind, step.action, "UTC", ws.now())
                check_booking(end, ws.now(), ws.settings.max_ahead, step.kind)
            if step.kind == "remind":
                with problems.at("remind"):
                    found += _check_target(ws, flow, step, environment, arriving)
            if step.kind == "flow":
                _check_call(ws, [flow.name], step, environment, arriving, {})
        warnings += [f"{place}: {warning}" for warning in found]
    return warnings


def _flow_there(ws: Workspace, name: str, environment: str, arriving: Mapping[str, Flow]) -> Flow:
    return arriving.get(name) or deployed_in(ws, environment)(name)


def _check_call(
    ws: Workspace,
    callers: list[str],
    step: Step,
    environment: str,
    arriving: Mapping[str, Flow],
    checked: dict[str, int],
) -> None:
    """`checked` has the greatest depth at which each flow has been found sound."""
    name, path = step.action, " calls ".join((*callers, step.action))
    if name in callers:
        raise BadInput(f"goes round in a cycle: {path}", field="flow")
    if len(callers) >= DEEPEST_CALL:
        raise BadInput(f"is more than {DEEPEST_CALL} flows deep: {path}", field="flow")
    if checked.get(name, 0) < len(callers):
        for inner in _flow_there(ws, name, environment, arriving).steps:
            if inner.kind == "flow":
                _check_call(ws, [*callers, name], inner, environment, arriving, checked)
        checked[name] = len(callers)


def _own_names(step: Step) -> set[str]:
    return set() if step.for_each is None else {"item"}


def _out_of_reach(flow: Flow, step: Step) -> Iterator[str]:
    """A step sees only what was saved by those that it needs."""
    if flow.is_chain:
        return
    seen = {*flow.inputs, *(each.save_as for each in flow.before(step))}
    for other in flow.steps:
        name = other.save_as
        if name and name not in seen and other is not step and _uses(step, name):
            yield f"{name} is saved by step {other.label}, which this step does not need"


def _uses(step: Step, name: str) -> bool:
    variable = rf"\bDATA_{re.escape(name)}(\b|_)"
    return name in _roots(step) or bool(re.search(variable, str(step.action)))


def _roots(step: Step) -> list[str]:
    """The variables that its placeholders and its `if` name. Shell text has no placeholders."""
    is_shell_text = step.kind == "run" and isinstance(step.action, str)
    texts = [None if is_shell_text else step.action, step.for_each, step.data, step.host, step.pool]
    texts += [step.via, step.via_option]
    roots = [each.root for each in placeholders_in(texts, step.kind)]
    return list(dict.fromkeys([*roots, *(path.partition(".")[0] for path in step.condition)]))


def _check_target(
    ws: Workspace, flow: Flow, step: Step, environment: str, arriving: Mapping[str, Flow]
) -> list[str]:
    name = step.action.get("flow", flow.name)
    where = find_environment(ws, step.action.get("env", environment)).name
    target = _flow_there(ws, name, where, arriving if where == environment else {})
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
    for root in _roots(step):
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
