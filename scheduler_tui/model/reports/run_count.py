"""How many runs have ended, and how long they took. Pruning leaves these alone."""

from typing import NamedTuple

from scheduler_tui.model.run import RunState

# In seconds. Stores count by place in this list, so it never changes.
DURATION_BOUNDS = (0.1, 1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600)
NEVER_STARTED = -1


class RunCount(NamedTuple):
    environment: str
    state: RunState
    # The place of the first bound that these runs were within; past the last if there is none.
    bucket: int
    runs: int
    seconds: float
