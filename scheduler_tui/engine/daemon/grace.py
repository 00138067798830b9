"""Seeing a host's jobs to their end, because the host is about to go."""

import time
from collections.abc import Callable

from scheduler_tui.engine.loop import Loop
from scheduler_tui.engine.passes import MOST_JOBS
from scheduler_tui.keeper.journal import Journal, Started, journal_names

_POLL = 0.1
# The keeper's grace between TERM and KILL, and a little for the KILL.
_TO_END = 13.0


def see_jobs_out(
    loop: Loop, step: Callable[[], None], seconds: float, is_hurried: Callable[[], bool] = bool
) -> None:
    """Starts nothing more, waits for so long, and then ends the jobs that are left.

    It goes by the keepers, each of which exits after its last job. So it works with the store out
    of reach, and then the next loop records the ends. Remote jobs go on, for that loop too.
    """
    loop.wind_down()
    folder = loop.folder.keepers
    journals = [Journal(folder, name) for name in journal_names(folder)]
    attempts = set(loop.running)
    deadline = time.monotonic() + seconds
    while living := [each for each in journals if each.keeper_alive()]:
        now = time.monotonic()
        deadline = min(deadline, now) if is_hurried() else deadline
        if now > deadline + _TO_END:
            break
        if now >= deadline:
            _end_jobs(living, attempts)
        step()
        time.sleep(_POLL)
    # A pass records only so many.
    for _ in range(1 + len(loop.running) // MOST_JOBS):
        step()


def _end_jobs(journals: list[Journal], attempts: set[int]) -> None:
    """`attempts` keeps those that have not ended. A keeper passes over another's."""
    for journal in journals:
        for entry in journal.read():
            (attempts.add if isinstance(entry, Started) else attempts.discard)(entry.attempt)
    for journal in journals:
        for attempt in attempts:
            journal.request_stop(attempt)
