"""`apply` and `schema`: schedules that are kept in a file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.progress_bar import with_progress
from scheduler_tui.formats.schedule_file import read_schedule_file
from scheduler_tui.model.fields.spec_fields import mask_credentials
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.schedules.advice import advice_for, command_advice
from scheduler_tui.workspace.schedules.apply import Applied, apply_file
from scheduler_tui.workspace.schedules.limit_advice import limit_advice
from scheduler_tui.workspace.workspace import Workspace

# The most lines of each kind that are printed. `--json` has them all.
_SHOWN = 200


@command(
    "apply",
    CHANGE,
    examples=["scheduler apply jobs.toml --dry-run", "scheduler apply jobs.toml --prune"],
)
def apply(
    call: Call,
    file: Annotated[str, typer.Argument(metavar="FILE", help="TOML or JSON; - is standard input.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete what this file once made and no longer holds.")
    ] = False,
    skip_past: Annotated[
        bool, typer.Option("--skip-past", help="Leave out new schedules whose times have passed.")
    ] = False,
) -> None:
    """Make the schedules and rules agree with a file.

    Schedules are matched by name. All of the file is applied or none of it, and applying it
    again changes nothing.
    """
    ws = call.ws
    with ExitStack() as stack:
        wanted = read_schedule_file(file)
        entries = stack.enter_context(closing(with_progress(wanted.entries, "Applying")))
        with ws.dry_run() if dry_run else ws.transaction():
            applied = apply_file(
                ws, wanted, prune=prune, skip_past=skip_past, progress=lambda _: entries
            )
    call.report(_record(applied, dry_run), lambda: _print_plan(applied, dry_run))
    for warning in islice(chain(applied.notes, _advice(ws, applied)), _SHOWN):
        text.warn(warning)
    if not dry_run and (applied.created or applied.changed):
        call.warn_if_no_loop()


@command("schema", REPORT, examples=["scheduler schema"])
def schema(call: Call) -> None:
    """Print the JSON Schema of the file that `apply` reads."""
    from scheduler_tui.formats.schemas import schedules_schema

    print(json.dumps(schedules_schema(), indent=2))


def _advice(ws: Workspace, applied: Applied) -> Iterator[str]:
    """Past the first schedules of a long file, only the commands' text and limits are checked."""
    for number, spec in enumerate([*applied.changed_to, *applied.created]):
        if number < _SHOWN:
            advice = advice_for(ws, spec)
        else:
            advice = command_advice(spec.command or "", spec.job.shell) + limit_advice(ws, spec)
        yield from (f"{spec.name}: {words}" for words in advice)
    for rule in applied.rules_created:
        yield from (f"a rule: {words}" for words in command_advice(rule.get("command", "")))


def _record(applied: Applied, dry_run: bool) -> dict[str, Any]:
    return {
        "created": [spec.name for spec in applied.created],
        "changed": list(applied.changed),
        "unchanged": applied.unchanged,
        "pruned": applied.pruned,
        "differences": {
            name: [{"field": field, "before": old, "after": new} for field, old, new in rows]
            for name, rows in applied.changed.items()
        },
        "rules": {
            "created": applied.rules_created,
            "unchanged": applied.rules_unchanged,
            "pruned": applied.rules_pruned,
        },
        "notes": applied.notes,
        "dry_run": dry_run,
    }


def _print_plan(applied: Applied, dry_run: bool) -> None:
    for spec in applied.created[:_SHOWN]:
        work = f"flow {spec.flow}" if spec.flow else mask_credentials(spec.command or "")
        text.say(text.one_line(f"+ {spec.name}: {describe(spec.when)}: {work[:200]}"), "green")
    for name, rows in list(applied.changed.items())[:_SHOWN]:
        text.say(f"~ {name}", "yellow")
        for field, old, new in rows:
            change = "a hidden value changes" if old == new else f"{_shown(old)} → {_shown(new)}"
            text.say(f"    {field}: {change}")
    for name in applied.pruned[:_SHOWN]:
        text.say(f"- {name}", "red")
    for sign, style, rules in (
        ("+", "green", applied.rules_created),
        ("-", "red", applied.rules_pruned),
    ):
        for rule in rules[:_SHOWN]:
            text.say(f"{sign} rule: {_rule_words(rule)}", style)
    counts = {
        "created": len(applied.created),
        "changed": len(applied.changed),
        "unchanged": len(applied.unchanged),
        "pruned": len(applied.pruned),
    }
    if max(counts["created"], counts["changed"], counts["pruned"]) > _SHOWN:
        text.say(f"These are the first {_SHOWN} of each kind; --json names all.", "dim")
    summary = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    if applied.rules_created or applied.rules_pruned:
        rules_created = counted(len(applied.rules_created), "rule")
        summary += f"; {rules_created} created, {len(applied.rules_pruned)} pruned"
    text.say(f"Dry run, so nothing was saved: {summary}." if dry_run else f"{summary}.")


def _shown(value: object) -> str:
    return "none" if value is None else text.shortened(json.dumps(value, ensure_ascii=False), 300)


def _rule_words(rule: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {_shown(value)}" for key, value in rule.items())
