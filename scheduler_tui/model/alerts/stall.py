"""A stall is work that is due and is not starting, with the cause and the remedy."""

from datetime import datetime
from typing import Literal, NamedTuple

from scheduler_tui.frozen import frozen

# In order: a cause stands before those that it can lead to.
StallCause = Literal[
    "sealed",
    "no_loop",
    "loop_trouble",
    "loop_frozen",
    "silent_host",
    "host",
    "drained",
    "keeper",
    "far_side",
    "crontab",
    "held",
    "stopped",
    "trigger",
    "unknown",
    "tick",
    "no_room",
    "pool",
    "overlap",
]


@frozen
class Stall:
    cause: StallCause
    message: str
    remedy: str
    since: datetime
    # False for a wait that the settings ask for, and that ends by itself.
    needs_action: bool = True
    # False where occurrences are dropped or not made, so that nothing waits.
    lags: bool = True


class Queue(NamedTuple):
    """Runs that wait for the same thing: a slot's key, or a loop on a target."""

    key: str | None
    size: int
    # How many of them a schedule's own times brought, and how many schedules they are of.
    occurrences: int
    schedules: int
