"""`import crontab`: turns a crontab's jobs into schedules."""

from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.imports.reviews import (
    Choices,
    DryRun,
    On,
    SkipBad,
    TakeOver,
    Zone,
    import_reviews,
)
from scheduler_tui.cli.output import text
from scheduler_tui.importers.crontab.places import place_of
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.timing.text.phrases import counted


@command(
    "import crontab",
    CHANGE,
    examples=[
        "scheduler import crontab --dry-run",
        "scheduler import crontab --take-over",
        "scheduler import crontab /etc/cron.d/backups",
    ],
    default=True,
)
def import_crontab(
    call: Call,
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="A crontab, or - for standard input (default: yours)."),
    ] = None,
    system: Annotated[
        bool, typer.Option("--system", help="Each line names a user, as in /etc/crontab.")
    ] = False,
    zone: Zone = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            "--dialect",
            metavar="CRON",
            help="debian, ubuntu, cronie, busybox or supercronic (default: the installed cron).",
        ),
    ] = None,
    commented: Annotated[
        bool, typer.Option("--commented", help="Also jobs that are commented out; they stay off.")
    ] = False,
    dry_run: DryRun = False,
    skip_bad: SkipBad = False,
    on: On = False,
    take_over: TakeOver = False,
) -> None:
    """Import a crontab's jobs, turned off.

    Each job keeps its times, shell, folder, variables and input. Importing again adds nothing.
    """
    choices = Choices(dry_run, skip_bad, on, take_over)
    place = place_of(file, system=system)
    review = review_crontab(call.ws, place, zone, dialect, commented=commented)
    import_reviews(call, [review], choices)
    if review.commented and not commented and call.for_people:
        jobs = counted(review.commented, "commented-out job")
        text.note(f"Note: --commented also imports its {jobs}, turned off.")
