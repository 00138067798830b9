"""Failed runs that have the same symptom."""

import re
from datetime import datetime
from typing import NamedTuple

# Who says it: a level, a tag in brackets, a program, a place in a script, an exception.
_SPEAKER = r"""(?x)
    \[[^\]]{1,60}\][\s:-]+|(?:ERROR|FATAL|CRITICAL|SEVERE)\b[\s:|-]+|-\ |Caused\ by:\s
    |Exception\ in\ thread\ "[^"]*"\ |\([\w.]+Error\)\s
    |(?:line\ \d+|connection\ failed|[\w./$:\[\]-]{1,120}):\ """


class FailureGroup(NamedTuple):
    # The key of its runs' symptom.
    id: str
    runs: int
    # How many names its runs have.
    schedules: int
    first_at: datetime
    last_at: datetime
    latest_run: int
    # Of that run.
    ref: str
    line: str

    @property
    def whose(self) -> str:
        return self.ref if self.schedules == 1 else f"{self.schedules:,} schedules"


class Member(NamedTuple):
    """The runs of one name in a group."""

    ref: str
    schedule_id: int | None
    runs: int


def gist(line: str) -> str:
    """Without who says it, as long as what is left can stand alone."""
    while (speaker := re.match(_SPEAKER, line)) and len(line[speaker.end() :].split()) >= 4:
        line = line[speaker.end() :]
    return line
