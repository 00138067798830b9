"""Cron expressions in plain words.

cron-descriptor words one expression at a time, and calls `*/7` every 7 minutes, which it is not.
"""

from collections.abc import Collection
from datetime import time
from functools import lru_cache
from itertools import pairwise

from scheduler_tui.timing.cron.expressions import AT_BOOT, Cron, Dates, parse_crons
from scheduler_tui.timing.cron.fields import Field
from scheduler_tui.timing.text.phrases import (
    MONTHS,
    POSITIONS,
    WEEKDAYS,
    listed,
    ordinal,
    some_of,
    spans,
    time_words,
)

_MOST_TIMES_LISTED = 6


@lru_cache(maxsize=2048)
def cron_words(texts: tuple[str, ...]) -> str:
    if not texts:
        return "cron is not set"
    parts = ["at boot"] * (AT_BOOT in texts) + [pattern_words(parse_crons(texts))]
    return "; ".join(filter(None, parts))


@lru_cache(maxsize=2048)
def pattern_words(crons: tuple[Cron, ...]) -> str:
    parts = []
    times_by_days: dict[str, set[time]] = {}
    for cron in crons:
        if _is_list_of_times(cron):
            days = _leading_days(cron.dates)
            if years := _years(cron.dates):
                days = days.removeprefix("yearly ") + years
            times_by_days.setdefault(days, set()).update(cron.times())
        else:
            days, months = day_words(cron.dates), _months(cron.dates)
            limit = f" on {days}" if days else f" in {months}" if months else ""
            parts.append(_with_seconds(cron) + limit + _years(cron.dates))
    for days, times in times_by_days.items():
        parts.append(f"{days} at {listed(map(time_words, sorted(times)))}")
    return "; ".join(dict.fromkeys(parts))


def _is_list_of_times(cron: Cron) -> bool:
    return cron.times_a_day <= (_MOST_TIMES_LISTED if cron.fixed else 2)


def _spacing(values: Collection[int]) -> int | None:
    """The distance between neighbours, if there are several and it is always the same."""
    gaps = {later - earlier for earlier, later in pairwise(sorted(values))}
    return gaps.pop() if len(gaps) == 1 else None


def _with_seconds(cron: Cron) -> str:
    rhythm, gap = _rhythm(cron), _spacing(cron.seconds)
    if cron.seconds == (0,):
        return rhythm
    if gap and gap * len(cron.seconds) == 60_000_000 and not cron.seconds[0]:
        every = "every second" if gap == 10**6 else f"every {gap / 10**6:g} seconds"
        return every if rhythm == "every minute" else f"{every} for a minute, {rhythm}"
    return f"{rhythm}, at second {some_of([f'{each / 10**6:g}' for each in cron.seconds], 6)}"


def _years(dates: Dates) -> str:
    return f" in {some_of(spans(dates.years), 4)}" if dates.years else ""


def _rhythm(cron: Cron) -> str:
    minutes, hours = sorted(cron.minute.values), sorted(cron.hour.values)
    minute_gap, hour_gap = _spacing(minutes), _spacing(hours)
    window = f" from {hours[0]:02}:{minutes[0]:02} to {hours[-1]:02}:{minutes[-1]:02}"
    during = f" in hours {listed(spans(hours))}"
    if minute_gap and minute_gap * len(minutes) == 60:
        every = "every minute" if minute_gap == 1 else f"every {minute_gap} minutes"
        if len(hours) == 24:
            return every + (f" from :{minutes[0]:02}" if minutes[0] else "")
        return every + (window if hour_gap == 1 or len(hours) == 1 else during)
    if minute_gap and len(minutes) > 4:
        every = "every minute" if minute_gap == 1 else f"every {minute_gap} minutes"
        within = f"{every} from :{minutes[0]:02} to :{minutes[-1]:02}"
        if len(hours) == 1:
            return every + window
        return within + (" of each hour" if len(hours) == 24 else during)
    at = f" at {listed(spans(minutes, lambda minute: f':{minute:02}'))}"
    if not hour_gap:
        return f"hourly{at}{during}"
    every = "hourly" if hour_gap == 1 else f"every {hour_gap} hours"
    if hour_gap * len(hours) == 24 and hours[0] == 0:
        return every + ("" if minutes == [0] else at)
    return every + (at if minutes[1:] else "") + window


def _leading_days(dates: Dates) -> str:
    """The days as a sentence starts with them."""
    days, months = day_words(dates), _months(dates)
    if not days:
        return f"daily in {months}" if months else "daily"
    if days.startswith("the ") and days[4].isdigit():
        plain = days.endswith(" of the month") and _all_week(dates.weekday)
        return f"monthly on {days.removesuffix(' of the month')}" if plain else f"on {days}"
    return f"yearly on {days}" if days[0].isdigit() else days.removeprefix("the ")


def day_words(dates: Dates) -> str:
    """The days as they follow "on", or nothing if all of them match."""
    all_month, all_week = len(dates.day.values) == 31, _all_week(dates.weekday)
    if (all_month and all_week) or (dates.either_day and (all_month or all_week)):
        return ""
    months = _months(dates)
    of_month = f" of {months or 'the month'}"
    if all_month:
        return _weekdays(dates.weekday, months)
    numbered = _numbered_days(dates.day)
    if not all_week:
        weekdays = _weekdays(dates.weekday, months if dates.either_day else "")
        return f"{numbered}{of_month}{' and on' if dates.either_day else ', only on'} {weekdays}"
    if len(dates.month.values) == 1 and dates.day.text.isdigit():
        return f"{int(dates.day.text)} {months}"
    return numbered + of_month


def _all_week(field: Field) -> bool:
    return len(field.values) == 7


def _months(dates: Dates) -> str:
    months = dates.month.values
    if len(months) == 1:
        return MONTHS[min(months) - 1]
    return "" if len(months) == 12 else listed(spans(months, lambda month: MONTHS[month - 1][:3]))


def _numbered_days(field: Field) -> str:
    days, gap = sorted(field.values), _spacing(field.values)
    if days and days[0] < 0:
        back = [-day for day in days]
        if max(back) == len(back):
            return f"the last {len(back)} days" if back[1:] else "the last day"
        return f"the {listed(spans(back, ordinal))} day from the end"
    if gap and gap > 1 and len(days) > 4:
        names = [f"{ordinal(days[0])}, {ordinal(days[1])} … {ordinal(days[-1])}"]
    else:
        names = spans(days, ordinal)
    names += ["last day"] * field.last_day + ["last business day"] * field.last_business_day
    return f"the {listed(names)}"


def _weekdays(field: Field, months: str) -> str:
    parts = []
    if days := sorted((value - 1) % 7 for value in field.values):
        if len(days) == 1:
            weekly = f"{WEEKDAYS[days[0]]}s"
        else:
            weekly = ", ".join(spans(days, lambda day: WEEKDAYS[day][:3]))
        weekly = {"Mon–Fri": "weekdays", "Sat, Sun": "weekends"}.get(weekly, weekly)
        parts.append(f"{weekly} in {months}" if months else weekly)
    if field.placed:
        placed = sorted(field.placed, key=lambda pair: (pair[1] % 7, pair[0]))
        names = (f"{POSITIONS[place]} {WEEKDAYS[weekday - 1]}" for weekday, place in placed)
        parts.append(f"the {listed(names)} of {months or 'the month'}")
    return " and ".join(parts)
