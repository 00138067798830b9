"""Stands in for a keeper that was killed, towards the jobs that outlived it."""

import signal
from datetime import datetime, timedelta

from scheduler_tui.engine.results import timeout_words
from scheduler_tui.keeper.processes import is_same_process, signal_group
from scheduler_tui.model.run import Attempt, RunState

_GRACE = timedelta(seconds=10)


class Orphans:
    def __init__(self) -> None:
        self._ending: dict[int, tuple[datetime, RunState, str]] = {}

    def fate(
        self, attempt: Attempt, stop_reason: str | None, now: datetime
    ) -> tuple[RunState, str] | None:
        """How the attempt ended, or None while its process lives."""
        pid, start = attempt.pid, attempt.process_start
        ending = self._ending.get(attempt.id)
        if pid is None or start is None or not is_same_process(pid, start):
            self._ending.pop(attempt.id, None)
            return ending[1:] if ending else ("lost", "its keeper died, so its end is not known")
        if ending:
            if now - ending[0] >= _GRACE:
                signal_group(pid, start, signal.SIGKILL)
            return None
        if stop_reason:
            self._ending[attempt.id] = (now, "cancelled", stop_reason)
        elif attempt.timeout and attempt.started_at and now - attempt.started_at > attempt.timeout:
            self._ending[attempt.id] = (now, "timed_out", timeout_words(attempt))
        else:
            return None
        signal_group(pid, start, signal.SIGTERM)
        return None
