"""A job that another program runs, as the scan lists it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from scheduler_tui.timing.when import When

Kind = Literal["cron", "run-parts", "anacron", "at", "timer"]


@dataclass(eq=False)
class Job:
    kind: Kind
    name: str
    file: str
    user: str
    command: str
    # In words.
    when: str
    times: list[When] = field(default_factory=list)
    line: int = 0
    # One that runs at boot will run, and has no next run.
    will_run: bool = True
    next_run: datetime | None = None
    problems: list[str] = field(default_factory=list)
    # Why it does not run, where nothing is wrong with that.
    note: str | None = None
    # Its runner picks the exact moment.
    is_spread: bool = False
    # For a script: the job that runs its folder.
    runner: "Job | None" = None

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def outlook(self) -> str:
        """In place of a next run."""
        if not self.will_run:
            return "never"
        return "at boot" if any(when.at_boot for when in self.times) else "unknown"

    def stop(self, *problems: str) -> None:
        """Notes each thing that keeps it from running, ahead of lesser problems."""
        self.problems[:0] = problems
        self.will_run = self.will_run and not problems

    def rest(self, note: str) -> None:
        self.will_run, self.note = False, note
