"""`list`."""

from dataclasses import replace
from typing import Annotated, get_args

import typer

from scheduler_tui.cli.call import AT_ONCE, Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output.columns import schedule_columns
from scheduler_tui.formats.records import SCHEDULE_FIELDS, schedule_record
from scheduler_tui.model.fields.kinds import read_wanted_tags
from scheduler_tui.model.fields.values import read_choice, read_choices, read_label, read_text
from scheduler_tui.model.schedule import ScheduleFilter, ScheduleKind
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.reports.listings import CONDITIONS, list_schedules
from scheduler_tui.workspace.reports.ordering import FIRST, Order

_STATUSES = ", ".join(CONDITIONS)


@command(
    "list",
    LISTING,
    examples=[
        "scheduler list",
        "scheduler list --kind repeat --status off --search backup --json",
        "scheduler list --status failing --tag db --sort failures",
    ],
)
def list_command(
    call: Call,
    kind: Annotated[
        list[str] | None, typer.Option(help="Only these: repeat, once, reminder.")
    ] = None,
    status: Annotated[list[str] | None, typer.Option(help=f"Only these: {_STATUSES}.")] = None,
    search: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="In the name, description, command, flow or tags."),
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Only with this tag. Repeatable.")
    ] = None,
    env: Annotated[str | None, typer.Option(metavar="NAME", help="Only this environment.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="USER", help="Only this person's.")] = None,
    operation: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only flows with this operation.")
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="KEY", help=f"Order by: {', '.join(FIRST)}.")
    ] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Reverse the order.")] = False,
) -> None:
    """List schedules. Deleted ones are shown only by --status deleted."""
    where = ScheduleFilter(
        kinds=read_choices(kind or (), "kind", get_args(ScheduleKind)),
        search=search and read_text(search, "search"),
        tags=read_wanted_tags(tag or ()),
        environment=find_environment(call.ws, read_label(env, "env")).name if env else None,
        owner=read_label(owner, "owner") if owner else None,
    )
    if operation:
        from scheduler_tui.workspace.flows.catalog import flows_with_operation

        where = replace(where, flows=flows_with_operation(call.ws, operation))
    wanted = read_choices(status or (), "status", CONDITIONS)
    order = (
        Order(read_choice(sort or "name", "sort", list(FIRST)), reverse)
        if sort or reverse
        else None
    )
    limit = call.limit()
    # One more than is shown tells whether there are more.
    most = limit + 1 if limit and limit <= AT_ONCE else None
    found = list_schedules(call.ws, where, *wanted, order=order, limit=most)
    filtered = wanted or where != ScheduleFilter()
    empty = "No schedule matches." if filtered else "No schedules yet; `scheduler add` makes one."
    call.listing(
        found,
        schedule_record,
        schedule_columns(call, order and order.by),
        empty=empty,
        header=SCHEDULE_FIELDS,
    )
