"""Adding, removing and listing the rules that send events on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scheduler_tui.errors import BadInput, NotFound
from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.alerts.rule import FAILURE_KINDS, RUN_KINDS, DeliveryFilter, Rule
from scheduler_tui.model.alerts.rule_input import read_rule
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.values import ALL_FAILURES, read_number
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.access import authorize, authorize_in, require_role, rule_refusal
from scheduler_tui.workspace.alerts.overflow import DROPPED_DAYS, unsent_lately
from scheduler_tui.workspace.alerts.senders import check_url, find_sendmail
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.schedules.advice import work_advice
from scheduler_tui.workspace.schedules.edits import environment_in, require_not_deleted
from scheduler_tui.workspace.workspace import Workspace


@frozen
class ListedRule:
    rule: Rule
    # Named like the flags of `notify add`, with secrets masked.
    fields: Fields
    pending: int
    # Why its latest message that was tried has not gone out.
    error: str | None
    # Why it does nothing at all.
    stopped: str | None = None
    # Its recent messages that never went out by themselves.
    summed_up: int = 0
    given_up: int = 0
    in_storms: int = 0

    @property
    def of(self) -> str:
        """Which schedules it hears of."""
        rule = self.rule
        tagged = f"tagged {listed(rule.tags, 'or')}" if rule.tags else None
        within = rule.environment and f"in {rule.environment}"
        return self.fields.get("schedule") or " ".join(filter(None, ("all", tagged, within)))

    @property
    def loss(self) -> str | None:
        fates = {"went into a summary": self.summed_up, "had to be given up": self.given_up}
        told = [f"{counted(count, 'message')} {fate}" for fate, count in fates.items() if count]
        return f"{' and '.join(told)} in the last {DROPPED_DAYS} days" if told else None


def draft_rule(
    ws: Workspace,
    typed: Mapping[str, Any],
    origin: Origin,
    source: str | None = None,
    environment: str | None = None,
) -> Rule:
    """`typed` is named like the flags of `notify add`. Writes nothing.

    A shared name is settled by the environment of the schedule or the events that the rule hears
    of, or else by `environment`.
    """
    own = str(typed.get("of_env") or "").strip() or environment_in(typed) or environment

    def find(ref: Ref) -> Schedule:
        nonlocal own
        schedule = find_schedule(ws, ref, own)
        require_not_deleted(schedule)
        own = schedule.environment
        return schedule

    return read_rule(typed, origin, find, ws.now(), ws.actor, source)


def add_rule(ws: Workspace, draft: Rule) -> Rule:
    """If a rule that does the same is there, returns that: nobody wants each alert twice.

    One that has stopped with its owner is taken over.
    """
    if draft.via == "url":
        check_url(draft.target)
    with ws.transaction():
        authorize_rule(ws, draft)
        for rule in ws.store.rules.hearing(draft.schedule_id):
            if rule.meaning == draft.meaning:
                return _take_over(ws, rule, draft) if rule_refusal(ws, rule) else rule
        check_rule(ws, draft)
        rule = ws.store.rules.add(draft)
        record_change(ws, "add_rule", f"rule {rule.id}", None, rule_fields(ws, rule))
        return rule


def check_rule(ws: Workspace, draft: Rule) -> None:
    if draft.spec and draft.via == "flow":
        _require_fit(ws, draft.spec)
    _refuse_cycle(ws, draft)


def _require_fit(ws: Workspace, spec: Spec) -> None:
    # Not at the top: only a rule that runs a flow loads the code for flows.
    from scheduler_tui.model.flows.inputs import MissingInputs
    from scheduler_tui.workspace.flows.compatibility import check_fit

    try:
        check_fit(ws, replace(spec, data={"event": {"rule": 0}}))
    except MissingInputs as missing:
        raise BadInput(
            f"it {missing.lack}, and a rule gives only the event;"
            " make a schedule with that data, and have the rule run the schedule",
            field="flow",
        ) from None


def _take_over(ws: Workspace, rule: Rule, draft: Rule) -> Rule:
    record_change(ws, "chown_rule", f"rule {rule.id}", {"owner": rule.owner}, {"owner": ws.actor})
    ws.store.schedules.forget_alerts(rule.id)
    return ws.store.rules.update(rule, owner=ws.actor, spec=draft.spec)


def remove_rule(ws: Workspace, ref: Ref) -> Rule:
    """Its messages that have not gone out go with it."""
    with ws.transaction():
        rule = find_rule(ws, ref)
        authorize_rule(ws, rule)
        record_change(ws, "remove_rule", f"rule {rule.id}", rule_fields(ws, rule), None)
        ws.store.rules.remove(rule)
        return rule


def find_rule(ws: Workspace, ref: Ref) -> Rule:
    if rule := ws.store.rules.get(read_number(ref, "rule", most=limits.LARGEST_NUMBER)):
        return rule
    raise NotFound(f"there is no rule {ref}; `scheduler notify list` shows them")


def list_rules(ws: Workspace) -> list[ListedRule]:
    return [listed_rule(ws, rule) for rule in ws.store.rules.all()]


def listed_rule(ws: Workspace, rule: Rule) -> ListedRule:
    deliveries = ws.store.deliveries
    pending = deliveries.count(DeliveryFilter(rule_id=rule.id, pending=True))
    tried = deliveries.latest_tried(rule.id)
    error = tried.error if tried else None
    fields, stopped = rule_fields(ws, rule), rule_refusal(ws, rule)
    return ListedRule(rule, fields, pending, error, stopped, *unsent_lately(ws, rule))


def rule_fields(ws: Workspace, rule: Rule, *, secrets: bool = False) -> Fields:
    """With `secrets`, what `draft_rule` makes the same rule from."""
    heard, started = _schedule(ws, rule.schedule_id), _schedule(ws, rule.runs_id)
    target = rule.target if secrets else rule.shown_target
    fields = {
        "on": list(rule.kinds),
        "schedule": heard and heard.ref,
        "after_failures": rule.after_failures,
        "if_output": rule.if_output,
        rule.via: started.ref if started else target,
        "env": rule.spec.env if rule.spec else rule.environment,
        "of_env": rule.spec and rule.environment,
        "tag": list(rule.tags),
        "one_by_one": rule.one_by_one,
    }
    return {name: value for name, value in fields.items() if value}


def rule_advice(ws: Workspace, rule: Rule) -> list[str]:
    return [*_obstacles(ws, rule), *unheard_failures(ws, rule)]


def unheard_failures(ws: Workspace, rule: Rule) -> list[str]:
    """`failed` sounds like every bad end, but is one of three."""
    heard = {
        kind for each in (rule, *ws.store.rules.hearing(rule.schedule_id)) for kind in each.kinds
    }
    left_out = [kind for kind in FAILURE_KINDS if kind not in heard]
    if "failed" not in rule.kinds or not left_out:
        return []
    words = {"timed_out": "time out", "lost": "are lost"}
    runs = listed([words[kind] for kind in left_out], "or")
    return [
        f"`failed` leaves out runs that {runs} ({', '.join(left_out)});"
        f" `{ALL_FAILURES}` stands for all three."
    ]


def _obstacles(ws: Workspace, rule: Rule) -> list[str]:
    """What would keep the rule from having its effect."""
    if rule.via == "mail" and find_sendmail() is None:
        return ["there is no sendmail program here; install one, or use a mailto:// URL."]
    started = _schedule(ws, rule.runs_id)
    if started and started.off:
        return [f"{started.ref} is off, so the rule's runs of it are skipped until it is on."]
    return work_advice(ws, rule.spec) if rule.spec else []


def authorize_rule(ws: Workspace, rule: Rule) -> None:
    """A rule for all schedules carries every environment's output, so it needs them all."""
    if heard := _schedule(ws, rule.schedule_id):
        authorize_in(ws, heard.environment)
    elif rule.environment:
        authorize_in(ws, rule.environment)
    else:
        require_role(ws, "member")
    started = _schedule(ws, rule.runs_id)
    if spec := started.spec if started else rule.spec:
        authorize(ws, spec)


def _schedule(ws: Workspace, id: int | None) -> Schedule | None:
    return ws.store.schedules.get(id) if id else None


def _refuse_cycle(ws: Workspace, new: Rule) -> None:
    """A rule for all schedules does not hear of the one that it runs."""

    def links(rule: Rule) -> bool:
        return rule.runs_id is not None and not set(rule.kinds).isdisjoint(RUN_KINDS)

    def hears(rule: Rule, id: int) -> bool:
        if rule.schedule_id:
            return rule.schedule_id == id
        return rule.runs_id != id and rule.covers(find_schedule(ws, id).spec)

    if new.runs_id is None or not links(new):
        return
    paths, seen = [[new.runs_id]], {new.runs_id}
    for path in paths:
        if hears(new, path[-1]):
            names = " → ".join(find_schedule(ws, id).ref for id in [path[-1], *path])
            raise BadInput(f"that would run without end ({names}); break the cycle", field="run")
        for rule in ws.store.rules.hearing(path[-1]):
            is_link = rule.id != new.id and links(rule) and hears(rule, path[-1])
            if rule.runs_id and is_link and rule.runs_id not in seen:
                seen.add(rule.runs_id)
                paths.append([*path, rule.runs_id])
