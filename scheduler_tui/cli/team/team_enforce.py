"""`team enforce`."""

from dataclasses import asdict
from typing import Annotated

import typer

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.access import is_enforced
from scheduler_tui.workspace.team import boundary
from scheduler_tui.workspace.team.boundary import Finding

_ON = "PostgreSQL now holds each person and each loop to their environments."
_OFF = "Every member can now read all of the store, and write to it with SQL."


@command(
    "team enforce",
    CHANGE,
    CONFIRM,
    examples=["scheduler team enforce --dry-run", "scheduler team enforce --yes"],
)
def enforce(
    call: Call,
    off: Annotated[bool, typer.Option("--off", help="Stop enforcing.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would stop working.")
    ] = False,
) -> None:
    """Make PostgreSQL itself limit each person and loop to their environments.

    It first shows what would stop working, and asks; away from a terminal it needs --yes.
    Run it as the tables' owner. Loops and commands wait until it is done.
    """
    ws = call.ws
    boundary.require_may_enforce(ws)
    stopping = [] if off else boundary.what_stops(ws)
    preview = "" if off else _preview(stopping)
    if not dry_run:
        if preview and call.for_people:
            text.say(preview)
        elif preview and not call.is_confirmed:
            text.note(preview)
        if not (call.asks or call.is_confirmed):
            raise BadInput("nothing was changed; give --yes to go ahead")
        call.confirm("Stop enforcing?" if off else "Enforce?")
        (boundary.lift if off else boundary.enforce)(ws)
    gaps = [] if off else boundary.what_is_not_held(ws)
    record = {
        "enforced": is_enforced(ws),
        "will_stop": list(map(asdict, stopping)),
        "not_held": list(map(asdict, gaps)),
    }
    done = _OFF if off else _ON
    call.report(record, f"{preview}\nNothing was changed.".strip() if dry_run else done)
    for gap in gaps:
        text.warn(gap.message)


def _preview(stopping: list[Finding]) -> str:
    if not stopping:
        return "Nothing would stop working."
    return "\n  ".join(["Once the store is enforced:", *(each.message for each in stopping)])
