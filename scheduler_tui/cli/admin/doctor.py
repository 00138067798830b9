"""`doctor`: whether this set-up can be left alone."""

from dataclasses import asdict

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.engine.daemon.doctor import Check, examine
from scheduler_tui.errors import BadInput, StoreUnavailable


@command("doctor", REPORT, examples=["scheduler doctor"])
def doctor(call: Call) -> int:
    """Check that everything is ready to run unattended. Exits with 1 if a check fails.

    It looks at the loop, what is due and not starting, the service, zone data, permissions, the
    disk, the store's integrity, the programs that jobs need, and the rules' messages.
    """
    try:
        checks = examine(call.ws)
    except (StoreUnavailable, BadInput) as error:
        checks = [Check(error.field or "store", "failed", error.message)]
    lines = [(f"{check.status:<8}{check.name}", check.message) for check in checks]
    call.report([asdict(check) for check in checks], lambda: print_details(lines))
    return int(any(check.status == "failed" for check in checks))
