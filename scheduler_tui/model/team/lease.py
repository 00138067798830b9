"""The times of a lease, under which a re-runnable job runs on a store that hosts share.

They count from its latest renewal. The job gets TERM when the lease has passed, KILL a grace later,
and may start elsewhere at the end of the term.
"""

from datetime import timedelta

# Between TERM and KILL, at a stop or a timeout.
GRACE = timedelta(seconds=10)
_LEAST_MARGIN = timedelta(seconds=1)


def renewal_step(lease: timedelta) -> timedelta:
    return lease / 6


def grace_of(lease: timedelta) -> timedelta:
    return min(renewal_step(lease), GRACE)


def term_of(lease: timedelta) -> timedelta:
    """The margin is for a KILL to act, and for clocks that run at different rates."""
    return lease + grace_of(lease) + max(renewal_step(lease), _LEAST_MARGIN)
