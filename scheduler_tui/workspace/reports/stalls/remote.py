"""Remote jobs that wait in a cluster, or whose far side does not answer."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from scheduler_tui.model.alerts.stall import Stall
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.stalls.queues import MOST
from scheduler_tui.workspace.workspace import Workspace

# Time enough for a cluster to add a node and pull an image.
_TOO_LONG = timedelta(minutes=15)


def stalls_elsewhere(ws: Workspace) -> Iterator[Stall]:
    """One for each run. A wait in Slurm's queue is ordinary, however long it is."""
    of_run = defaultdict(list)
    for attempt in sorted(ws.store.attempts.waiting_elsewhere(), key=lambda each: each.id):
        of_run[attempt.run_id].append(attempt)
    for run in ws.store.runs.several(list(of_run)[:MOST]):
        first, *others = of_run[run.id]
        more = f" (and {counted(len(others), 'more job')})" if others else ""
        yield Stall(
            "far_side",
            f"run {run.id} of {run.ref} waits: {first.whereabouts}{more}",
            f"see to that there, or run `scheduler stop {run.id}`",
            first.claimed_at,
            needs_action=not first.is_in_slurms_queue and ws.now() - first.claimed_at > _TOO_LONG,
            lags=False,
        )
