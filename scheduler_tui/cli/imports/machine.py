"""`import anacrontab`, `import at` and `import all`. Each loads its readers only when it runs."""

from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.imports.options import Root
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
from scheduler_tui.importers.review import Names
from scheduler_tui.timing.text.phrases import counted

Split = Annotated[
    bool, typer.Option("--split", help="Make a schedule of each script in a run-parts folder.")
]


@command(
    "import all",
    CHANGE,
    examples=["scheduler import all --dry-run", "scheduler import all --take-over"],
)
def import_all(
    call: Call,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="Only these files, as `scan` names them."),
    ] = None,
    root: Root = None,
    split: Split = False,
    dry_run: DryRun = False,
    skip_bad: Annotated[
        bool,
        typer.Option("--skip-bad/--no-skip-bad", help="Leave what cannot be read where it is."),
    ] = True,
    on: On = False,
    take_over: TakeOver = False,
) -> None:
    """Import every job that `scan` lists, turned off.

    A job that does not run where it is stays off, also with --on or --take-over.
    """
    from scheduler_tui.importers.machine.machine import Machine
    from scheduler_tui.importers.machine.reviews import is_ours_to_move, review_all
    from scheduler_tui.importers.machine.scan import scan_machine

    choices, machine = Choices(dry_run, skip_bad, on, take_over), Machine(root)
    scan = scan_machine(machine, call.ws.now())
    reviews, left_out = review_all(call.ws, scan, files or (), split=split)
    if choices.turns_on and not files:
        others = [each for each in reviews if not is_ours_to_move(machine, each)]
        reviews = [each for each in reviews if each not in others]
        if count := sum(len(each.candidates) for each in others):
            left_out.append(f"{counted(count, 'job')} that only root can move")
    for each in left_out:
        text.warn(f"left out {each}")
    import_reviews(call, reviews, choices)


@command(
    "import anacrontab",
    CHANGE,
    examples=["scheduler import anacrontab --dry-run", "scheduler import anacrontab --split"],
)
def import_anacrontab(
    call: Call,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE", help="A file, or - for standard input (default: /etc/anacrontab)."
        ),
    ] = None,
    root: Root = None,
    zone: Zone = None,
    split: Split = False,
    dry_run: DryRun = False,
    skip_bad: SkipBad = False,
    on: On = False,
    take_over: TakeOver = False,
) -> None:
    """Import anacron's jobs, turned off. Each period goes on from the job's last run."""
    from scheduler_tui.importers.machine.anacron.review import review_anacrontab
    from scheduler_tui.importers.machine.anacron.table import ANACRONTAB, AnacronTable
    from scheduler_tui.importers.machine.machine import Machine
    from scheduler_tui.importers.machine.split import split_folders

    choices, machine = Choices(dry_run, skip_bad, on, take_over), Machine(root)
    names = Names(call.ws)
    table = AnacronTable(machine, file or machine.real(ANACRONTAB))
    review = review_anacrontab(call.ws, table, zone, names)
    if split:
        split_folders(call.ws, machine, review, names)
    import_reviews(call, [review], choices)


@command("import at", CHANGE, examples=["scheduler import at --dry-run"])
def import_at(
    call: Call,
    root: Root = None,
    dry_run: DryRun = False,
    skip_bad: SkipBad = False,
    on: On = False,
    take_over: TakeOver = False,
) -> None:
    """Import the jobs that `atq` lists, turned off, with their folders and variables."""
    from scheduler_tui.importers.machine.at.queue import AtQueue
    from scheduler_tui.importers.machine.at.review import review_at
    from scheduler_tui.importers.machine.machine import Machine

    choices, machine = Choices(dry_run, skip_bad, on, take_over), Machine(root)
    review = review_at(call.ws, AtQueue(machine))
    review.warnings += (f"could not read {each}" for each in machine.unreadable)
    import_reviews(call, [review], choices)
