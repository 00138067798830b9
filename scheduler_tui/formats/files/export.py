"""The store's schedules and rules, as a file that `apply` reads."""

import json
from dataclasses import dataclass, field
from datetime import datetime

from scheduler_tui.model import limits
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.fields.spec_fields import Fields, masked, to_fields
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, why_over
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT, Spec
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.alerts.rules import rule_fields
from scheduler_tui.workspace.reports.selections import all_rules, select_schedules
from scheduler_tui.workspace.schedules.links import senders_of
from scheduler_tui.workspace.workspace import Workspace

_FIRST_KEYS = ("name", "description", "command", "flow")


@dataclass
class Exported:
    text: str = ""
    # What the text leaves out, and what whoever keeps it should know.
    notes: list[str] = field(default_factory=list)


def export_file(ws: Workspace, as_json: bool) -> Exported:
    now, notes = ws.now(), list[str]()
    schedules = {}
    for schedule in select_schedules(ws, ScheduleFilter(finished=False)).each():
        if cause := _why_left_out(schedule, now):
            notes.append(f"{schedule.ref} is left out: {cause}.")
        else:
            schedules[schedule.id] = schedule
    rules = []
    for rule in all_rules(ws):
        if all(id is None or id in schedules for id in (rule.schedule_id, rule.runs_id)):
            rules.append(rule)
        else:
            notes.append(f"Rule {rule.id} is left out, as its schedule is.")
    table = {"schedules": [_entry(ws, schedule, as_json) for schedule in schedules.values()]}
    if rules:
        table["rules"] = [rule_fields(ws, rule, secrets=True) for rule in rules]
    notes += _needs(list(schedules.values())) + secrets_notes(list(schedules.values()), rules)
    text = json.dumps(table, indent=2) + "\n" if as_json else _as_toml(table)
    if len(text.encode()) > limits.SCHEDULE_FILE_BYTES:
        notes.append("It is longer than `apply` takes; split it, or use `scheduler backup`.")
    return Exported(text, notes)


def secrets_notes(schedules: list[Schedule], rules: list[Rule]) -> list[str]:
    """An export must restore what it holds, so nothing in it is masked."""
    holders = sum(_may_hold_secrets(schedule.spec) for schedule in schedules)
    secret_rules = sum(rule.shown_target != rule.target for rule in rules)
    parts = [counted(n, noun) for n, noun in ((holders, "schedule"), (secret_rules, "rule")) if n]
    if not parts:
        return []
    return [
        f"The variables or credentials of {listed(parts)} stand in it unmasked."
        " Keep it private, or move secrets to an env file."
    ]


def _may_hold_secrets(spec: Spec) -> bool:
    """An empty variable, such as a crontab's `MAILTO=""`, gives nothing away."""
    fields = to_fields(spec) | {"var": {key: text for key, text in spec.job.var.items() if text}}
    return masked(fields) != fields


def _why_left_out(schedule: Schedule, now: datetime) -> str | None:
    spec = schedule.spec
    if spec.fault:
        return spec.fault
    if (schedule.source or "").startswith("flow:"):
        return f"deploying flow {schedule.flow} makes it"
    if schedule.kind == "reminder":
        return "it is a reminder, which belongs to a run"
    return why_over(spec, now)


def _entry(ws: Workspace, schedule: Schedule, as_json: bool) -> Fields:
    fields = to_fields(schedule.spec)
    entry = {key: fields[key] for key in _FIRST_KEYS if key in fields} | fields
    for key in ("cron", "calendar"):
        if len(entry.get(key, ())) == 1:
            (entry[key],) = entry[key]
    if schedule.spec.when.after_success:
        entry["after_success"] = [
            # Its bare name has come to be shared since it was linked.
            sender.ref if sender and sender.qualifier not in (None, schedule.environment) else name
            for name, sender in senders_of(ws, schedule).items()
        ]
    # Left out, it would mean the file's folder.
    entry.setdefault("cwd", "")
    if schedule.off:
        entry["off"] = True
    if "data" in entry and not (as_json or _fits_toml(entry["data"])):
        entry["data"] = json.dumps(entry["data"])
    return entry


def _fits_toml(value: object) -> bool:
    """TOML has no null, and its whole numbers have 64 bits."""
    if isinstance(value, dict | list):
        return all(map(_fits_toml, value.values() if isinstance(value, dict) else value))
    return value is not None and not (isinstance(value, int) and abs(value) >= 2**63)


def _as_toml(table: dict[str, list[Fields]]) -> str:
    """Every table gets its heading, where the library would write short ones inline."""
    import tomli_w

    parts = [] if table["schedules"] else ["schedules = []\n"]
    for key, entries in table.items():
        for entry in entries:
            body = tomli_w.dumps({key: entry}).removeprefix(f"[{key}]\n")
            parts.append(f"[[{key}]]\n{body}")
    return "\n".join(parts)


def _needs(schedules: list[Schedule]) -> list[str]:
    specs = [schedule.spec for schedule in schedules]
    kept_apart: dict[str, set[str | None]] = {
        "flows": {spec.flow for spec in specs},
        "environments": {spec.env for spec in specs if spec.env != DEFAULT_ENVIRONMENT},
        "pools": {spec.policy.pool for spec in specs},
    }
    return [
        f"Another store needs these {kind} set up first: {', '.join(names)}."
        for kind, found in kept_apart.items()
        if (names := sorted(filter(None, found)))
    ]
