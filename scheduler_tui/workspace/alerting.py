"""What rules do about an event, in its own transaction: queue a message, or start a run."""

from dataclasses import replace

from scheduler_tui.errors import StoreUnavailable, WriteRefused
from scheduler_tui.model import limits
from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.rule import FAILURE_KINDS, MESSAGE_WAYS, RESULT_KINDS, Rule
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.model.reasons import COULD_NOT_START
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.access import rule_refusal
from scheduler_tui.workspace.admission import admit, draft_for, draft_run
from scheduler_tui.workspace.alerts.lineage import own_rule, rules_behind
from scheduler_tui.workspace.alerts.outbox import post
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.runs.output import output_tail
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

# Short enough for a `DATA_` variable. Mail has room for more, as people expect from cron.
_TAIL = 3 * limits.KIB
_MAIL_TAIL = 64 * limits.KIB


def apply_rules(ws: Workspace, rules: list[Rule], event: Event, run: Run | None) -> None:
    for rule in rules:
        if not _is_wanted(ws, rule, event):
            continue
        data = event_data(rule, event, run) | {"output": _tail(ws, rule, event, run)}
        if rule.if_output and event.kind in RESULT_KINDS and not data["output"]:
            continue
        if rule.via in MESSAGE_WAYS:
            if not rule_refusal(ws, rule):
                post(ws, rule, data)
        elif not _would_go_round(ws, rule, event, run):
            _start_or_fail(ws, rule, data, run)


def event_data(rule: Rule, event: Event, run: Run | None = None) -> Data:
    return {
        "kind": event.kind,
        "at": format_instant(event.at),
        "message": event.message,
        "schedule": event.subject,
        "run": event.run_id,
        "streak": event.streak,
        "rule": rule.id,
        "host": (run and run.host) or host_name(),
        "environment": run and run.environment,
        "planned_at": run and format_instant(run.planned_at),
        "exit_code": run and run.exit_code,
        "output": "",
    }


def start_run(ws: Workspace, rule: Rule, data: Data, parent: Run | None = None) -> Run:
    """The rule's command, flow or schedule, with the event among its data."""
    now, parent_run = ws.now(), parent and parent.id
    schedule = ws.store.schedules.get(rule.runs_id) if rule.runs_id else None
    if schedule is None:
        spec = _with_event(_own_spec(rule), data)
        draft = draft_run(spec, "event", now, rule.owner, parent_run=parent_run)
    else:
        spec = _with_event(schedule.spec, data)
        draft = draft_for(schedule, "event", now, spec, parent_run=parent_run)
    if obstacle := _obstacle(ws, rule, schedule):
        reason = f"rule {rule.id} called for it, but {obstacle}"
        return end_run(ws, ws.store.runs.add(draft), "skipped", reason)
    return admit(ws, draft)


def _obstacle(ws: Workspace, rule: Rule, schedule: Schedule | None) -> str | None:
    if refused := rule_refusal(ws, rule):
        return f"the rule is stopped ({refused})"
    if schedule and (schedule.off or schedule.deleted_at or schedule.held or schedule.stopped):
        return f"it is {Lister(ws).status(schedule)[0]}"
    return None


def _is_wanted(ws: Workspace, rule: Rule, event: Event) -> bool:
    """With `after_failures`, a streak is told of once, and so is its end."""
    wanted, about = event.kind in rule.kinds, event.schedule_id
    if rule.after_failures is None or event.kind not in (*FAILURE_KINDS, "back_to_normal"):
        return wanted
    long_enough = event.streak >= rule.after_failures
    if about is None:
        return wanted and long_enough
    # An earlier rule's run may have brought a newer event, and changed it.
    rule = ws.store.rules.get(rule.id) or rule
    alerted = about in rule.alerted
    if event.kind != "back_to_normal":
        alerting = wanted and not alerted and long_enough
        if alerting:
            ws.store.rules.update(rule, alerted=(*rule.alerted, about))
        return alerting
    if alerted:
        ws.store.rules.update(rule, alerted=tuple(id for id in rule.alerted if id != about))
    hears_no_failures = set(rule.kinds).isdisjoint(FAILURE_KINDS)
    return wanted and (alerted or (hears_no_failures and long_enough))


def _tail(ws: Workspace, rule: Rule, event: Event, run: Run | None) -> str:
    """Read now, because a run that is not logged will lose its output."""
    if run is None or event.kind == "missed":
        return ""
    try:
        tail = output_tail(ws, run.id, _MAIL_TAIL if rule.via == "mail" else _TAIL)
    except OSError as error:
        return f"(its output cannot be read: {error.strerror})"
    return mask_credentials(tail).replace("\0", "")


def _would_go_round(ws: Workspace, rule: Rule, event: Event, run: Run | None) -> bool:
    """A rule never acts on what it led to, and a rule's own command sets off only messages."""
    if rule.schedule_id is None and rule.runs_id and rule.runs_id == event.schedule_id:
        return True
    if run and run.schedule_id is None and own_rule(run):
        return True
    return rule.id in rules_behind(ws, run)


def _start_or_fail(ws: Workspace, rule: Rule, data: Data, parent: Run | None) -> None:
    try:
        with ws.transaction():
            start_run(ws, rule, data, parent)
    except Exception as error:  # One bad rule must not keep a run's end from being recorded.
        if isinstance(error, StoreUnavailable) and not isinstance(error, WriteRefused):
            raise
        draft = draft_run(_with_event(_own_spec(rule), data), "event", ws.now(), rule.owner)
        end_run(ws, ws.store.runs.add(draft), "failed", f"{COULD_NOT_START}: {error}")


def _own_spec(rule: Rule) -> Spec:
    return replace(rule.spec or Spec("", When("cron", "UTC")), name=f"rule {rule.id}")


def _with_event(spec: Spec, data: Data) -> Spec:
    return replace(spec, data=spec.data | {"event": data})
