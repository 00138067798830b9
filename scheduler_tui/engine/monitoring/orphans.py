"""Stands in for a keeper that was killed, towards the jobs that outlived it."""

from datetime import datetime

from scheduler_tui.keeper.processes import is_same_process, process_start
from scheduler_tui.keeper.sessions import ask_to_end, groups_in, kill
from scheduler_tui.model.run import RunState
from scheduler_tui.model.task import Attempt
from scheduler_tui.model.team.lease import GRACE
from scheduler_tui.planner.outcomes import timeout_words


class Orphans:
    def __init__(self) -> None:
        self._ending: dict[int, tuple[datetime, RunState, str]] = {}

    def fate(
        self, attempt: Attempt, stop_reason: str | None, now: datetime
    ) -> tuple[RunState, str] | None:
        """How the attempt ended, or None while its process lives."""
        pid, start = attempt.pid, attempt.process_start
        if pid is not None and (ending := self._ending.get(attempt.id)):
            # The rest of its session may outlive it. Only then can its id go to a stranger.
            if process_start(pid) in (start, None) and groups_in([pid])[pid]:
                if now - ending[0] < GRACE:
                    return None
                kill([pid])
            return None if is_same_process(pid, start) else self._ending.pop(attempt.id)[1:]
        if pid is None or start is None or not is_same_process(pid, start):
            return "lost", "its keeper died, so its end is not known"
        if attempt.lease:
            # Nothing holds it to its lease any more.
            kill([pid])
            return None
        if stop_reason:
            self._ending[attempt.id] = (now, "cancelled", stop_reason)
        elif attempt.timeout and attempt.started_at and now - attempt.started_at > attempt.timeout:
            self._ending[attempt.id] = (now, "timed_out", timeout_words(attempt))
        else:
            return None
        ask_to_end(groups_in([pid])[pid])
        return None
