"""`export`: writes schedules as a file or a crontab."""

import sys
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.imports.reviews import wait_for_cron
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.export import export_file
from scheduler_tui.formats.records import schedule_record
from scheduler_tui.importers.crontab.export import export_crontab
from scheduler_tui.importers.crontab.places import place_of
from scheduler_tui.importers.handover import hand_back
from scheduler_tui.model.fields.values import read_choice
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.listings import Lister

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
        typer.Option("--format", metavar="toml|json|crontab", help="TOML unless given."),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            "--dialect", metavar="CRON", help="The cron to write for; else the installed one."
        ),
    ] = None,
    hand_back: Annotated[
        bool, typer.Option("--hand-back", help="Give cron back the jobs that were taken over.")
    ] = False,
    system: Annotated[
        str | None,
        typer.Option("--system", metavar="FILE", help="Hand back to this system crontab."),
    ] = None,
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
        return _hand_back(call, system)
    if system:
        raise BadInput("goes only with --hand-back", field="system")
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


def _hand_back(call: Call, system: str | None) -> None:
    place = place_of(system, system=system is not None)
    if not place.cron_reads_it:
        raise BadInput("name the file that was taken over", field="system")
    handed = hand_back(call.ws, place, wait_for_cron)
    lister = Lister(call.ws)
    words = f"Nothing in {place.label} is left to hand back."
    if handed.backup:
        names = "".join(f"{schedule.name}\n" for schedule in handed.schedules)
        words = (
            f"{names}Cron runs {counted(len(handed.schedules), 'job')} again from the next minute;"
            f" here they are turned off. The crontab as it was is in {handed.backup}"
        )
    call.report([schedule_record(lister.listed(each)) for each in handed.schedules], words)
    for note in handed.notes:
        text.warn(note)
