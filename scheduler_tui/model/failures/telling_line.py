"""Picks the line of a failed job's output that says why it failed.

The last line seldom does: after the error come stack frames, `make: *** Error 1` and "done".
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE

# An error further back than this many lines of substance was one that the job got over.
_LOOKED_AT = 12
_MOST_LINES = 400
_LONGEST_LINE = 600

# What a logger puts first: a date, a time, a process or thread in brackets.
_STAMP = re.compile(
    r"""^(?:[\[(]?(?:\d{4}[-/]\d\d[-/]\d\d[T ]?|(?:[A-Z][a-z]{2},?\ +){1,2}\d\d?\ )?
    \d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|\ ?[+-]\d\d:?\d\d|\ (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?
    (?:\ \d{4}\b)?[\])]?[\s:|-]*)""",
    re.X,
)
_NOISE = re.compile(
    r"""^(?:\++\ |\W*$|(?:at|File)\ \S.*(?:\d\)?|Method\)|Source\)|,\ in\ \S+|\{)$
    |\.\.\.\ \d+\ (?:more|common)|Traceback\ \(|During\ handling|The\ above\ exception
    |(?:LINE\ \d+|DETAIL|HINT|CONTEXT|STATEMENT|QUERY|note|hint):|\[(?:SQL|parameters):
    |\(Background\ on|Node\.js\ v|goroutine\ \d|Emitted\ '|throw\ |raise\ |%\ Total|Dload
    |g?make(?:\[\d+\])?:\ (?:Leav|Enter)|(?:real|user|sys)\s+\d|\d[\d\skMG.]*\ [\d-]+:[\d-]+:
    |Try\ '.*--help|Connection\ to\ \S+\ closed\.
    |(?i:\W*(?:all\ )?(?:done|finished|exiting|bye|clean(?:ing|ed)?\ ?up)\b
     (?!.*(?:error|fail))))""",
    re.X,
)
# These say only that something else failed.
_SUMMARY = re.compile(
    r"""g?make(?:\[\d+\])?:\ (?:\*\*\*\ .*Error\ \d|Target\ .*not\ remade)
    |^rsync(?:\ error:(?!\ timeout)|:\ connection\ unexpectedly)|^npm\ (?:ERR!|error)\ (?:code|A\ )
    |exit(?:ed|ing)?(?:\ with)?(?:\ (?:a\ )?non-?zero|\ error)?(?:\ exit)?
     \ (?:status|code)\W*\d*\W*$
    |due\ to\ previous\ error|^(?:ssh:\ )?lost\ connection$|^scp:\ connection\ closed
    |could\ not\ read\ from\ remote\ repository|current\ transaction\ is\ aborted
    |\b(?:with|had|found)\ (?:\d+\ )?errors?\W*$
    |\b\d+\ (?:failed|errors?|failures?)(?:,|\ in\ |\W*$)
    |^\W*(?:error|failed|failure|aborted|aborting)\W*$""",
    re.X | re.I,
)
# As "the backup failed": it will do, unless a line above says why.
_VAGUE = re.compile(
    r"""(?:\S+\ ){0,5}\W*(?:failed|failure|aborted|aborting|giving\ up)
    (?:\W*$|\ (?:after|in|at|with\ (?:rc|code|status))\b[^:]*$|\W+(?:see|rc|exit)\b)""",
    re.X | re.I,
)
_ERROR = re.compile(
    r"""(?:error|exception)\b|\b(?:err|fatal|panic(?:ked)?|critical|fail(?:ed|ure|s)?|refused
    |denied|cannot|can't|could\ ?n[o']t|unable|invalid|illegal|unknown|missing|forbidden|expired
    |unauthori[sz]ed|unreachable|unavailable|unbound|exceeded|killed|corrupt(?:ed)?|deadlock
    |timed?\ ?out|no\ (?:such|space|route|rule)|not\ (?:found|permitted|set|known|exist)
    |(?<=%\ )full|out\ of\ memory
    |too\ many|segmentation|read-only\ file|reset\ by\ peer|broken\ pipe)\b""",
    re.X | re.I,
)
# The last line of a traceback, whatever its class is called.
_RAISED = re.compile(r"(?:Caused by: |[a-z_]\w*(?:\.\w+)*\.[A-Z]\w+(?::|$))")
_HARMLESS = re.compile(
    r"""^\W*(?:[\w.-]+:\ |\[[^\]]*\]\ )?\W*(?:warn(?:ing)?|info|debug|notice)\b|\wWarning:
    |\b(?:0|no)\ (?:errors?|fail)|\b(?:errors?|failed|failures)[=:]\ ?0\b""",
    re.X | re.I,
)


class Weight(IntEnum):
    SUMMARY = 1
    PLAIN = 2
    VAGUE = 3
    ERROR = 4


class Line(NamedTuple):
    text: str
    weight: Weight


def telling_line(output: str) -> Line | None:
    """The last line that names an error; or else the last that says anything."""
    best = None
    for line in islice(_from_the_end(output), _LOOKED_AT):
        if line.weight == Weight.ERROR:
            return line
        if best is None or line.weight > best.weight:
            best = line
    return best


def _from_the_end(output: str) -> Iterator[Line]:
    following = ""
    for printed in reversed(output.rstrip().split("\n")[-_MOST_LINES:]):
        # Of a line that was drawn over, as a progress bar is, the last drawing.
        drawn = printed.rstrip("\r").rpartition("\r")[2][: 4 * _LONGEST_LINE]
        shown = ESCAPE_SEQUENCE.sub("", drawn).replace("\x1b(B", "")
        text = " ".join(_STAMP.sub("", _message(shown.strip()))[:_LONGEST_LINE].split())
        if _NOISE.match(text):
            continue
        weight = _weight(text)
        # What is indented belongs to a line above: source code, a frame or advice.
        if shown[:1].isspace() and not re.match(r"(?i)\W*(error|fatal)\b[\]:]", text):
            following = text
            continue
        if weight == Weight.ERROR and text.endswith(":"):
            text = f"{text} {following}".strip()
        following = text
        yield Line(text, weight)
    if following:
        # For output that is all indented.
        yield Line(following, Weight.SUMMARY)


def _weight(text: str) -> Weight:
    if _SUMMARY.search(text):
        return Weight.SUMMARY
    if _VAGUE.match(text) and not _HARMLESS.search(text):
        return Weight.VAGUE
    is_error = _RAISED.match(text) or (_ERROR.search(text) and not _HARMLESS.search(text))
    return Weight.ERROR if is_error else Weight.PLAIN


def _message(line: str) -> str:
    """Of a structured log's line, the level and the words."""
    fields = {}
    if line.startswith("{"):
        with suppress(ValueError, RecursionError):
            fields = json.loads(line)
    elif re.match(r"(?:time|ts|level)=", line):
        pairs = re.findall(r'\b(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))', line)
        fields = {name: quoted or bare for name, quoted, bare in pairs}
    words = [str(fields[name]) for name in ("msg", "message", "err", "error") if fields.get(name)]
    level = [str(fields[name]) for name in ("level", "severity") if name in fields]
    return ": ".join(level + words) if words else line
