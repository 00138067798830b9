"""`export`: writes schedules as a file or a crontab."""

import sys
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.imports.options import Root
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.export import export_file
from scheduler_tui.importers.crontab.export import export_crontab
from scheduler_tui.model.fields.values import read_choice

_FORMATS = ("toml", "json", "crontab")


@command(
    "export",
    CHANGE,
    examples=[
        "scheduler export",
        "scheduler export --format crontab",
        "scheduler export --hand-back",
    ],
)
def export(
    call: Call,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="toml|json|crontab", help="The format to print (default: toml)."
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            "--dialect", metavar="CRON", help="The cron to write for (default: the installed one)."
        ),
    ] = None,
    hand_back: Annotated[
        bool, typer.Option("--hand-back", help="Give cron back the jobs that were taken over.")
    ] = False,
    system: Annotated[
        str | None,
        typer.Option("--system", metavar="FILE", help="Hand back to this system crontab."),
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Hand back to cron, anacron, at and timers alike.")
    ] = False,
    root: Root = None,
) -> None:
    """Print the schedules as a file, or hand jobs back to cron.

    TOML and JSON are what `apply` reads. Variables are not masked, so keep the file private.
    What a format cannot hold is named on standard error.
    """
    chosen = format and read_choice(format, "format", _FORMATS)
    if dialect and (hand_back or chosen != "crontab"):
        raise BadInput("goes only with --format crontab", field="dialect")
    if hand_back:
        if chosen not in (None, "crontab"):
            raise BadInput("cannot go with --hand-back, which prints no file", field="format")
        if everywhere and system:
            raise BadInput("cannot go with --all; give only one of them", field="system")
        if root and not (system or everywhere):
            raise BadInput("needs --all or --system", field="root")
        from scheduler_tui.cli.imports.hand_back import hand_back_to

        return hand_back_to(call, system, root, everywhere=everywhere)
    for field, value in {"system": system, "all": everywhere, "root": root}.items():
        if value:
            raise BadInput("goes only with --hand-back", field=field)
    if call.json and chosen not in (None, "json"):
        raise BadInput("cannot go with --json; give only one of them", field="format")
    if chosen == "crontab":
        exported = export_crontab(call.ws, dialect)
    else:
        exported = export_file(call.ws, as_json=call.json or chosen == "json")
    if sys.stdout.isatty():
        print(text.safe(exported.text), end="")
    else:
        # The file is UTF-8 whatever the locale is.
        sys.stdout.buffer.write(exported.text.encode())
    for note in exported.notes:
        text.warn(note)
    return None
