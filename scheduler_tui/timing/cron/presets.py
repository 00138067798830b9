"""Presets: ways to write common cron expressions, and to recognise them."""

import re
from datetime import datetime, time, timedelta
from typing import Literal

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.timing.cron.expressions import AT_BOOT, Cron, check_size, parse_crons
from scheduler_tui.timing.days import ONE_DAY, next_weekday
from scheduler_tui.timing.text.phrases import WEEKDAYS, find_name, quoted, spans
from scheduler_tui.timing.wall_clock import (
    AFTERNOON,
    MORNING,
    fixed_instant,
    read_time_of_day,
    wall_time,
)

PresetKind = Literal["minutes", "hourly", "daily", "weekly", "monthly"]
LAST_DAY = -1
_WEEKDAY_GROUPS = {"weekday": "mon-fri", "weekend": "sat-sun"}


@frozen
class Preset:
    """Each kind reads only its own fields. Several times a day is `daily` with several times."""

    kind: PresetKind
    # minutes: how many lie between runs.
    interval: int = 5
    # hourly: the minute past the hour.
    minute: int = 0
    # daily, weekly and monthly.
    times: tuple[time, ...] = (MORNING,)
    # weekly: as `date.weekday()`, with Monday 0.
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4)
    # monthly: 1 to 31, then LAST_DAY.
    days: tuple[int, ...] = (1,)


def preset_crons(preset: Preset) -> tuple[str, ...]:
    if preset.kind == "minutes":
        if not 1 <= preset.interval <= 59:
            raise BadInput("the minutes between runs must be 1 to 59.", field="cron")
        return ("* * * * *" if preset.interval == 1 else f"*/{preset.interval} * * * *",)
    if preset.kind == "hourly":
        if not 0 <= preset.minute <= 59:
            raise BadInput("the minute past the hour must be 0 to 59.", field="cron")
        return (f"{preset.minute} * * * *",)
    if not preset.times:
        raise BadInput("give at least one time of day, such as 09:00.", field="time")
    dates = _date_fields(preset)
    hours_by_minute: dict[int, list[str]] = {}
    for clock in sorted(set(preset.times)):
        hours_by_minute.setdefault(clock.minute, []).append(str(clock.hour))
    return tuple(f"{m} {','.join(hours)} {dates}" for m, hours in hours_by_minute.items())


def recognise(crons: tuple[str, ...]) -> Preset | None:
    """The preset that writes exactly these expressions, so that saving it changes nothing."""
    if not crons or AT_BOOT in crons:
        return None
    try:
        preset = _likely_preset(parse_crons(tuple(crons)))
        return preset if preset_crons(preset) == tuple(crons) else None
    except BadInput:
        return None


def daily_crons(times_text: str) -> tuple[str, ...]:
    return preset_crons(Preset("daily", times=parse_times(times_text, "daily")))


def weekly_crons(days_text: str, times_text: str | None = None) -> tuple[str, ...]:
    times = (MORNING,) if times_text is None else parse_times(times_text)
    return preset_crons(Preset("weekly", times=times, weekdays=parse_weekdays(days_text)))


def monthly_crons(days_text: str, times_text: str | None = None) -> tuple[str, ...]:
    times = (MORNING,) if times_text is None else parse_times(times_text)
    return preset_crons(Preset("monthly", times=times, days=parse_month_days(days_text)))


def once_presets(now: datetime, zone: str) -> list[tuple[str, datetime]]:
    today = wall_time(now, zone).date()
    walls = {
        "Tomorrow morning": datetime.combine(today + ONE_DAY, MORNING),
        "Tomorrow afternoon": datetime.combine(today + ONE_DAY, AFTERNOON),
        "Monday morning": datetime.combine(next_weekday(today, 0), MORNING),
    }
    in_an_hour = now.replace(microsecond=0) + timedelta(hours=1)
    return [("In 1 hour", in_an_hour)] + [(k, fixed_instant(v, zone)) for k, v in walls.items()]


def parse_times(text: str, field: str = "time") -> tuple[time, ...]:
    """`09:00,17:30` or `9am and 5:30 pm`."""
    times = set()
    for item in _items(text, field):
        clock = read_time_of_day(f"{item}:00" if item.isdigit() else item)
        if clock is None or clock.second:
            raise BadInput(
                f"{quoted(item)} is not a time of day in hours and minutes. "
                "Use a form such as 09:00, 9am or 09:00,17:30.",
                field=field,
            )
        times.add(clock)
    return tuple(sorted(times))


def parse_weekdays(text: str) -> tuple[int, ...]:
    """`MON,WED`, `mon-fri`, `Monday` or `weekends`, with Monday as 0."""
    days: set[int] = set()
    for item in _items(text, "weekly"):
        names = _WEEKDAY_GROUPS.get(item.removesuffix("s"), item).split("-", 1)
        first, last = (
            find_name(name.removesuffix("s"), WEEKDAYS) for name in (names[0], names[-1])
        )
        if first is None or last is None:
            raise BadInput(
                f"{quoted(item)} is not a day of the week. Use names, such as MON,WED or mon-fri.",
                field="weekly",
            )
        days.update((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))
    return tuple(sorted(days))


def parse_month_days(text: str) -> tuple[int, ...]:
    """`1`, `1st,15th`, `1-5`, `L` or `last`."""
    days: set[int] = set()
    items = _items(text, "monthly")
    for item in items:
        if item in ("l", "last"):
            continue
        match = re.fullmatch(
            r"([0-9]{1,2})(?:st|nd|rd|th)?(?:-([0-9]{1,2})(?:st|nd|rd|th)?)?", item
        )
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= 31:
            raise BadInput(
                f"{quoted(item)} is not a day of the month. Use 1 to 31, or 'last'.",
                field="monthly",
            )
        days.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return (*sorted(days), *([LAST_DAY] if {"l", "last"} & set(items) else []))


def _items(text: str, field: str) -> list[str]:
    check_size(text, field)
    words = text.lower().replace(",", " ").replace(";", " ").replace("–", "-").split()
    joined = re.sub(r" ?- ?| to ", "-", " ".join(word for word in words if word != "and"))
    return re.sub(r" (?=[ap]\.?m)", "", joined).split() or [""]


def _date_fields(preset: Preset) -> str:
    if preset.kind == "weekly":
        if not preset.weekdays:
            raise BadInput("pick at least one day of the week.", field="weekly")
        return f"* * {','.join(spans(((day + 1) % 7 for day in preset.weekdays), dash='-'))}"
    if preset.kind == "monthly":
        numbers = [day for day in preset.days if day != LAST_DAY]
        if not preset.days or not all(1 <= day <= 31 for day in numbers):
            raise BadInput("pick a day from 1 to 31, or the last.", field="monthly")
        return f"{','.join(spans(numbers, dash='-') + ['L'] * (LAST_DAY in preset.days))} * *"
    return "* * *"


def _likely_preset(crons: tuple[Cron, ...]) -> Preset:
    first = crons[0]
    if first.minute.starred:
        step = first.minute.text.removeprefix("*/")
        return Preset("minutes", interval=int(step) if step.isdigit() else 1)
    if first.hour.starred:
        return Preset("hourly", minute=min(first.minute.values))
    times = tuple(sorted({clock for cron in crons for clock in cron.times()}))
    day, weekday = first.dates.day, first.dates.weekday
    if not weekday.starred:
        weekdays = tuple(sorted((value - 1) % 7 for value in weekday.values))
        return Preset("weekly", times=times, weekdays=weekdays)
    if not day.starred:
        return Preset(
            "monthly", times=times, days=(*sorted(day.values), *[LAST_DAY] * day.last_day)
        )
    return Preset("daily", times=times)
