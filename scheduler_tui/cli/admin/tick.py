"""`tick`."""

import sys

from scheduler_tui.cli.arguments import HostName, Labels, read_labels
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING
from scheduler_tui.cli.output.columns import run_columns
from scheduler_tui.engine.daemon.tick import tick
from scheduler_tui.formats.records import RUN_FIELDS, run_record
from scheduler_tui.workspace.spool import host_name


@command("tick", LISTING, examples=["scheduler tick", "scheduler tick --json"])
def tick_command(call: Call, host: HostName = None, label: Labels = None) -> None:
    """Start what is due, see each run to its end or its first wait, list them, and exit.

    It exits with 0 even if a run failed. With nothing due it is silent unless on a terminal,
    so that cron or a timer can call it.
    """
    # A bad --limit is refused before anything runs.
    call.limit()
    runs = tick(call.ws, host_name(host), read_labels(label))
    if runs or not call.for_people or sys.stdout.isatty():
        call.listing(
            runs, run_record, run_columns(call), empty="Nothing was due.", header=RUN_FIELDS
        )
