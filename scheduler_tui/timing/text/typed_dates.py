"""The date in a typed time."""

import re
from datetime import date, datetime, timedelta

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.days import last_day_of, next_weekday
from scheduler_tui.timing.intervals import read_step
from scheduler_tui.timing.text.phrases import MONTHS, WEEKDAYS, date_words, find_name, quoted

_DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}


def read_dates(text: str, today: date, field: str) -> list[date]:
    """The dates, in order, that lower-case text may mean: `monday` can be past or to come.

    Raises ValueError if it means none.
    """
    words = [word for word in text.replace(",", " ").split() if word not in ("at", "on", "the")]
    text = " ".join(words)
    if not words:
        return [today + timedelta(days=days) for days in (-1, 0, 1)]
    if text in _DAYS_AWAY:
        return [today + timedelta(days=_DAYS_AWAY[text])]
    if days := _weekdays(text, today):
        return days
    if re.match(r"next |in |\+|\w+ \w+ of next month$", text):
        step = read_step(text.removeprefix("in "), field)
        if step and not step.elapsed and step.time_of_day is None:
            return [step.day_after(today)]
    weekday = find_name(words[0].rstrip("."), WEEKDAYS)
    written = text if weekday is None else " ".join(words[1:])
    days = _in_numbers(written, field) or _with_month_name(written, today)
    if weekday is None:
        return days
    near = [day for day in days if len(days) == 1 or abs(day - today).days <= 366]
    if agreeing := [day for day in near if day.weekday() == weekday]:
        return agreeing
    day = next((day for day in days if day >= today), days[-1])
    raise BadInput(
        f"{date_words(day)} is a {WEEKDAYS[day.weekday()]}, not a {WEEKDAYS[weekday]}. "
        "Correct one of the two.",
        field=field,
    )


def _weekdays(text: str, today: date) -> list[date]:
    which, _, name = text.rpartition(" ")
    weekday = find_name(name, WEEKDAYS)
    if weekday is None or which not in ("", "this", "next", "last"):
        return []
    coming = next_weekday(today, weekday)
    days = [coming - timedelta(weeks=weeks) for weeks in (2, 1, 0)]
    if which == "last":
        return [max(day for day in days if day < today)]
    return [coming] if which == "next" else days


def _in_numbers(text: str, field: str) -> list[date]:
    if re.fullmatch(r"\d{8}|\d{4}-?w\d\d-?\d", text):
        return [date.fromisoformat(text.upper())]
    if match := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text):
        return [date(int(match[1]), int(match[3]), int(match[4]))]
    if re.fullmatch(r"\d\d?([-/.]\d\d?){1,2}", text):
        raise BadInput(
            f"{quoted(text)} is ambiguous: day, month and year could stand in any order. "
            "Write the full year first, as in 2027-03-05.",
            field=field,
        )
    match = re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", text)
    if not match:
        return []
    year, (low, high) = int(match[4]), sorted((int(match[1]), int(match[3])))
    if high > 12 or low == high:
        return [date(year, low, high)]
    one, other = date(year, low, high), date(year, high, low)
    raise BadInput(
        f"{quoted(text)} is ambiguous: it could be {low} {MONTHS[high - 1]} or "
        f"{high} {MONTHS[low - 1]}. Write {other} or {one}.",
        field=field,
    )


def _with_month_name(text: str, today: date) -> list[date]:
    # dateutil guesses at anything, so it gets only a day, a month's name and a full year.
    day, month, gap = r"\d\d?(?:st|nd|rd|th)?", r"([a-z]{3,9})\.?", r"(?: of |[ /-])"
    match = re.fullmatch(rf"(?:{day}{gap}{month}|{month}{gap}{day})({gap}[1-9]\d{{3}})?", text)
    if not match or find_name(match[1] or match[2], MONTHS) is None:
        raise ValueError(text)
    from dateutil.parser import parse

    if match[3]:
        return [parse(text, default=datetime(2000, 1, 1)).date()]
    leap = parse(f"{re.sub(gap, ' ', text)} 2000", default=datetime(2000, 1, 1)).date()
    years = range(today.year - 8, today.year + 9)
    if (leap.month, leap.day) == (2, 29):
        return [leap.replace(year) for year in years if last_day_of(year, 2).day == 29]
    return [leap.replace(year) for year in years]
