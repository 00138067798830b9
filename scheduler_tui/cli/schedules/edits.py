"""`add`, `duplicate` and `remind`: the commands that make a schedule."""

import os
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import Ref
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, Flag
from scheduler_tui.cli.output.outcome import report_saved
from scheduler_tui.cli.schedules.flags import (
    OFF,
    OPTIONS,
    REMINDER_WHEN,
    UNSET,
    WHAT,
    WHEN,
    Program,
    typed_fields,
)
from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.schedules.edits import add_schedule, duplicate_schedule
from scheduler_tui.workspace.schedules.reminders import book_reminder

Name = Annotated[str, typer.Argument(metavar="NAME", help="The new schedule's name.")]

_FIELDS = (*WHAT, *WHEN, *OPTIONS)
_COPIED = (*_FIELDS, *UNSET)
_REMINDER = (
    Flag("name", "NAME", "Its name (default: after the run)."),
    *WHAT,
    *REMINDER_WHEN,
    *OPTIONS,
)


@command(
    "add",
    _FIELDS,
    OFF,
    CHANGE,
    everyday=[
        "--command",
        "--at",
        "--every",
        "--daily",
        "--weekly",
        "--time",
        "--cron",
        "--timeout",
        "--retries",
        "--env-file",
    ],
    hidden=["--tags"],
    examples=[
        "scheduler add backup --daily 02:30 -- restic backup /srv",
        "scheduler add report --cron '0 9 * * 1-5' --command 'report | mail me'",
        "scheduler add poll --every 30s --timeout 20s --retries 2 -- ./poll.sh",
        "scheduler add restart --at 'tomorrow 6am' -- systemctl restart nginx",
    ],
)
def add(call: Call, name: Name, program: Program = None) -> None:
    """Schedule a command or a flow, once or on a repeat.

    Say what runs and when; all else is optional. The job runs in this folder, with your PATH.
    """
    typed = typed_fields(call, _FIELDS, program) | {"name": name}
    with call.ws.transaction() as now:
        spec = build_spec(typed, now, Origin.here())
        schedule = add_schedule(call.ws, spec, off=bool(call.given(OFF)))
    report_saved(call, "Added", schedule)


@command(
    "duplicate",
    _COPIED,
    OFF,
    CHANGE,
    everyday=[
        "--command",
        "--at",
        "--every",
        "--daily",
        "--weekly",
        "--time",
        "--cron",
        "--env",
        "--off",
    ],
    examples=["scheduler duplicate backup backup-weekly --weekly SUN --time 04:00"],
)
def duplicate(call: Call, ref: Ref, name: Name, program: Program = None) -> None:
    """Copy a schedule under a new name, with any changes that you name."""
    typed = typed_fields(call, _COPIED, program) | {"name": name}
    schedule = duplicate_schedule(call.ws, ref, typed, Origin.here(), off=bool(call.given(OFF)))
    report_saved(call, "Added", schedule)


@command(
    "remind",
    _REMINDER,
    OFF,
    CHANGE,
    everyday=[
        "--command",
        "--flow",
        "--at",
        "--in",
        "--before",
        "--after",
        "--of",
        "--set",
        "--name",
    ],
    hidden=["--tags"],
    examples=[
        "scheduler remind --in 3d -- ./follow-up.sh",
        'scheduler remind --before 1d --of "$DATA_starts" --flow send-reminder',
    ],
)
def remind(call: Call, program: Program = None) -> None:
    """Book a reminder, a later one-off run, from inside a job.

    It is linked to the run that booked it, and takes that run's owner, folder and variables.
    """
    run_id = os.environ.get("SCHEDULER_RUN_ID")
    if not run_id:
        raise BadInput("`remind` works only inside a job; here, use `scheduler add NAME --in 1h`")
    ws, typed = call.ws, typed_fields(call, _REMINDER, program)
    schedule = book_reminder(ws, find_run(ws, run_id), typed, off=bool(call.given(OFF)))
    report_saved(call, "Booked", schedule)
