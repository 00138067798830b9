"""Turns stored values into what is drawn. Users' text is never markup, and never a control code."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby

from rich.text import Text

from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE, UNSAFE
from scheduler_tui.model.run import FAILURES, Run, RunState
from scheduler_tui.model.status import Status
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import MONTHS, WEEKDAYS, date_words
from scheduler_tui.timing.wall_clock import wall_time
from screens.base.theme import ACCENT, BAD, GOOD, KEY, QUIET, WARNING

NOTHING = "–"


# Each has its own shape, so that none depends on colour.
RUN_MARKS: dict[RunState, tuple[str, str]] = {
    "queued": ("◌", QUIET),
    "running": ("▶", ACCENT),
    "waiting": ("◔", ACCENT),
    "retrying": ("↻", WARNING),
    "succeeded": ("●", GOOD),
    "failed": ("✗", BAD),
    "timed_out": ("⊗", BAD),
    "lost": ("?", BAD),
    "cancelled": ("■", QUIET),
    "skipped": ("○", QUIET),
    "missed": ("!", WARNING),
}
STATUS_STYLES: dict[Status, str] = {
    "deleted": QUIET,
    "finished": QUIET,
    "off": QUIET,
    "held": BAD,
    "stopped": BAD,
    "paused": WARNING,
    "retrying": WARNING,
    "active": GOOD,
}


def clean(value: object, limit: int = 20_000) -> str:
    """Keeps line ends. Every other control code shows as a picture of itself."""
    text = str(value)
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return UNSAFE.sub(_picture, text.replace("\r\n", "\n").replace("\t", "    "))


def one_line(value: object, limit: int = 500) -> str:
    return clean(value, limit).replace("\n", " ⏎ ")


def line(value: object, style: str = "", limit: int = 500) -> Text:
    return Text(one_line(value, limit), style, no_wrap=True, overflow="ellipsis")


def block(value: object, style: str = "", limit: int = 20_000) -> Text:
    return Text(clean(value, limit), style)


def printed_lines(output: str) -> list[str]:
    """A job's output without its escape sequences; of a redrawn line, the last drawing."""
    lines = ESCAPE_SEQUENCE.sub("", output).rstrip().split("\n")
    return [one_line(each.rstrip("\r").rpartition("\r")[2]) for each in lines if output.strip()]


def key_hint(key: str, words: str) -> Text:
    return Text.assemble((key, KEY), " ", words)


def clock_words(instant: datetime, zone: str, seconds: bool = False) -> str:
    return wall_time(instant, zone).time().isoformat("seconds" if seconds else "minutes")


def day_words(instant: datetime, zone: str) -> str:
    """As `Sat 27 Mar`."""
    day = wall_time(instant, zone)
    return f"{WEEKDAYS[day.weekday()][:3]} {day.day} {MONTHS[day.month - 1][:3]}"


def full_time(instant: datetime, zone: str, seconds: bool = False) -> str:
    """As `Sat 27 Mar 2027 02:30`."""
    year = wall_time(instant, zone).year
    return f"{day_words(instant, zone)} {year} {clock_words(instant, zone, seconds)}"


def near_time(instant: datetime, now: datetime, zone: str) -> str:
    """No longer than it has to be: `14:05`, `Sat 02:30`, `27 Mar 02:30` or `27 Mar 2029`."""
    day, today = wall_time(instant, zone).date(), wall_time(now, zone).date()
    days, clock = abs((day - today).days), clock_words(instant, zone)
    if days == 0:
        return clock
    if days < 7:
        return f"{WEEKDAYS[day.weekday()][:3]} {clock}"
    return f"{day.day} {MONTHS[day.month - 1][:3]} {clock}" if days < 300 else date_words(day)


def rough_span(span: timedelta) -> str:
    """In one whole unit, so that a list of them seldom needs redrawing."""
    seconds = abs(span.total_seconds())
    for unit, size, below in (("s", 1, 59.5), ("m", 60, 3570), ("h", 3600, 171_000)):
        if seconds < below:
            return f"{round(seconds / size)}{unit}"
    return f"{round(seconds / 86_400)}d"


def relative(instant: datetime, now: datetime) -> str:
    span = rough_span(instant - now)
    return "now" if span == "0s" else f"in {span}" if instant > now else f"{span} ago"


def mute_words(mute: Mute, now: datetime, zone: str) -> str:
    reason = f" ({mute.reason})" if mute.reason else ""
    return f"muted until {near_time(mute.ends_at, now, zone)}, by {mute.actor}{reason}"


def run_mark(state: RunState) -> Text:
    return Text(*RUN_MARKS[state])


def state_text(state: RunState) -> Text:
    """As `✗ Timed out`."""
    mark, style = RUN_MARKS[state]
    return Text(f"{mark} {state.replace('_', ' ').capitalize()}", style)


def status_text(status: Status, reason: str | None = None) -> Text:
    return line(status.capitalize() + (f": {reason}" if reason else ""), STATUS_STYLES[status])


def dots(newest_first: Sequence[Run]) -> Text:
    """Oldest on the left."""
    alike = groupby(RUN_MARKS[run.state] for run in reversed(newest_first))
    return Text.assemble(*((mark * len(list(runs)), style) for (mark, style), runs in alike))


def outcome(run: Run, now: datetime) -> Text:
    """As `✗ Failed, exit 2, 4m 12s`."""
    text = state_text(run.state)
    if run.state in FAILURES and run.exit_code:
        text.append(f", exit {run.exit_code}")
    if (duration := run.duration(now)) is not None:
        text.append(f", {brief_duration(duration)}" if run.ended else f" {rough_span(duration)}")
    return text


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def dotted(*parts: Text | str | None) -> Text:
    """A `str` is made safe."""
    texts = (line(part) if isinstance(part, str) else part for part in parts if part)
    return Text(" · ", QUIET).join(Text.assemble(text, style="not dim") for text in texts)
