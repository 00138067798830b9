"""Tries a rule with a made-up event. Its message takes the way that real ones take."""

from dataclasses import replace
from datetime import timedelta

from scheduler_tui.engine.children import eventually
from scheduler_tui.engine.daemon.delivery import DEADLINE, send_unstored
from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.rule import MESSAGE_WAYS, Delivery, Rule
from scheduler_tui.model.run import Run
from scheduler_tui.planner.rules.actions import event_data, start_run
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rules import authorize_rule
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.network import network_variables
from scheduler_tui.workspace.planning import carry_out
from scheduler_tui.workspace.runs.actions import starting_by_hand
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

_BEFORE_ALL_OTHERS = timedelta(days=365)


def try_rule(ws: Workspace, rule: Rule) -> Run | str | None:
    """Gives the run that this starts, or else why the message failed."""
    authorize_rule(ws, rule)
    if reason := rule_refusal(ws, rule):
        return reason
    schedule = ws.store.schedules.get(rule.schedule_id) if rule.schedule_id else None
    message = f"This is a test of rule {rule.id}, by {ws.actor}; nothing has happened"
    event = Event(
        kind=rule.kinds[0],
        at=ws.now(),
        message=message,
        subject=schedule.name if schedule else None,
        qualifier=schedule.qualifier if schedule else None,
    )
    data = event_data(rule, event, host_name()) | {"test": True}
    if rule.via not in MESSAGE_WAYS:
        with starting_by_hand(ws):
            return carry_out(ws, start_run, rule, data)
    delivery = Delivery(rule_id=rule.id, created_at=ws.now(), event=data, due_at=None)
    return _sent_by_a_loop(ws, delivery) if _loop_sends(ws) else send_unstored(rule, delivery)


def trial_advice(ws: Workspace, failed: bool) -> str | None:
    """Where this shell's proxy or certificates may be what made the difference."""
    names = ", ".join(network_variables())
    if not names or _loop_sends(ws) != failed:
        return None
    remedy = "`scheduler service install`, run in this shell, gives them to the service."
    if failed:
        return f"the loop sent it, with its own variables and not this shell's {names}. {remedy}"
    return f"no loop is running, so it was sent with this shell's {names}. {remedy}"


def _loop_sends(ws: Workspace) -> bool:
    return not ws.store.info().sealed and any(host.mode != "tick" for host in running_loops(ws))


def _sent_by_a_loop(ws: Workspace, draft: Delivery) -> str | None:
    """Its proxy, certificates and sendmail may not be those of this shell."""
    deliveries = ws.store.deliveries
    with ws.transaction() as now:
        delivery = deliveries.add(replace(draft, due_at=now - _BEFORE_ALL_OTHERS))

    def has_ended() -> bool:
        nonlocal delivery
        delivery = deliveries.get(delivery.id) or replace(delivery, due_at=None, error="it is gone")
        return delivery.due_at is None

    try:
        # It may have to wait for another try to end.
        if not eventually(has_ended, 2.5 * DEADLINE):
            return "the loop did not send it; `scheduler doctor` looks into that"
        return delivery.error
    finally:
        with ws.transaction():
            deliveries.remove(delivery)
