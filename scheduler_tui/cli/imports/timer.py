"""`import timer`: turns systemd's timers into schedules."""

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
from scheduler_tui.importers.review import Names
from scheduler_tui.timing.zones import find_zone


@command(
    "import timer",
    CHANGE,
    examples=[
        "scheduler import timer logrotate --dry-run",
        "scheduler import timer backup@home.timer --take-over",
        "scheduler import timer /etc/systemd/system --skip-bad",
    ],
)
def import_timer(
    call: Call,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="A timer's name, its file, or a folder of them."),
    ],
    user: Annotated[
        bool, typer.Option("--user", help="Use your own timers, as `systemctl --user` does.")
    ] = False,
    root: Root = None,
    zone: Zone = None,
    dry_run: DryRun = False,
    skip_bad: SkipBad = False,
    on: On = False,
    take_over: TakeOver = False,
) -> None:
    """Import systemd's timers, turned off.

    A service that asks for what only systemd gives, such as a sandbox, is kept: each run then
    starts it and waits for it. Importing again adds nothing.
    """
    from scheduler_tui.importers.machine.machine import Machine
    from scheduler_tui.importers.systemd.naming import timers_named
    from scheduler_tui.importers.systemd.place import TimerPlace
    from scheduler_tui.importers.systemd.review import review_timer

    choices, machine = Choices(dry_run, skip_bad, on, take_over), Machine(root)
    zone, names = find_zone(zone) if zone else machine.zone, Names(call.ws)
    named = (each for path in paths for each in timers_named(path, machine.root, zone, user=user))
    timers = {TimerPlace(each).source: each for each in named}
    reviews = [review_timer(call.ws, each, zone, names) for each in timers.values()]
    import_reviews(call, reviews, choices)
