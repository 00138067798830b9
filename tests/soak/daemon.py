"""python -m tests.soak.daemon ARGUMENT...: the real program, with retention counted in seconds.

No setting keeps less than a day and ten runs, or prunes more often than every six hours.
"""

import sys
from datetime import timedelta
from unittest.mock import patch

from scheduler_tui.cli.main import main

KEEP = timedelta(seconds=60)
PRUNE_EVERY = timedelta(seconds=30)


def _days_kept(ws):
    return KEEP / timedelta(days=1)


if __name__ == "__main__":
    with (
        patch("scheduler_tui.workspace.upkeep.retention.days_kept", _days_kept),
        patch("scheduler_tui.engine.triggers.arrivals.days_kept", _days_kept),
        patch("scheduler_tui.model.limits.LAST_RUNS_KEPT", 2),
        patch("scheduler_tui.engine.daemon.pruner._EVERY", PRUNE_EVERY),
    ):
        sys.exit(main())
