"""`host`."""

from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, LISTING
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.records import instant
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.team.hosts import (
    HostStatus,
    find_host,
    list_hosts,
    retire_host,
    status_of,
)

_FIELDS = ("name", "state", "labels", "running", "mode", "pid", "started_at", "seen_at", "trouble")


@command("host list", LISTING, examples=["scheduler host list"], default=True)
def list_command(call: Call) -> None:
    """List the hosts that have run a loop, and how each is doing."""
    columns: list[Column[HostStatus]] = [
        Column("Host", lambda each: each.host.name, least=16),
        Column("State", lambda each: each.state, state=True),
        Column("Running", lambda each: str(each.running)),
        Column("Last heard", lambda each: call.time(each.host.seen_at, seconds=True)),
        Column("Labels", lambda each: ", ".join(each.host.labels), least=10),
        Column("Loop", lambda each: f"{each.host.mode} {each.host.pid}", optional=True),
        Column("Trouble", lambda each: each.trouble, least=20),
    ]
    empty = "No loop has run yet; `scheduler daemon --detach` starts one."
    call.listing(list_hosts(call.ws), _record, columns, empty=empty, header=_FIELDS)


@command("host retire", CHANGE, CONFIRM, examples=["scheduler host retire web-2"])
def retire(call: Call, name: Annotated[str, typer.Argument(help="The host's name.")]) -> None:
    """Give up on a host: mark its runs lost, and free their slots.

    If its loop is heard from again, it stops those jobs and takes on new work.
    """
    ws = call.ws
    require_role(ws, "admin")
    status = status_of(ws, find_host(ws, name))
    if status.running:
        alive = f"{name} is still running. " if status.state == "running" else ""
        call.confirm(f"{alive}Mark its {counted(status.running, 'run')} as lost?")
    lost = [run.id for run in retire_host(ws, name)]
    words = f"Retired {name}."
    if lost:
        words += f" Marked {counted(len(lost), 'run')} as lost; see `scheduler inbox`."
    if status.state == "running":
        words += (
            "\nIf its loop is alive, it will come back; `scheduler daemon --stop` there ends it."
        )
    call.report(_record(status_of(ws, find_host(ws, name))) | {"lost_runs": lost}, words)


def _record(status: HostStatus) -> dict[str, Any]:
    host = status.host
    return {
        "name": host.name,
        "state": status.state,
        "labels": list(host.labels),
        "running": status.running,
        "mode": host.mode,
        "pid": host.pid,
        "started_at": instant(host.started_at),
        "seen_at": instant(host.seen_at),
        "trouble": status.trouble,
    }
