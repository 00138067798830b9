"""Whether a schedule's settings fit the flow that it runs."""

from contextlib import suppress
from dataclasses import replace

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.model.flows.compatibility import require_fit
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.flows.inputs import Input, MissingInputs, typed_data
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.flows.calls import deployed_in
from scheduler_tui.workspace.flows.versions import version_for
from scheduler_tui.workspace.workspace import Workspace


def with_typed_data(ws: Workspace, spec: Spec) -> Spec:
    """Turns values typed as text into their inputs' types. Refusing is left to `check_fit`."""
    with suppress(NotFound, BadInput):
        inputs = flow_of(version_for(ws, spec)).inputs
        return replace(spec, data=typed_data(inputs, spec.data, spec.when.zone, ws.now()))
    return spec


def check_fit(
    ws: Workspace, spec: Spec, replacing: Schedule | None = None, *, reminder: bool = False
) -> None:
    """An edit that leaves the flow and its data alone is allowed, even while they do not fit."""
    reminder = reminder or (replacing is not None and replacing.kind == "reminder")
    if replacing is None or _work(replacing.spec) != _work(spec):
        _require_fit(ws, flow_of(version_for(ws, spec)), spec, reminder=reminder)


def _require_fit(ws: Workspace, flow: Flow, spec: Spec, *, reminder: bool = False) -> None:
    supplied = find_environment(ws, spec.env).variables
    require_fit(flow, spec, supplied, deployed_in(ws, spec.env), ws.now(), reminder=reminder)


def misfit(ws: Workspace, spec: Spec) -> str | None:
    """Why the schedule is held. With no flow it is not: its runs fail, where they are noticed."""
    try:
        version = version_for(ws, spec)
        _require_fit(ws, flow_of(version), spec)
    except NotFound:
        return None
    except MissingInputs as error:
        return f"version {version.number} {error.lack}"
    except BadInput as error:
        return f"in version {version.number}, {error}"
    return None


def lacking_inputs(ws: Workspace, spec: Spec) -> list[Input]:
    """What to ask a person for, before running these settings by hand."""
    try:
        if spec.flow:
            check_fit(ws, spec)
    except MissingInputs as error:
        return error.inputs
    except (NotFound, BadInput):
        pass
    return []


def _work(spec: Spec) -> tuple[object, ...]:
    return spec.flow, spec.env, spec.pin, spec.start_step, spec.channel, spec.data
