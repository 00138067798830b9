"""`events`: what an operator may want to hear of."""

from typing import Annotated

import typer

from scheduler_tui.cli.arguments import OptionalRef
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.records import event_record
from scheduler_tui.model.alerts.event import Event, EventFilter
from scheduler_tui.model.alerts.rule_input import read_kinds
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.selections import select_events


@command(
    "events", LISTING, examples=["scheduler events", "scheduler events backup --kind failed,missed"]
)
def list_events(
    call: Call,
    ref: OptionalRef = None,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND,...", help="Only these kinds.")
    ] = None,
    search: Annotated[
        str | None, typer.Option("--search", metavar="TEXT", help="Only those with these words.")
    ] = None,
) -> None:
    """List events, newest first."""
    where = EventFilter(
        schedule_id=None if ref is None else find_schedule(call.ws, ref).id,
        kinds=read_kinds(kind or [], "kind"),
        search=search,
    )
    columns: list[Column[Event]] = [
        Column("At", lambda event: call.time(event.at, seconds=True)),
        Column("Kind", lambda event: event.kind, state=True),
        Column("Run", lambda event: event.run_id),
        Column("Message", lambda event: event.message, least=20),
    ]
    events = call.rows(select_events(call.ws, where))
    header = ("id", "kind", "at", "schedule", "run", "message", "ref")
    call.listing(events, event_record, columns, empty="There are no such events.", header=header)
