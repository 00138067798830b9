"""`host`."""

import time
from typing import Annotated, Any

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, LISTING
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.records import instant
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import require_role
from scheduler_tui.workspace.schedules.advice import environment_advice
from scheduler_tui.workspace.team.hosts import (
    HostStatus,
    find_host,
    left_to_drain,
    list_hosts,
    set_drained,
    status_of,
)
from scheduler_tui.workspace.team.retiring import retire_host

_HEADER = (
    *("name", "state", "labels", "running", "mode", "pid", "started_at", "seen_at", "trouble"),
    *("version", "drain", "drained_at", "serves"),
)
_POLL = 0.2

Name = Annotated[str, typer.Argument(help="The host's name.")]


@command("host list", LISTING, examples=["scheduler host list"], default=True)
def list_command(call: Call) -> None:
    """List the hosts that have run a loop, and how each is doing."""
    columns: list[Column[HostStatus]] = [
        Column("Host", lambda each: each.host.name, least=16),
        Column("State", lambda each: each.state, state=True),
        Column("Drain", lambda each: each.drain),
        Column("Serves", lambda each: ", ".join(each.serves or ()), least=10),
        Column("Running", lambda each: str(each.running)),
        Column("Last heard", lambda each: call.time(each.host.seen_at, seconds=True)),
        Column("Version", lambda each: each.host.version),
        Column("Labels", lambda each: ", ".join(each.host.labels), least=10),
        Column("Loop", lambda each: f"{each.host.mode} {each.host.pid}", optional=True),
        Column("Trouble", lambda each: each.trouble, least=20),
    ]
    empty = "No loop has run yet; `scheduler daemon --detach` starts one."
    call.listing(list_hosts(call.ws), _record, columns, empty=empty, header=_HEADER)


@command(
    "host drain",
    CHANGE,
    examples=["scheduler host drain web-2 --wait --reason 'kernel update'"],
)
def drain(
    call: Call,
    name: Name,
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait until its last run has ended.")
    ] = False,
) -> None:
    """Stop giving a host new work, until `host undrain`.

    Its jobs go on and are recorded, and a flow that stays on it goes on there until it ends or
    waits. The drain lasts through restarts.
    """
    ws = call.ws
    set_drained(ws, name, True)
    told: tuple[int, ...] = ()
    while wait and (left := left_to_drain(ws, name)):
        if call.for_people and not told:
            text.note(f"Waiting for {_runs(told := left)}.")
        time.sleep(_POLL)
    status = status_of(ws, find_host(ws, name))
    words = f"{name} is {status.drain}"
    words += f", with {_runs(status.left)} left." if status.left else ", and has no run left."
    call.report(_record(status), f"{words} `scheduler host undrain {name}` gives it work again.")
    call.warn_if_no_loop()
    for environment in status.serves or ():
        for advice in environment_advice(ws, environment):
            text.warn(advice)


@command("host undrain", CHANGE, examples=["scheduler host undrain web-2"])
def undrain(call: Call, name: Name) -> None:
    """Give a drained host new work again."""
    ws = call.ws
    words = "takes new work again" if set_drained(ws, name, False) else "was not drained"
    status = status_of(ws, find_host(ws, name))
    call.report(_record(status), f"{name} {words}.")
    if status.state != "running":
        text.warn(f"{name} is {status.state}, so it starts nothing until its loop runs.")


@command("host retire", CHANGE, CONFIRM, examples=["scheduler host retire web-2"])
def retire(call: Call, name: Name) -> None:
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


def _runs(ids: tuple[int, ...]) -> str:
    return f"{counted(len(ids), 'run')} ({', '.join(map(str, ids[:5]))}{'…' * bool(ids[5:])})"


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
        "version": host.version,
        "drain": status.drain,
        "drained_at": instant(host.drained_at),
        "serves": None if status.serves is None else list(status.serves),
    }
