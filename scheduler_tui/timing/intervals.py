"""Steps such as `5m`, `+1 month` and `first monday of next month 09:00`."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.timing.days import add_months, add_weekdays, next_weekday, placed_in_month
from scheduler_tui.timing.durations import MAX_TEXT, SECONDS_IN, check_length, read_amounts
from scheduler_tui.timing.text.phrases import POSITIONS, WEEKDAYS, find_name, quoted
from scheduler_tui.timing.wall_clock import TIME_OF_DAY, fixed_instant, read_time_of_day, wall_time

_DAYS_IN = {"year": 365.2425, "month": 365.2425 / 12, "week": 7, "weekday": 7 / 5, "day": 1}
_PLACES = {name: place for place, name in POSITIONS.items() if place != 5}
_ADVERBS = {
    "tomorrow": "day",
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
}


@frozen
class Step:
    """Moves along the calendar, and then by elapsed time."""

    elapsed: timedelta = timedelta()
    days: int = 0
    months: int = 0
    # A number of days from Monday to Friday.
    weekdays: int = 0
    # The day of the week on which it lands, with Monday 0.
    weekday: int | None = None
    # The place in the month of that weekday, or else of the day: 1 is the first, -1 the last.
    place: int | None = None
    time_of_day: time | None = None

    @property
    def on_calendar(self) -> bool:
        return bool(self.days or self.months or self.weekdays)

    @property
    def average(self) -> timedelta:
        days = self.days + self.months * _DAYS_IN["month"] + self.weekdays * _DAYS_IN["weekday"]
        return timedelta(days=days) + self.elapsed

    def after(self, origin: datetime, zone: str, count: int = 1) -> datetime:
        """The instant `count` steps from `origin`, reached in one move so that nothing drifts."""
        if count and self.on_calendar:
            wall = wall_time(origin, zone)
            clock = wall.time() if self.time_of_day is None else self.time_of_day
            origin = fixed_instant(
                datetime.combine(self.day_after(wall.date(), count), clock), zone
            )
        return origin + self.elapsed * count

    def day_after(self, day: date, count: int = 1) -> date:
        if self.weekdays:
            return add_weekdays(day, self.weekdays * count)
        if self.months:
            day = add_months(day, self.months * count)
        if self.place is not None:
            return placed_in_month(day, self.place, self.weekday)
        if self.weekday is not None:
            return next_weekday(day, self.weekday) + timedelta(weeks=count - 1)
        return day + timedelta(days=self.days * count)


def clean_step(text: str) -> str:
    """The step with its spacing tidied. Refuses one that is unreadable or does not advance."""
    text = " ".join(text.split())
    parse_step(text)
    return text


@lru_cache(maxsize=1024)
def parse_step(text: str) -> Step:
    step = read_step(text, "every")
    if step is None and not _stands_still(text):
        raise BadInput(
            f"{quoted(text)} is not a step. Use a form such as 30s, 1h30m, 1D, '+1 month', "
            "'next monday 09:00' or 'last day of next month'.",
            field="every",
        )
    if step is None or not step.average:
        raise BadInput(
            f"{quoted(text)} does not advance. "
            "Use a step forward, such as 5m, 'tomorrow noon' or 'first day of next month'.",
            field="every",
        )
    if step.average < timedelta(seconds=1):
        raise BadInput(f"{quoted(text)} is too short. Use 1s or more.", field="every")
    return step


def read_step(text: str, field: str) -> Step | None:
    """None if the text is no step at all. The step may be of no length."""
    if len(text) > MAX_TEXT:
        return None
    if text.lower() == "midnight":
        return Step(days=1, time_of_day=time())
    match = re.fullmatch(rf"(?:every )?(.+?)(?: (?:at )?({TIME_OF_DAY}))?", text, re.I | re.A)
    step = match and (_named(match[1].lower()) or _counted(match[1], field))
    if not match or not step or not match[2]:
        return step or None
    clock = read_time_of_day(match[2])
    return None if clock is None or step.elapsed else replace(step, time_of_day=clock)


def _named(text: str) -> Step | None:
    if match := re.fullmatch(r"(?:the )?(\w+) (\w+) of next month", text):
        weekday = find_name(match[2], WEEKDAYS)
        if match[1] in _PLACES and (weekday is not None or match[2] == "day"):
            return Step(months=1, weekday=weekday, place=_PLACES[match[1]])
    weekday = find_name(text.removeprefix("next "), WEEKDAYS)
    return None if weekday is None else Step(days=7, weekday=weekday)


def _counted(text: str, field: str) -> Step | None:
    word = text.lower().removeprefix("next ")
    alone = word.isalpha() and len(word) > 2 and not word.endswith("s")
    amounts = read_amounts(f"1 {_ADVERBS.get(word, word)}" if alone else text, field)
    if amounts is None:
        return None
    calendar = {unit: amounts.pop(unit) for unit in _DAYS_IN if unit in amounts}
    seconds = sum(SECONDS_IN[unit] * amount for unit, amount in amounts.items())
    days = sum(_DAYS_IN[unit] * amount for unit, amount in calendar.items())
    check_length(seconds + days * SECONDS_IN["day"], text, field)
    if any(amount % 1 for amount in calendar.values()):
        raise BadInput(
            f"{quoted(text)} splits a day or more. Use whole numbers, such as 36h.", field=field
        )
    if "weekday" in calendar and (len(calendar) > 1 or amounts):
        raise BadInput(f"{quoted(text)} mixes weekdays with other units. Use one.", field=field)
    return Step(
        elapsed=timedelta(seconds=seconds),
        days=int(calendar.get("day", 0) + 7 * calendar.get("week", 0)),
        months=int(calendar.get("month", 0) + 12 * calendar.get("year", 0)),
        weekdays=int(calendar.get("weekday", 0)),
    )


def _stands_still(text: str) -> bool:
    backward = r"^-|\b(ago|now|today|yesterday|this|previous)\b|^last \w+$|of last month"
    return bool(re.search(backward, text[:MAX_TEXT], re.I)) or read_time_of_day(text) is not None
