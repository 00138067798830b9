"""What rules do about an event, in the plan that made it: queue a message, or start a run."""

from dataclasses import replace

from scheduler_tui.model import limits
from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.rule import (
    FAILURE_KINDS,
    MESSAGE_WAYS,
    RESULT_KINDS,
    Delivery,
    Rule,
)
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.status import halting_status
from scheduler_tui.model.team.boundary import crossing
from scheduler_tui.model.team.people import rule_refusal
from scheduler_tui.planner.admission import admit, new_run, new_run_of
from scheduler_tui.planner.ending import end_run, fail_to_start
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.rules.lineage import own_rule, rules_behind
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When

# Short enough for a `DATA_` variable. Mail has room for more, as people expect from cron.
_TAIL = 3 * limits.KIB
_MAIL_TAIL = 64 * limits.KIB


def apply_rules(plan: Plan) -> None:
    """To the events so far, and then to those that the rules' own runs bring."""
    while plan.unheard:
        heard, plan.unheard = plan.unheard, []
        calls = [call for event, run in heard for call in _hear(plan, event, run)]
        plan.snapshot.ids.expect("runs", len(calls))
        for rule, data, parent in calls:
            start_run(plan, rule, data, parent)


def event_data(rule: Rule, event: Event, host: str, run: Run | None = None) -> Data:
    return {
        "kind": event.kind,
        "at": format_instant(event.at),
        "message": event.message,
        "schedule": event.subject,
        "ref": event.ref,
        "run": event.run_id,
        "streak": event.streak,
        "rule": rule.id,
        "host": (run and run.host) or host,
        "environment": run and run.environment,
        "planned_at": run and format_instant(run.planned_at),
        "exit_code": run and run.exit_code,
        "output": "",
    }


def start_run(plan: Plan, rule: Rule, data: Data, parent: Run | None = None) -> Run:
    """The rule's command, flow or schedule, with the event among its data."""
    parent_run = parent and parent.id
    refused = plan.rule_runs_refused
    if schedule := None if refused else plan.schedule(rule.runs_id):
        spec = _with_event(schedule.spec, data)
        run = new_run_of(plan, schedule, "event", plan.now, spec=spec, parent_run=parent_run)
    else:
        spec = _with_event(_own_spec(rule), data)
        run = new_run(plan, spec, "event", plan.now, rule.owner, parent_run=parent_run)
    if refused:
        return fail_to_start(plan, run, refused)
    if obstacle := _obstacle(plan, rule, schedule):
        why = f"rule {rule.id} called for it, but {obstacle}"
        return end_run(plan, run, "skipped", "not_allowed", why)
    return admit(plan, run)


def _hear(plan: Plan, event: Event, run: Run | None) -> list[tuple[Rule, Data, Run | None]]:
    """Queues the event's messages, and returns the runs that it calls for."""
    rules, calls = plan.snapshot.rules, []
    hearing = rules[None] + rules[event.schedule_id] if event.schedule_id else rules[None]
    for rule in sorted(hearing, key=lambda rule: rule.id):
        if not (_is_covered(plan, rule, event, run) and _is_wanted(plan, rule, event)):
            continue
        # No loop sees such a rule, but an admin's change does.
        if crossing(rule, plan.schedule) and plan.context.is_enforced():
            continue
        output = _tail(plan, rule, event, run)
        if rule.if_output and event.kind in RESULT_KINDS and not output:
            continue
        data = event_data(rule, event, plan.context.host, run) | {"output": output}
        if run is None and (schedule := plan.schedule(event.schedule_id)):
            data["environment"] = schedule.environment
        if rule.via not in MESSAGE_WAYS:
            if not _would_go_round(plan, rule, event, run):
                calls.append((rule, data, run))
        elif not _refusal(plan, rule):
            message = Delivery(rule_id=rule.id, created_at=plan.now, event=data, due_at=plan.now)
            plan.writes.deliveries.append(message)
    return calls


def _refusal(plan: Plan, rule: Rule) -> str | None:
    return rule_refusal(plan.snapshot.team(), rule, plan.schedule)


def _obstacle(plan: Plan, rule: Rule, schedule: Schedule | None) -> str | None:
    if refused := _refusal(plan, rule):
        return f"the rule is stopped ({refused})"
    status = schedule and ("deleted" if schedule.deleted_at else halting_status(schedule))
    return f"it is {status}" if status else None


def _is_covered(plan: Plan, rule: Rule, event: Event, run: Run | None) -> bool:
    """A run counts for the environment that it ran in, and for its schedule's present tags."""
    if rule.covers(None):
        return True
    about = plan.schedule(event.schedule_id) or run
    return about is not None and rule.covers(replace(about.spec, env=(run or about).environment))


def _is_wanted(plan: Plan, rule: Rule, event: Event) -> bool:
    """With `after_failures`, a streak is told of once, and so is its end."""
    # A streak that grew while it was muted is told of at its first failure afterwards.
    wanted = event.kind in rule.kinds and not _is_muted(plan, rule, event)
    if rule.after_failures is None or event.kind not in (*FAILURE_KINDS, "back_to_normal"):
        return wanted
    long_enough = event.streak >= rule.after_failures
    schedule = plan.schedule(event.schedule_id)
    if schedule is None:
        return wanted and long_enough
    alerted = rule.id in schedule.alerted
    if event.kind != "back_to_normal":
        alerting = wanted and not alerted and long_enough
        if alerting:
            plan.change_schedule(schedule, alerted=(*schedule.alerted, rule.id))
        return alerting
    if alerted:
        others = tuple(id for id in schedule.alerted if id != rule.id)
        plan.change_schedule(schedule, alerted=others)
    hears_no_failures = set(rule.kinds).isdisjoint(FAILURE_KINDS)
    return wanted and (alerted or (hears_no_failures and long_enough))


def _is_muted(plan: Plan, rule: Rule, event: Event) -> bool:
    mutes = (plan.snapshot.mutes[id] for id in {event.schedule_id, None})
    return rule.via in MESSAGE_WAYS and any(mute and mute.ends_at > plan.now for mute in mutes)


def _tail(plan: Plan, rule: Rule, event: Event, run: Run | None) -> str:
    """Taken now, because a run that is not logged will lose its output."""
    if run is None or event.kind == "started":
        return ""
    try:
        tail = plan.output_of(run, _MAIL_TAIL if rule.via == "mail" else _TAIL)
    except OSError as error:
        return f"(its output cannot be read: {error.strerror})"
    return mask_credentials(tail).replace("\0", "")


def _would_go_round(plan: Plan, rule: Rule, event: Event, run: Run | None) -> bool:
    """A rule never acts on what it led to, and a rule's own command sets off only messages."""
    if rule.schedule_id is None and rule.runs_id and rule.runs_id == event.schedule_id:
        return True
    if run and run.schedule_id is None and own_rule(run):
        return True
    return rule.id in rules_behind(plan, run)


def _own_spec(rule: Rule) -> Spec:
    return replace(rule.spec or Spec("", When("cron", "UTC")), name=f"rule {rule.id}")


def _with_event(spec: Spec, data: Data) -> Spec:
    return replace(spec, data=spec.data | {"event": data})
