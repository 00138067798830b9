"""How the week is drawn: its headings, its rows, and a day's load by the hour."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from rich.text import Text

from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import WEEKDAYS, date_words
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.week import Day, Entry, Week
from scheduler_tui.workspace.reports.week_load import Hour, Load
from screens.base.fitting import fitted
from screens.base.text import clock_words, dotted, line, relative
from screens.base.theme import ACCENT, QUIET, WARNING
from screens.tabs.week.agenda import AgendaRow
from screens.widgets.facts import ruled
from screens.widgets.plot import bar, sparkline
from screens.widgets.rows import Column

COLUMNS = (
    Column("", 11),
    Column("", 16, grow=2, most=40, of_names=True),
    Column("", 10, drop=3, lends=True),
    Column("", 7, drop=1, right=True),
    Column("", 35, grow=3, yields_to=26),
)
COLLISION = "▲"
_NAMED_COLLISIONS = 3


def day_heading(day: Day, load: Load | None, *, counted: bool) -> Text:
    name = _day_name(day) + {0: ", today", 1: ", tomorrow"}.get(day.number, "")
    count = _count_words(day) if counted else "counting…"
    heading = Text.assemble(fitted(Text(name, "bold"), 22), fitted(Text(count, QUIET), 30))
    if load and day.runs:
        hours = load.hours(day)
        heading.append(sparkline(_heights(hours), load.peak.total_seconds()), ACCENT)
        heading.append(COLLISION if any(hour.collides for hour in hours) else "", WARNING)
    return heading


def entry_cells(row: AgendaRow, entry: Entry, zone: str, load: Load | None) -> list[Text]:
    style = "dim strike" if entry.withheld else ""
    start = clock_words(entry.at, zone, seconds=bool(entry.at.second) and not entry.folded)
    if entry.last:
        start += f"–{clock_words(entry.last, zone)}"
    is_outside = entry.source.kind == "outside"
    fold = ("▾ " if row.open else "▸ ") if entry.folded else "    " if row.in_fold else "  "
    duration, environment = load and load.duration(entry.source), entry.source.environment
    return [
        Text.assemble("  " * row.in_fold, (start, style)),
        Text.assemble(fold, line(entry.source.name, style or ("italic" if is_outside else ""))),
        line("" if environment == DEFAULT_ENVIRONMENT or is_outside else environment, QUIET),
        Text(f"~{brief_duration(duration)}" if duration and not row.in_fold else "", QUIET),
        _note(entry, load),
    ]


def entry_summary(entry: Entry, now: datetime, load: Load | None) -> Text:
    source = entry.source
    duration = load and load.duration(source)
    return dotted(
        line(source.name, "bold", 50),
        f"{clock_words(entry.at, 'UTC')} UTC, {relative(entry.at, now)}",
        f"usually {brief_duration(duration)}" if duration else None,
        _collision(entry, load) or _kind_words(entry),
    )


def load_lines(
    week: Week, day: Day, at: datetime, load: Load | None, width: int, height: int
) -> list[Text]:
    """A rule, the bars, and the hours, of which the one that holds `at` stands out."""
    title = f"Load on {_day_name(day)}"
    if load is None:
        return [ruled(width, title, Text("measuring…", QUIET))]
    hours = load.hours(day)
    step = max(1, (width - 2) // len(hours))
    chosen = max((each for each in hours if each.start <= at), key=_start, default=hours[0])
    rows = [Text(" ") for _ in range(max(1, height - 2))]
    axis = Text(" ")
    for number, (hour, value) in enumerate(zip(hours, _heights(hours), strict=True)):
        style = WARNING if hour.collides else ACCENT if hour.busy else QUIET
        for row, block in zip(rows, bar(value, load.peak.total_seconds(), len(rows)), strict=True):
            row.append((block * max(1, step - 1)).ljust(step), style)
        label = f"{wall_time(hour.start, week.zone).hour:02}" if step > 2 else " "
        if step > 2 or number == 0:
            axis.append(label, "reverse" if hour is chosen else QUIET)
            axis.append((COLLISION if hour.collides else "").ljust(step - len(label)), WARNING)
    return [ruled(width, title, _hour_words(chosen, week.zone)), *rows, axis]


def _hour_words(hour: Hour, zone: str) -> str:
    words = f"{clock_words(hour.start, zone)}: {_runs(hour.runs)}"
    if hour.busy >= timedelta(seconds=1):
        words += f", {brief_duration(hour.busy)} of work"
    return words + (f", {COLLISION} collision" if hour.collides else "")


def _note(entry: Entry, load: Load | None) -> Text:
    if entry.withheld:
        size = f" ({entry.size:,} times)" if entry.folded else ""
        return line(f"○ {entry.withheld}{size}", QUIET)
    if entry.folded:
        left_out = entry.size - entry.runs
        count = _runs(entry.runs) + (f", ○ {left_out:,} not" if left_out else "")
        return line(f"{count} · {_kind_words(entry)}", QUIET)
    return _collision(entry, load) or line(_kind_words(entry), QUIET)


def _kind_words(entry: Entry) -> str:
    source = entry.source
    if source.kind == "outside":
        # Its own start is only where the scan took it up.
        when = source.pattern.when
        words = "Once" if when.at else describe(replace(when, start=None, anchor=when.start))
        return f"{source.environment}: {words}"
    if source.kind == "repeat":
        return describe(source.pattern.when)
    return {"wait": f"Run {source.id} resumes", "once": "Once"}.get(source.kind, "Reminder")


def _collision(entry: Entry, load: Load | None) -> Text | None:
    others = list(islice(load.collisions(entry), _NAMED_COLLISIONS + 1)) if load else []
    if not others:
        return None
    names = ", ".join(dict.fromkeys(other.name for other in others[:_NAMED_COLLISIONS]))
    more = " and more" if others[_NAMED_COLLISIONS:] else ""
    return line(f"{COLLISION} collides with {names}{more}", WARNING)


def _count_words(day: Day) -> str:
    runs = _runs(day.runs) if day.runs else "no runs"
    return runs + (f", ○ {day.withheld:,} left out" if day.withheld else "")


def _runs(count: int) -> str:
    return f"{count:,} run{'' if count == 1 else 's'}"


def _day_name(day: Day) -> str:
    return f"{WEEKDAYS[day.date.weekday()][:3]} {date_words(day.date).rpartition(' ')[0]}"


def _heights(hours: Sequence[Hour]) -> list[float | None]:
    return [hour.busy.total_seconds() if hour.runs or hour.busy else None for hour in hours]


def _start(hour: Hour) -> datetime:
    return hour.start
