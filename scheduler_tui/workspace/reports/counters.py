"""The metrics that only rise: runs that have ended, and a histogram of their durations."""

from collections.abc import Iterator
from typing import get_args

from scheduler_tui.model.reports.run_count import DURATION_BOUNDS, NEVER_STARTED
from scheduler_tui.model.run import UNFINISHED, RunState
from scheduler_tui.workspace.workspace import Workspace

ENDED = "scheduler_runs_ended_total"
DURATIONS = "scheduler_run_duration_seconds"


def counters(ws: Workspace) -> Iterator[tuple[str, dict[str, str], float]]:
    """Each series starts at 0, or Prometheus would miss its first rise."""
    counts = ws.store.run_counts.all()
    names = {each.name for each in ws.store.environments.all()} | {c.environment for c in counts}
    for name in sorted(names):
        own, labels = [each for each in counts if each.environment == name], {"environment": name}
        for state in get_args(RunState):
            if state not in UNFINISHED:
                yield ENDED, labels | {"state": state}, sum(c.runs for c in own if c.state == state)
        timed = [each for each in own if each.bucket != NEVER_STARTED]
        for place, bound in enumerate((*DURATION_BOUNDS, "+Inf")):
            within = sum(each.runs for each in timed if each.bucket <= place)
            yield f"{DURATIONS}_bucket", labels | {"le": str(bound)}, within
        yield f"{DURATIONS}_sum", labels, round(sum(each.seconds for each in timed), 3)
        yield f"{DURATIONS}_count", labels, sum(each.runs for each in timed)
