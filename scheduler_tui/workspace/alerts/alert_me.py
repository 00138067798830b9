"""The short way to a rule: one place that is told when one schedule fails."""

from collections.abc import Callable

from scheduler_tui.model.alerts.rule import FAILURE_KINDS, MESSAGE_WAYS, Rule
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rule_edits import edit_rule
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule, remove_rule, rule_advice
from scheduler_tui.workspace.alerts.senders import check_url
from scheduler_tui.workspace.workspace import Workspace

_EVENTS = (*FAILURE_KINDS, "overdue", "held", "stopped", "back_to_normal")


def failure_alerts(ws: Workspace, schedule_id: int | None) -> list[Rule]:
    """The rules that send a message on a failure: the schedule's own, and those of many."""
    return [
        rule
        for rule in ws.store.rules.hearing(schedule_id)
        if rule.via in MESSAGE_WAYS and "failed" in rule.kinds and not rule_refusal(ws, rule)
    ]


def own_alert(ws: Workspace, schedule_id: int) -> Rule | None:
    return next((rule for rule in failure_alerts(ws, schedule_id) if rule.schedule_id), None)


def known_places(ws: Workspace) -> list[Rule]:
    """One of this person's rules for each place that they send to, the newest first."""
    own = (rule for rule in ws.store.rules.all() if rule.owner == ws.actor)
    return list({rule.target: rule for rule in own if rule.via in MESSAGE_WAYS}.values())[::-1]


def save_with_alert(
    ws: Workspace, save: Callable[[Workspace], Schedule], place: str, origin: Origin
) -> tuple[Schedule, list[str]]:
    """Both or neither, with any advice. `place` is a URL or addresses; empty, it ends the alert."""
    target = {"url" if "://" in place else "mail": place}
    # Before the transaction, since it loads Apprise.
    if "url" in target:
        check_url(place)
    with ws.transaction():
        schedule = save(ws)
        rule = own_alert(ws, schedule.id)
        if not place:
            if rule:
                remove_rule(ws, rule.id)
            return schedule, []
        if rule:
            _, rule = edit_rule(ws, rule.id, target, origin)
        else:
            typed = {"on": list(_EVENTS), "schedule": schedule.id, **target}
            rule = add_rule(ws, draft_rule(ws, typed, origin))
        return schedule, rule_advice(ws, rule)
