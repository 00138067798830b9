"""`metrics`: numbers for a monitoring system."""

import sys

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.formats.prometheus import exposition
from scheduler_tui.workspace.reports.metrics import measure


@command("metrics", REPORT, examples=["scheduler metrics"])
def metrics(call: Call) -> None:
    """Print metrics in Prometheus's text format."""
    samples = measure(call.ws)

    def print_lines() -> None:
        lines = "".join(f"{line}\n" for line in exposition(samples))
        # The format is UTF-8, whatever the locale.
        sys.stdout.buffer.write((text.safe(lines) if sys.stdout.isatty() else lines).encode())

    call.report([sample._asdict() for sample in samples] if call.json else [], print_lines)
