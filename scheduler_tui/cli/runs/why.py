"""`why`: what happened to an occurrence."""

from typing import Annotated

import typer

from scheduler_tui.cli.arguments import Ref
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.formats.records import instant
from scheduler_tui.model.schedule import awaited
from scheduler_tui.timing.text.typed_times import parse_time
from scheduler_tui.workspace.reports.why import why


@command(
    "why",
    REPORT,
    examples=["scheduler why backup", "scheduler why backup --at 'yesterday 02:30'"],
)
def explain(
    call: Call,
    ref: Ref,
    at: Annotated[
        str | None,
        typer.Option("--at", metavar="TIME", help="Which occurrence, in the display zone."),
    ] = None,
) -> None:
    """Say why a schedule did or did not run.

    Without --at, it explains the latest occurrence that has passed.
    """
    ws = call.ws
    found = why(
        ws, ref, None if at is None else parse_time(at, call.zone, ws.now(), "at", prefer_past=True)
    )
    record = {
        "schedule": found.schedule.name,
        "ref": found.schedule.ref,
        "at": instant(found.planned_at),
        "cause": found.cause,
        "message": found.message,
        "run": found.run and found.run.id,
        "state": found.run and found.run.state,
        "nearest": [instant(each) for each in found.nearest],
        "waits_for": awaited(found.schedule),
    }
    call.report(record, found.message)
