"""`--root` and `--machine`, which several commands share."""

from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.flags import Flag
from scheduler_tui.cli.output import text
from scheduler_tui.model.reports.outside import OutsideJob

Root = Annotated[
    str | None,
    typer.Option("--root", metavar="DIR", help="Treat this folder as the machine's /."),
]
MACHINE = Flag("machine", None, "Also count what cron, anacron, at and timers run here.")


def outside_jobs(call: Call) -> list[OutsideJob]:
    if not call.given([MACHINE]).get("machine"):
        return []
    from scheduler_tui.importers.machine.machine import Machine
    from scheduler_tui.importers.machine.scan import scan_machine

    scan = scan_machine(Machine(), call.ws.now())
    for each in scan.unreadable:
        text.warn(f"could not read {each}")
    return scan.outside_jobs()
