"""`apply` and `schema`: schedules and flows that are kept in files."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.file_plans import (
    SHOWN,
    applied_record,
    checked_record,
    print_applied,
    print_checked,
)
from scheduler_tui.cli.output.progress_bar import with_progress
from scheduler_tui.formats.files.file_set import read_files
from scheduler_tui.model.fields.values import read_label
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.workspace.files.applied import Applied
from scheduler_tui.workspace.files.apply import apply_files
from scheduler_tui.workspace.files.drift import check_files
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.schedules.advice import advice_for, command_advice
from scheduler_tui.workspace.schedules.limit_advice import limit_advice
from scheduler_tui.workspace.workspace import Workspace


@command(
    "apply",
    CHANGE,
    examples=[
        "scheduler apply jobs.toml --dry-run",
        "scheduler apply jobs/ --env staging --prune",
        "scheduler apply jobs/ --env production --checkout /srv/app --check",
    ],
)
def apply(
    call: Call,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="TOML or JSON files, or folders; - is standard input."
        ),
    ],
    env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Apply to this environment, and no other.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only show where the store differs; exit 1 if it does.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete what the files once made and no longer hold.")
    ] = False,
    skip_past: Annotated[
        bool, typer.Option("--skip-past", help="Leave out new schedules whose times have passed.")
    ] = False,
    checkout: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Where the hosts have this checkout (default: here)."),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The name by which --prune knows these files (default: their own)."
        ),
    ] = None,
) -> int:
    """Make the schedules, rules and flows agree with files.

    Schedules are matched by environment and name. All of the files are applied or none, and
    applying them again changes nothing.
    """
    files = read_files(
        paths,
        None if env is None else read_label(env, "env"),
        checkout=checkout,
        source=None if source is None else read_label(source, "source"),
        commits=not check,
    )
    if check:
        return _check(call, files, skip_past)
    ws = call.ws
    with (
        closing(with_progress(files.entries, "Applying")) as entries,
        call.trying("apply --check") if dry_run else ws.transaction(),
    ):
        applied = apply_files(
            ws, files, prune=prune, skip_past=skip_past, progress=lambda _: entries
        )
    _report(call, files, applied_record(applied, dry_run), lambda: print_applied(applied, dry_run))
    is_elsewhere = checkout is not None and not os.path.isdir(checkout)
    for warning in islice(chain(applied.notes, _advice(ws, applied, is_elsewhere)), SHOWN):
        text.warn(warning)
    if not dry_run and (applied.created or applied.changed or applied.flows_deployed):
        call.warn_if_no_loop()
    return 0


@command("schema", REPORT, hidden=["--json", "--store"], examples=["scheduler schema"])
def schema(call: Call) -> None:
    """Print the JSON Schema of the files of schedules that `apply` reads."""
    from scheduler_tui.formats.files.schemas import schedules_schema

    print(json.dumps(schedules_schema(), indent=2))


def _check(call: Call, files: FileSet, skip_past: bool) -> int:
    checked = check_files(call.ws, files, skip_past=skip_past)
    _report(call, files, checked_record(checked), lambda: print_checked(call, checked))
    for note in checked.notes[:SHOWN]:
        text.warn(note)
    return 1 if checked.drift else 0


def _report(call: Call, files: FileSet, record: dict[str, Any], words: Callable[[], None]) -> None:
    if files.passed_over and call.for_people:
        text.note(files.passed_over_words(), "dim")
    call.report(record | {"passed_over": list(files.passed_over.values())}, words)


def _advice(ws: Workspace, applied: Applied, is_elsewhere: bool) -> Iterator[str]:
    """Programs and folders are looked for only where the checkout is, and for the first so many."""
    for deploy in applied.flows_deployed:
        yield from (f"{deploy.flow}: {warning}" for warning in deploy.warnings)
        yield from (f"{schedule.ref} is held: {schedule.held}" for schedule in deploy.held)
    for number, spec in enumerate([*applied.changed_to, *applied.created.values()]):
        if is_elsewhere:
            advice = command_advice(spec.command or "", spec.job.shell)
            advice += advise(spec.when, ws.now())
        elif number < SHOWN:
            advice = advice_for(ws, spec)
        else:
            advice = command_advice(spec.command or "", spec.job.shell) + limit_advice(ws, spec)
        yield from (f"{spec.name}: {words}" for words in advice)
    for rule in applied.rules_created:
        yield from (f"a rule: {words}" for words in command_advice(rule.get("command", "")))
