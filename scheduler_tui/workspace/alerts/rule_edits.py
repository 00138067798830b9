"""Changing a rule, which keeps its number and the messages that wait for it."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, get_args

from scheduler_tui.errors import Conflict
from scheduler_tui.model.alerts.rule import MESSAGE_WAYS, DeliveryFilter, Rule, Via
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.when_input import is_blank
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.alerts.rules import (
    authorize_rule,
    check_rule,
    draft_rule,
    find_rule,
    rule_fields,
)
from scheduler_tui.workspace.alerts.senders import check_url
from scheduler_tui.workspace.lookup import Ref
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace

_WORK = ("command", "flow")
_SETTINGS = [each.name for each in fields(Rule) if each.name not in ("id", "created_at", "source")]


def edit_rule(
    ws: Workspace, ref: Ref, changes: Mapping[str, Any], origin: Origin
) -> tuple[Rule, Rule]:
    """Gives it as it was and as it is. `changes` is named like the flags; an empty one clears."""
    # Before the transaction, since it loads Apprise.
    if not is_blank(url := changes.get("url")):
        check_url(str(url).strip())
    with ws.transaction():
        rule = find_rule(ws, ref)
        return rule, replace_rule(ws, rule, _edited(ws, rule, changes, origin))


def replace_rule(ws: Workspace, rule: Rule, draft: Rule) -> Rule:
    """Whoever changes what it does becomes its owner, since it acts in their name."""
    with ws.transaction() as now:
        if find_rule(ws, rule.id).meaning != rule.meaning:
            raise Conflict(f"rule {rule.id} has been changed since")
        draft = replace(draft, id=rule.id, owner=ws.actor)
        authorize_rule(ws, rule)
        authorize_rule(ws, draft)
        if draft.meaning == rule.meaning and not rule_refusal(ws, rule):
            return rule
        for other in ws.store.rules.hearing(draft.schedule_id):
            if other.id != rule.id and other.meaning == draft.meaning:
                raise Conflict(f"rule {other.id} does that already; remove rule {rule.id} instead")
        check_rule(ws, draft)
        before, after = (rule_fields(ws, each) | {"owner": each.owner} for each in (rule, draft))
        record_change(ws, "edit_rule", f"rule {rule.id}", before, after)
        if (draft.via, draft.target) != (rule.via, rule.target):
            waiting = ws.store.deliveries.ids(DeliveryFilter(rule_id=rule.id, pending=True))
            if draft.via in MESSAGE_WAYS:
                ws.store.deliveries.update_all(waiting, due_at=now, error=None)
            else:
                error = "given up: the rule no longer sends messages"
                ws.store.deliveries.update_all(waiting, due_at=None, error=error)
        if (draft.after_failures, draft.schedule_id) != (rule.after_failures, rule.schedule_id):
            ws.store.schedules.forget_alerts(rule.id)
        return ws.store.rules.update(rule, **{name: getattr(draft, name) for name in _SETTINGS})


def _edited(ws: Workspace, rule: Rule, changes: Mapping[str, Any], origin: Origin) -> Rule:
    kept = rule_fields(ws, rule, secrets=True)
    # By id, as a finished schedule's name may have been taken since.
    kept |= {"schedule": rule.schedule_id, "run": rule.runs_id, "of_env": rule.environment}
    via = next((way for way in get_args(Via) if way in changes), rule.via)
    changes = dict(changes)
    if via != rule.via:
        del kept[rule.via]
    if via not in _WORK or rule.via not in _WORK:
        kept.pop("env", None)
    if via not in _WORK and "env" in changes:
        changes.setdefault("of_env", changes.pop("env"))
    # One way of choosing schedules takes the place of the other.
    if not is_blank(changes.get("schedule")):
        kept |= {"of_env": None, "tag": None}
    elif "schedule" in changes or changes.get("of_env") or changes.get("tag"):
        changes["schedule"] = None
    draft = draft_rule(ws, kept | changes, origin)
    if rule.spec and draft.spec and (draft.via, draft.target) == (rule.via, rule.target):
        # It goes on running in its own folder, and with its own PATH.
        return replace(draft, spec=replace(rule.spec, env=draft.spec.env))
    return draft
