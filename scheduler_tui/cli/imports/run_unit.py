"""`run-unit`: the command of a schedule whose service was kept."""

from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.importers.systemd.kept_service import run_unit
from scheduler_tui.importers.systemd.systemctl import Systemctl


@command("run-unit", hidden=["--store"], examples=["scheduler run-unit logrotate.service"])
def run_unit_command(
    call: Call,
    unit: Annotated[str, typer.Argument(metavar="UNIT", help="Such as backup.service.")],
    user: Annotated[
        str | None, typer.Option("--user", metavar="USER", help="It is this user's own unit.")
    ] = None,
) -> int:
    """Start a systemd unit, print its journal, and exit as it does.

    Stopping this command stops the unit. Use it as a schedule's command.
    """
    return run_unit(unit if "." in unit else f"{unit}.service", Systemctl(user))
