"""A failure's symptom: a line that says what went wrong, and a key that like failures share."""

import re
from binascii import crc32
from typing import NamedTuple

from scheduler_tui.model.failures.group import gist
from scheduler_tui.model.failures.telling_line import Weight, telling_line
from scheduler_tui.model.fields.masks import mask_credentials

# How much of the end of the output is read. A Java trace alone can fill most of it.
TAIL = 16 * 1024
_LONGEST = 300

# The machine's own troubles are one cause, whichever program meets them.
_OF_THE_MACHINE = re.compile(
    "no space left on device|disk quota exceeded|read-only file system|cannot allocate memory"
)
_NAMES_OF_DAYS = "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# In a match of `kept`, the number or the path is what tells one cause from another.
_VARYING = re.compile(
    rf"""(?P<kept>\b(?:http(?:/[\d.]+)?|status|code|errno|error|returned|answered|sqlstate|signal)
        \W{{1,3}}\d{{1,5}}\b(?![.:/-]\d)|\b[45]\d\d(?=\ (?:client|server)\ error)|\bora-\d+
        |\bport[\ =](?:[12]?\d{{1,4}})\b|^\(\d+\)|[\w.-]+(?=:\ (?:command\ )?not\ found))
    |(?P<site>\b\w{{2,12}}://[^/\s'"]+)[^\s'"]*
    |[\w.~@+=%-]{{0,80}}(?:/[\w.~@+=%*?&-]+)+/?(?![\w.-]*:\ (?:command\ )?not\ found)
    |\b[\w.+-]{{1,64}}@[\w-]+\.[\w.-]+(?!:)\b
    |\b(?:{_NAMES_OF_DAYS})\b(?=,?\ +(?:\d|{_NAMES_OF_DAYS}))
    |(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])(?:[a-z\d]{{8,}}|(?:0x)?[a-f\d]{{4,}})(?![a-z\d])
    |\d+(?:\ ?(?:[kmgt]i?b|bytes?|[mnµ]?s|seconds?|minutes?|[kmgthdz])(?![a-z]))?""",
    re.X,
)
_NUMBERS = re.compile(r"\d+")
_UUID = re.compile(r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}")


class Symptom(NamedTuple):
    line: str
    key: str


def symptom_of(
    error: str, exit_code: int | None, output: str, name: str, work: str | None
) -> Symptom:
    """`error` is the run's own. `name` is its schedule's, and `work` its command or flow."""
    told = telling_line(output)
    if not (exit_code and f"exit code {exit_code}" in error):
        # A timeout, a signal or a failed start: the error says more than mere progress can.
        line, alike = error, fold(error, name)
        if told and told.weight == Weight.ERROR and "past its timeout" in error:
            # What it was stuck on. Silent ones stay together: one hung server stops many jobs.
            line, alike = f"{error}: {told.text}", f"{alike} {cause_in(told.text, name)}"
    elif told and told.weight >= Weight.VAGUE:
        line, alike = told.text, cause_in(told.text, name)
    elif told and told.weight == Weight.PLAIN:
        line, alike = told.text, f"{exit_code} {fold(told.text, name)}"
    else:
        # With nothing to go by, only failures of the same work are taken for the same.
        line = told.text if told else f"{error}, with no message"
        alike = f"{exit_code} {fold(line, name)} {_NUMBERS.sub('#', work or '')}"
    line = mask_credentials(line).encode(errors="replace").decode().replace("\0", "")
    if len(line) > _LONGEST:
        line = f"{line[: _LONGEST // 2]}…{line[-_LONGEST // 2 + 1 :]}"
    return Symptom(line, _key(alike))


def cause_in(line: str, name: str) -> str:
    """The same for one error, whichever program or job tells of it."""
    return fold(gist(line), name)


def fold(line: str, name: str = "") -> str:
    """Without what differs from one time to the next: numbers, paths, ids, the job's own name."""
    line = mask_credentials(line).lower()
    if found := _OF_THE_MACHINE.search(line):
        return found[0]
    if len(name) > 3:
        line = re.sub(rf"(?<![\w.-]){re.escape(name.lower())}(?![\w.-]|: .*not found)", "#", line)
    line = _VARYING.sub(_folded, _UUID.sub("#", line))
    return re.sub(r"#(?:[\s,.:t+-]*#)+", "#", line).strip(" .")


def _folded(match: re.Match[str]) -> str:
    return match["kept"] or (_NUMBERS.sub("#", match["site"]) if match["site"] else "#")


def _key(alike: str) -> str:
    """Short enough to type. `hashlib` would add megabytes to a daemon."""
    data = alike.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]) & 0xFF:02x}"
