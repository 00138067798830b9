"""What `apply` did and what `apply --check` found, for people and as JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.formats.flow_values import deploy_record
from scheduler_tui.formats.records import instant
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.files.applied import Applied
from scheduler_tui.workspace.files.drift import Checked, Drift

Rows = Iterable[tuple[str, Any, Any]]

# The most lines of each kind that are printed. `--json` has them all.
SHOWN = 200
_STATES = {
    "missing": ("+", "green", "is not in the store"),
    "changed": ("~", "yellow", "differs"),
    "dropped": ("-", "red", "is no longer in the files"),
    "by_hand": ("?", "red", "is in no file"),
}


def applied_record(applied: Applied, dry_run: bool) -> dict[str, Any]:
    return {
        "created": list(applied.created),
        "changed": list(applied.changed),
        "unchanged": applied.unchanged,
        "pruned": applied.pruned,
        "differences": {name: _row_records(rows) for name, rows in applied.changed.items()},
        "rules": {
            "created": applied.rules_created,
            "unchanged": applied.rules_unchanged,
            "pruned": applied.rules_pruned,
        },
        "notes": applied.notes,
        "dry_run": dry_run,
        "flows": {
            "deployed": [deploy_record(each) for each in applied.flows_deployed],
            "unchanged": applied.flows_unchanged,
            "pruned": applied.flows_pruned,
        },
    }


def print_applied(applied: Applied, dry_run: bool) -> None:
    _print_flows(applied)
    for name, spec in list(applied.created.items())[:SHOWN]:
        work = f"flow {spec.flow}" if spec.flow else mask_credentials(spec.command or "")
        text.say(text.one_line(f"+ {name}: {describe(spec.when)}: {work[:200]}"), "green")
    for name, rows in list(applied.changed.items())[:SHOWN]:
        text.say(f"~ {name}", "yellow")
        _print_rows(rows)
    for name in applied.pruned[:SHOWN]:
        text.say(f"- {name}", "red")
    for sign, style, rules in (
        ("+", "green", applied.rules_created),
        ("-", "red", applied.rules_pruned),
    ):
        for rule in rules[:SHOWN]:
            text.say(f"{sign} rule: {_pairs(rule)}", style)
    counts = {
        "created": len(applied.created),
        "changed": len(applied.changed),
        "unchanged": len(applied.unchanged),
        "pruned": len(applied.pruned),
    }
    if max(counts["created"], counts["changed"], counts["pruned"]) > SHOWN:
        text.say(f"These are the first {SHOWN} of each kind; --json names all.", "dim")
    summary = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    if applied.rules_created or applied.rules_pruned:
        rules_created = counted(len(applied.rules_created), "rule")
        summary += f"; {rules_created} created, {len(applied.rules_pruned)} pruned"
    if applied.flows_deployed or applied.flows_unchanged or applied.flows_pruned:
        summary += (
            f"; {counted(len(applied.flows_deployed), 'flow')} deployed,"
            f" {len(applied.flows_unchanged)} unchanged, {len(applied.flows_pruned)} pruned"
        )
    text.say(f"Dry run, so nothing was saved: {summary}." if dry_run else f"{summary}.")


def checked_record(checked: Checked) -> dict[str, Any]:
    return {
        "drift": [_drift_record(each) for each in checked.drift],
        "unchanged": checked.unchanged,
        "notes": checked.notes,
    }


def print_checked(call: Call, checked: Checked) -> None:
    is_mixed = len({each.environment for each in checked.drift} - {None}) > 1
    for drift in checked.drift[:SHOWN]:
        sign, style, words = _STATES[drift.state]
        name = f"flow {drift.name}" if drift.kind == "flow" else drift.name
        if is_mixed and drift.kind == "schedule":
            name = f"{drift.environment}/{name}"
        facts = [drift.file] if drift.file and not drift.name.startswith(drift.file) else []
        if change := drift.last_change:
            facts.append(f"last change: {change.action} by {change.actor}, {call.time(change.at)}")
        about = f" ({'; '.join(facts)})" if facts else ""
        text.say(text.one_line(f"{sign} {name} {words}{about}"), style)
        if drift.state == "changed":
            _print_rows(drift.differences)
        elif drift.kind == "rule":
            text.say(f"    {_pairs({key: old or new for key, old, new in drift.differences})}")
    if len(checked.drift) > SHOWN:
        text.say(f"These are the first {SHOWN}; --json names all.", "dim")
    if checked.drift:
        text.say(
            f"Drift in {len(checked.drift):,}, and {checked.unchanged:,} as the files say."
            + " Values read store → file." * any(each.state == "changed" for each in checked.drift)
        )
    else:
        text.say(f"No drift: {checked.unchanged:,} as the files say.")


def _drift_record(drift: Drift) -> dict[str, Any]:
    change = drift.last_change
    return {
        "kind": drift.kind,
        "name": drift.name,
        "environment": drift.environment,
        "state": drift.state,
        "file": drift.file,
        "differences": _row_records(drift.differences),
        "last_change": change
        and {
            "id": change.id,
            "action": change.action,
            "by": change.actor,
            "at": instant(change.at),
        },
    }


def _print_flows(applied: Applied) -> None:
    for deploy in applied.flows_deployed:
        if deploy.previous is None:
            text.say(f"+ flow {deploy.flow}: version {deploy.version}", "green")
        else:
            was = f"{deploy.previous} → " * (deploy.previous != deploy.version)
            text.say(f"~ flow {deploy.flow}: version {was}{deploy.version}", "yellow")
        for each in deploy.schedules:
            if each.is_change:
                text.say(f"    {each.outcome}: {each.name}")
    for name in applied.flows_pruned:
        text.say(f"- flow {name}", "red")


def _row_records(rows: Rows) -> list[dict[str, Any]]:
    return [{"field": field, "before": old, "after": new} for field, old, new in rows]


def _print_rows(rows: Rows) -> None:
    for field, old, new in rows:
        change = "a hidden value changes" if old == new else f"{_shown(old)} → {_shown(new)}"
        text.say(f"    {field}: {change}")


def _shown(value: object) -> str:
    return "none" if value is None else text.shortened(json.dumps(value, ensure_ascii=False), 300)


def _pairs(fields: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {_shown(value)}" for key, value in fields.items())
