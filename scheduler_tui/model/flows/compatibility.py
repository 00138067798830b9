"""Whether settings give a flow what it needs."""

from collections.abc import Mapping
from datetime import datetime

from scheduler_tui.errors import BadInput
from scheduler_tui.model.flows.calls import Deployed, asks
from scheduler_tui.model.flows.flow import REMINDER_CHANNEL, Flow
from scheduler_tui.model.flows.inputs import MissingInputs, missing_inputs, typed_data
from scheduler_tui.model.spec import Spec


def require_fit(
    flow: Flow,
    spec: Spec,
    supplied: Mapping[str, str],
    deployed: Deployed,
    now: datetime,
    *,
    reminder: bool = False,
) -> None:
    """A reminder has only the data that it was booked with, so inputs are not asked of it.

    `supplied` holds the environment's variables.
    """
    _require_approvals(flow, spec, deployed)
    if reminder or spec.channel == REMINDER_CHANNEL:
        return
    typed_data(flow.inputs, spec.data, spec.when.zone, now)
    data = spec.data | ({"file": spec.when.on_file} if spec.when.on_file else {})
    if missing := missing_inputs(flow.inputs, data, supplied):
        raise MissingInputs(flow.name, missing)


def _require_approvals(flow: Flow, spec: Spec, deployed: Deployed) -> None:
    """The flow's own author may lead past an approval; whoever starts it may not."""
    chosen = flow.steps_to_run(spec.channel, spec.start_step)
    if flow.first_step(spec.channel, spec.start_step).name in flow.starts.values():
        return
    for step in flow.steps:
        is_left_out = step.index not in chosen and asks(step, deployed)
        if is_left_out and chosen & flow.onward_from([step.index]):
            raise BadInput(f"would leave out the approval at step {step.label}", field="start_step")
