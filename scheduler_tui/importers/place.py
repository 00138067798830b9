"""What a take-over and a hand-back need of whatever runs jobs now: a crontab, a timer, `at`."""

import os
import pwd
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from scheduler_tui.model.schedule import Schedule

# A handover counts on a write being over within this many seconds.
WRITE_SECONDS = 8


@dataclass(frozen=True, order=True)
class BadLine:
    # 0 for a job that is no line of a file.
    number: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.cause}" if self.number else self.cause


class Place(Protocol):
    """Its *content* is bytes that say which of its jobs it runs, and which were taken over.

    For a file that is the file. Others make up their own, which `write` then makes true.
    """

    @property
    def label(self) -> str:
        """As in a sentence: "your crontab", or "logrotate.timer"."""

    @property
    def key(self) -> str:
        """Tells it from every other place; most often its path."""

    @property
    def runner(self) -> str:
        """The program that runs its jobs: "cron", "anacron", "atd" or "systemd"."""

    @property
    def naming(self) -> list[str]:
        """What names it after `export --hand-back`."""

    def read(self) -> bytes: ...

    def write(self, content: bytes) -> None:
        """Must finish what an earlier write, which was killed, left half done."""

    def marks(self, content: bytes) -> dict[str, str]:
        """The sources that were taken over, each with how to say that it stays so."""

    def taken(self, content: bytes, lines: Mapping[str, int]) -> bytes:
        """The content with these sources, each given with its line, marked and not run."""

    def given_back(
        self, content: bytes, sources: Collection[str], schedules: Mapping[str, Schedule]
    ) -> bytes:
        """The inverse. `schedules` has those that the store knows, by their sources."""


def unix_user() -> str | None:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return None
