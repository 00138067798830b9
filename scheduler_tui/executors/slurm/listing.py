"""What the controller last said. One squeue serves all jobs, at a rate that a cluster can bear."""

import math
import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait

from scheduler_tui.executors.executor import UnreachableError
from scheduler_tui.executors.slurm.commands import Commands, Job

# Seconds. It asks soon after something has happened, and then ever less often.
_SOONEST, _LATEST, _SLOWING = 0.2, 10.0, 2
# However much happens, it asks once in so many seconds, with some saved up from quiet times.
_SPACING, _SAVED = 2.0, 15
# An answer that takes longer is picked up later, so that output flows meanwhile.
_BRIEFLY = 0.2


class Listing:
    def __init__(self, commands: Commands, silence: float) -> None:
        self._commands = commands
        self._latest = min(_LATEST, silence / 2)
        self._thread = ThreadPoolExecutor(1)
        self._answer: Future[dict[str, Job]] | None = None
        self._asked_at = self._hurried_at = self._paid_until = -math.inf
        self._accounted: set[str] = set()
        self.jobs: dict[str, Job] = {}
        # `jobs` tells of all that happened before this time.
        self.as_of = -math.inf
        # Why the last question got no answer.
        self.trouble: UnreachableError | None = None

    def hurry(self) -> None:
        """Something has happened. It does not put off a question that is about to be asked."""
        if self._hurried_at <= self._asked_at:
            self._hurried_at = time.monotonic()

    def refresh_if_due(self, names: Collection[str]) -> None:
        """Those `names` that the controller does not list are looked up in the accounts, once."""
        if self._answer is None and time.monotonic() >= self._due():
            self._ask(names)
        self._collect(_BRIEFLY)

    def refresh(self, after: float) -> None:
        """Raises `UnreachableError`, and at once if the controller is known to be silent."""
        if self.trouble:
            self.refresh_if_due(())
        while not self.trouble and self.as_of <= after:
            if self._answer is None:
                self._ask(())
            self._collect(None)
        if self.trouble:
            raise UnreachableError(str(self.trouble), is_lasting=self.trouble.is_lasting)

    def _due(self) -> float:
        if self._hurried_at > self._asked_at:
            due = min(self._hurried_at + _SOONEST, self._asked_at + self._latest)
        else:
            due = self._asked_at + min(self._latest, _SLOWING * (self._asked_at - self._hurried_at))
        return max(due, self._paid_until - _SAVED * _SPACING)

    def _ask(self, names: Collection[str]) -> None:
        self._asked_at = time.monotonic()
        self._paid_until = max(self._paid_until, self._asked_at) + _SPACING
        self._answer = self._thread.submit(self._fetch, set(names))

    def _fetch(self, names: set[str]) -> dict[str, Job]:
        jobs = self._commands.listed()
        unlisted = names - jobs.keys()
        accounted = self._commands.accounted(unlisted - self._accounted)
        self._accounted = unlisted
        return jobs | accounted

    def _collect(self, seconds: float | None) -> None:
        if self._answer and wait([self._answer], seconds).done:
            answer, self._answer = self._answer, None
            try:
                self.jobs, self.as_of, self.trouble = answer.result(), self._asked_at, None
            except UnreachableError as error:
                self.trouble = error
