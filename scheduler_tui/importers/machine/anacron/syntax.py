"""An anacrontab's syntax, and when anacron runs each of its jobs."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.lines import lines_of, unmarked, with_variable
from scheduler_tui.importers.crontab.other_files import other_kind
from scheduler_tui.importers.place import BadLine
from scheduler_tui.timing.days import add_months
from scheduler_tui.timing.text.phrases import counted, quoted
from scheduler_tui.timing.wall_clock import readings, wall_time

_VARIABLE = re.compile(r"([^\s=]+)\s*=(.*)")
_JOB = re.compile(r"(\S+)\s+(\S+)\s+(\S+)\s+(\S.*)")
_CRON_LINE = re.compile(r"([\d*][\d*/,-]*\s+){3}|@\w+\s++(?!\d+\s)")
_MOST_LINES = 10_000
_MOST_DAYS = 3660
_MOST_MINUTES = 24 * 60
# Read by cronie's anacron only.
SETTINGS = ("START_HOURS_RANGE", "PREFERRED_HOUR", "RANDOM_DELAY", "NO_MAIL_OUTPUT")


class Period(NamedTuple):
    days: int = 0
    months: int = 0

    @property
    def words(self) -> str:
        return counted(self.months, "month") if self.months else counted(self.days, "day")

    def after(self, day: date, times: int = 1) -> date:
        return add_months(day, times * self.months) + timedelta(times * self.days)


_NAMED = {"@daily": Period(1), "@weekly": Period(7), "@monthly": Period(months=1)}
_NAMED |= dict.fromkeys(("@yearly", "@annually"), Period(months=12))


@frozen
class Entry:
    number: int
    period: Period
    delay: timedelta
    name: str
    command: str
    variables: Mapping[str, str]
    # The source of the schedule that took it over.
    mark: str | None


class Plan(NamedTuple):
    # The first run at the usual time of day, from which the period then counts.
    first: datetime
    # Before that, anacron makes up for a missed run at this time.
    owed: datetime | None


def parse_anacrontab(content: bytes) -> tuple[list[Entry], list[BadLine]]:
    if b"\0" in content:
        raise BadInput("this is not an anacrontab: it holds NUL bytes; save it as UTF-8 text")
    if content.count(b"\n") > _MOST_LINES:
        raise BadInput(f"the anacrontab has over {_MOST_LINES:,} lines; split it")
    entries, bad, variables = [], [], dict[str, str]()
    lines = lines_of(content.replace(b"\r\n", b"\n"))
    for number, whole in _joined(lines):
        mark, line = unmarked(whole)
        try:
            if "\r" in (line := line.strip()):
                raise BadInput("holds a carriage return; end each line with a line feed")
            if line[:1] in ("", "#"):
                continue
            if setting := _VARIABLE.fullmatch(line):
                variables = with_variable(variables, setting[1], setting[2])
            else:
                entries.append(_entry(number, line, variables, mark))
        except BadInput as error:
            bad.append(BadLine(number, str(error)))
    if bad and not entries:
        kind = other_kind("\n".join(lines)) or ""
        if any(_CRON_LINE.match(each.strip()) for each in lines):
            kind = "a crontab. Use `scheduler import crontab`"
        if kind and "anacrontab" not in kind:
            raise BadInput(f"this is not an anacrontab, but {kind}")
    return entries, bad


def plan_of(entry: Entry, last: date | None, now: datetime, zone: str, *, debian: bool) -> Plan:
    """Something starts anacron each hour, and it runs what has not run within its period."""
    today = wall_time(now, zone).date()
    due = max(today, entry.period.after(last)) if last and last <= today else today

    def starts(day: date) -> list[datetime]:
        walls = (datetime.combine(day, each) for each in _starts(entry, debian))
        return [readings(wall, zone)[0] + entry.delay for wall in walls]

    if starts(due)[0] > now:
        return Plan(starts(due)[0], None)
    owed = next((at for at in starts(due) if at - entry.delay > now), None)
    return Plan(starts(entry.period.after(due) if owed else due + timedelta(1))[0], owed)


def _starts(entry: Entry, debian: bool) -> list[time]:
    if debian:
        return [time(hour, 30) for hour in range(7, 24)]
    hours = _hours(entry.variables)
    # Cronie's range is for the moment at which the delay is over.
    late = (entry.delay + timedelta(minutes=1)) // timedelta(hours=1)
    return [time(hour, 1) for hour in range(24) if (hour + late) % 24 in hours]


def _hours(variables: Mapping[str, str]) -> range:
    if preferred := variables.get("PREFERRED_HOUR"):
        if not (re.fullmatch(r"[0-9]{1,2}", preferred) and int(preferred) < 24):
            raise BadInput(f"PREFERRED_HOUR is {quoted(preferred)}; give an hour from 0 to 23")
        return range(int(preferred), int(preferred) + 1)
    text = variables.get("START_HOURS_RANGE") or "0-24"
    ends = re.fullmatch(r"([0-9]{1,2}) *- *([0-9]{1,2})\s*(#.*)?", text)
    if not (ends and (hours := range(int(ends[1]), min(24, int(ends[2]))))):
        raise BadInput(f"START_HOURS_RANGE is {quoted(text)}; give hours in order, such as 3-22")
    return hours


def _joined(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A backslash at a line's end carries it on, even in a comment."""
    parts: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(parts) + 1, "".join(parts)
            parts = []


def _entry(number: int, line: str, variables: dict[str, str], mark: str | None) -> Entry:
    if not (job := _JOB.fullmatch(line)):
        raise BadInput(f"{quoted(line)} is no job; give a period, a delay, a name and a command")
    period, delay, name, command = job.groups()
    if _CRON_LINE.match(line) and not re.fullmatch(r"\d+\s+\d+\s+\d+\s+[^\d*].*", line):
        raise BadInput("has a crontab's times; give a period, a delay, a name and a command")
    days = int(period) if re.fullmatch(r"[0-9]{1,9}", period) else 0
    if not (0 < days <= _MOST_DAYS or period.lower() in _NAMED):
        named = ", ".join(_NAMED)
        raise BadInput(f"its period is {quoted(period)}; give 1 to {_MOST_DAYS} days, or {named}")
    if not (re.fullmatch(r"[0-9]{1,9}", delay) and int(delay) <= _MOST_MINUTES):
        raise BadInput(f"its delay is {quoted(delay)}; give 0 to {_MOST_MINUTES} minutes")
    if "/" in name or name in (".", ".."):
        raise BadInput(f"its name is {quoted(name)}; put a name with no / before the command")
    _hours(variables)
    wait = timedelta(minutes=int(delay))
    return Entry(
        number, _NAMED.get(period.lower(), Period(days)), wait, name, command, variables, mark
    )
