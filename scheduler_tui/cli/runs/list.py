"""`runs`."""

from dataclasses import replace
from functools import partial
from typing import Annotated, get_args

import typer

from scheduler_tui.cli.arguments import RefOrPattern
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output.columns import run_columns
from scheduler_tui.formats.records import RUN_FIELDS, run_record
from scheduler_tui.formats.run_details import full_run_record
from scheduler_tui.model.fields.values import read_label, read_outcomes, read_text
from scheduler_tui.model.run import RunState
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.lookup import runs_of
from scheduler_tui.workspace.reports.selections import select_runs

_STATES = get_args(RunState)
_STATE_HELP = (
    f"Only these, with commas: {', '.join(_STATES)}."
    " `failures` stands for failed, timed_out and lost."
)


@command(
    "runs",
    LISTING,
    examples=["scheduler runs backup", "scheduler runs --state failures --since yesterday"],
)
def runs(
    call: Call,
    ref: RefOrPattern = None,
    state: Annotated[list[str] | None, typer.Option(help=_STATE_HELP)] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only those planned since: 12h, monday, 09:00."),
    ] = None,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In the schedule's name or the error.")
    ] = None,
    env: Annotated[str | None, typer.Option(metavar="NAME", help="Only this environment.")] = None,
) -> None:
    """List runs, newest first. Occurrences that were skipped or missed are runs too."""
    ws = call.ws
    states = [word for each in state or () for word in each.split(",")]
    environment = find_environment(ws, read_label(env, "env")).name if env else None
    where = replace(
        runs_of(ws, ref, environment=environment),
        states=read_outcomes(states, "state", _STATES),
        planned_from=call.since(since),
        search=search and read_text(search, "search"),
        environment=environment,
    )
    columns = run_columns(call, named=where.schedule_id is None)
    empty = "There are no runs to show."
    record = partial(full_run_record, ws) if call.json else run_record
    call.listing(call.rows(select_runs(ws, where)), record, columns, empty=empty, header=RUN_FIELDS)
