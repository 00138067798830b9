"""`daemon`."""

import os
import time
from contextlib import closing
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import HostName, Labels, read_labels
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import find_spool
from scheduler_tui.engine.children import SCHEDULER
from scheduler_tui.engine.daemon.process import run_daemon, start_detached, stop_daemon_in
from scheduler_tui.engine.ping import PING_VARIABLE, read_ping
from scheduler_tui.errors import BadInput, ProgramReplaced, StoreBusy, StoreTooNew, StoreTooOld
from scheduler_tui.workspace.spool import HostFolder, host_name
from scheduler_tui.workspace.workspace import Workspace


@command(
    "daemon",
    REPORT,
    examples=[
        "scheduler daemon --detach",
        "scheduler daemon --host web-1 --label gpu",
        "scheduler daemon --stop",
    ],
)
def daemon(
    call: Call,
    host: HostName = None,
    label: Labels = None,
    ping: Annotated[
        str | None,
        typer.Option(
            "--ping", metavar="URL", help="Ask for this URL each minute, while all is well."
        ),
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Run in the background, beyond this login.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop this host's daemon.")] = False,
) -> None:
    """Run the loop that starts jobs, in the foreground unless detached.

    Jobs that are running outlive it, and the next loop records how they ended.
    """
    if detach and stop:
        raise BadInput("cannot go with --detach; give only one of them", field="stop")
    name, labels = host_name(host), read_labels(label)
    ping = read_ping(ping)
    # What another `scheduler daemon` needs to take this one's place.
    arguments = [f"--label={each}" for each in labels]
    if stop:
        spool = find_spool(call.store_name)
        name = host or spool.machine_daemon()
        folder = spool.host(name)
        stopped = stop_daemon_in(folder)
        words = "has stopped; running jobs go on" if stopped else "was not running"
        call.report({"host": name, "stopped": stopped}, f"The daemon on {name} {words}.")
        if not stopped:
            _point_to_other_daemons(folder)
    elif detach:
        name = host or call.ws.spool.machine_daemon()
        pid, log = start_detached(call.ws, name, arguments, ping), call.ws.spool.host(name).log
        words = f"The daemon is running on {name}, as process {pid}.\nIts log is {log}"
        call.report({"host": name, "pid": pid, "log": str(log)}, words)
    else:
        with closing(_once_migrated(call).open_another()) as ws:
            call.close()
            if not host and (former := ws.spool.machine_daemon()) != name:
                text.warn(f"a daemon already runs here, under the machine's former name {former}.")
            try:
                run_daemon(ws, name, labels, ping)
            except (ProgramReplaced, StoreTooNew):
                _restart(["--host", name, *arguments], ws.reach | {PING_VARIABLE: ping or ""})


def _once_migrated(call: Call) -> Workspace:
    """A daemon that an upgrade has restarted must outlast somebody else's migration."""
    said = None
    while True:
        try:
            return call.ws
        except (StoreTooOld, StoreBusy) as error:
            if said != (said := error.message):
                text.warn(f"waiting for the store to be migrated: {said}")
            time.sleep(1)


def _point_to_other_daemons(folder: HostFolder) -> None:
    """Names daemons that run under another --host, which would otherwise seem to be down."""
    for path in sorted(folder.path.parent.glob("*")):
        if HostFolder(path).daemon_lock.is_held():
            stop = f"scheduler daemon --stop --host {path.name}"
            text.warn(f"a daemon runs here as {path.name}; `{stop}` ends it.")


def _restart(arguments: list[str], reach: dict[str, str]) -> None:
    """If the installed program is too old as well, it cannot open the store, and so exits."""
    program = [*SCHEDULER, "daemon", *arguments]
    os.execve(program[0], program, os.environ | reach)
