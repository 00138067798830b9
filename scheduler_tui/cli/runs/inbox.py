"""`inbox`: the failed runs that nobody has dealt with."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call, Record
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, LISTING, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import run_columns
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import RUN_FIELDS, instant, run_record
from scheduler_tui.model.commands.report import add_counts
from scheduler_tui.model.failures.group import FailureGroup
from scheduler_tui.model.fields.values import read_list
from scheduler_tui.model.fields.when_input import read_duration
from scheduler_tui.model.run import RunFilter
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.reports.selections import select_runs
from scheduler_tui.workspace.runs.inbox import (
    Tally,
    dismiss,
    failure_groups,
    in_groups,
    inbox_filter,
    members_of,
    resubmit,
)
from scheduler_tui.workspace.workspace import Workspace

FILTERS = (
    Flag("schedule", "REF", "Only this schedule's runs. Repeatable.", "many"),
    Flag("state", "STATE", "Only failed, timed_out or lost ones. Repeatable.", "many"),
    Flag("env", "NAME", "Only this environment."),
    Flag("search", "TEXT", "Only those with these words in their name or error."),
    Flag("older_than", "DURATION", "Only those that ended at least this long ago."),
    Flag("newer_than", "DURATION", "Only those that ended at most this long ago."),
)
ALL = (Flag("all", None, "Every run in the inbox."),)
GROUPED = (Flag("group", None, "Group by what went wrong. With ids, list those groups' runs."),)
GROUPS = (Flag("group", None, "The ids are of groups, as `inbox --group` lists them."),)
Runs = Annotated[list[str] | None, typer.Argument(metavar="RUN", help="The ids of runs.")]
_GROUP_FIELDS = ("id", "symptom", "runs", "schedules", "first_at", "last_at", "latest_run")


@command(
    "inbox list",
    GROUPED,
    FILTERS,
    LISTING,
    examples=["scheduler inbox --group", "scheduler inbox list --schedule backup --newer-than 1d"],
    default=True,
)
def list_inbox(call: Call, runs: Runs = None) -> None:
    """List the runs that failed, timed out or were lost."""
    empty = "No run in the inbox matches." if runs or call.given(FILTERS) else "The inbox is empty."
    grouped = call.given(GROUPED)
    if grouped and not runs:
        _list_groups(call, _filter(call), empty)
        return
    found = select_runs(call.ws, _filter(call, runs if grouped else None)).each()
    if runs and not grouped:
        named = {find_run(call.ws, ref).id for ref in runs}
        found = (run for run in found if run.id in named)
    call.listing(found, run_record, run_columns(call), empty=empty, header=RUN_FIELDS)


@command(
    "inbox resubmit",
    GROUPS,
    FILTERS,
    ALL,
    CHANGE,
    CONFIRM,
    examples=[
        "scheduler inbox resubmit 41 42",
        "scheduler inbox resubmit --schedule sync",
        "scheduler inbox resubmit --group 3fa9c21d07",
    ],
)
def resubmit_runs(call: Call, runs: Runs = None) -> int:
    """Retry failed runs, many at once, with their planned times and data.

    Inside a job, the numbers of runs that it matched and handled become that job's counts.
    """
    return _act(call, runs, resubmit, "Resubmit", "Resubmitted")


@command(
    "inbox dismiss",
    GROUPS,
    FILTERS,
    ALL,
    CHANGE,
    CONFIRM,
    examples=["scheduler inbox dismiss 41", "scheduler inbox dismiss --older-than 30d"],
)
def dismiss_runs(call: Call, runs: Runs = None) -> int:
    """Take runs off the inbox. Their records stay.

    Inside a job, the numbers of runs that it matched and handled become that job's counts.
    """
    return _act(call, runs, dismiss, "Dismiss", "Dismissed")


def _list_groups(call: Call, where: RunFilter, empty: str) -> None:
    def record(group: FailureGroup) -> Record:
        members = members_of(call.ws, in_groups(where, [group]))
        names = list(dict.fromkeys(member.ref for member in members))
        times = instant(group.first_at), instant(group.last_at)
        values = group.id, group.line, group.runs, names, *times, group.latest_run
        return dict(zip(_GROUP_FIELDS, values, strict=True))

    def tell(group: FailureGroup) -> None:
        times = " to ".join(dict.fromkeys(map(call.time, (group.first_at, group.last_at))))
        runs = f"{counted(group.runs, 'run')} of {group.whose}, {times}"
        print_details([(group.id, f"{group.line}\n{runs}")])

    groups = failure_groups(call.ws, where)
    call.listing(groups, record, tell, empty=empty, header=_GROUP_FIELDS)


def _filter(call: Call, groups: list[str] | None = None) -> RunFilter:
    given = call.given(FILTERS)
    for name, value in given.items():
        # A script's unset variable must not turn a filter into "everything".
        if not all(
            each.strip(", \t\r\n" if name == "state" else None) for each in read_list(value)
        ):
            raise BadInput("is empty; give a value, or leave it out", field=name)
        if name.endswith("_than"):
            given[name] = read_duration(value, name)
    return inbox_filter(call.ws, environment=given.pop("env", None), groups=groups or (), **given)


def _act(
    call: Call,
    runs: list[str] | None,
    action: Callable[[Workspace, RunFilter | Sequence[str]], Tally],
    verb: str,
    done: str,
) -> int:
    groups = None
    if call.given(GROUPS):
        if not runs or call.given(ALL):
            raise BadInput(
                "needs groups' ids, and no --all; see `scheduler inbox --group`", field="group"
            )
        runs, groups = None, runs
    elif bool(runs) == bool(call.given((*FILTERS, *ALL))):
        raise BadInput("give either runs' ids, or filters such as --schedule, or --all")
    if any(not ref.strip().removeprefix("#").isdigit() for ref in runs or ()):
        raise BadInput("give runs by their numbers, or a schedule's with --schedule", field="run")
    chosen = runs or _filter(call, groups)
    if isinstance(chosen, RunFilter) and (matching := select_runs(call.ws, chosen).count()):
        call.confirm(f"{verb} {counted(matching, 'run')}?")
    tally = action(call.ws, chosen)
    for id, error in tally.errors.items():
        text.note(f"Run {id}: {error}", "red")
    some = f"{tally.succeeded:,} of " if tally.succeeded < tally.matched else ""
    made = f" as run {tally.new_runs[0]}" if len(tally.new_runs) == 1 else ""
    call.report(
        {**tally.counts, "runs": tally.new_runs},
        f"{done} {some}{counted(tally.matched, 'run')}{made}.",
    )
    if report := os.environ.get("SCHEDULER_OUTPUT"):
        add_counts(Path(report), tally.counts)
    if tally.new_runs:
        call.warn_if_no_loop()
    if tally.errors and not tally.succeeded:
        return next(iter(tally.errors.values())).exit_code
    return 1 if tally.errors else 0
