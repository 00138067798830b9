"""Cron expressions: reading them, and the days and times of day that they name.

croniter gives one time after another, where previews and catching up count whole days at once.
"""

from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache
from itertools import product

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.fields import DAY, HOUR, MINUTE, MONTH, WEEKDAY, Field, parse_field
from scheduler_tui.timing.cron.repairs import repair_hint
from scheduler_tui.timing.days import ONE_DAY, is_business_day, last_day_of
from scheduler_tui.timing.text.phrases import MONTHS, listed, quoted

AT_BOOT = "@reboot"
MAX_LENGTH = 1000
MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True, eq=False)
class Dates:
    """The last three fields. Expressions share them, and with them the work on each month."""

    day: Field
    month: Field
    weekday: Field
    # Only a calendar has these, and days below zero, which count back from the month's end.
    years: frozenset[int] | None = None
    both_days: bool = False

    @property
    def either_day(self) -> bool:
        """Whether a date needs to match only one of the two day fields."""
        return not (self.both_days or self.day.starred or self.weekday.starred)


@dataclass(frozen=True, eq=False)
class Cron:
    text: str
    minute: Field
    hour: Field
    dates: Dates
    # Within each of its minutes, in microseconds.
    seconds: tuple[int, ...] = (0,)

    @property
    def fixed(self) -> bool:
        """Whether it names times of day, as opposed to following elapsed time."""
        return not (self.minute.starred or self.hour.starred)

    def times(self) -> list[time]:
        every = product(sorted(self.hour.values), sorted(self.minute.values), self.seconds)
        return [time(hour, minute, *divmod(second, 10**6)) for hour, minute, second in every]

    @property
    def times_a_day(self) -> int:
        return len(self.hour.values) * len(self.minute.values) * len(self.seconds)


def clean_cron(text: str) -> str:
    """The expression with its spacing tidied. Refuses one that is invalid or never fires."""
    check_size(text, "cron")
    text = " ".join(text.split())
    if text.startswith("@"):
        text = text.lower()
    if text != AT_BOOT:
        _check_fires(parse_cron(text).dates)
    return text


def check_size(text: str, field: str) -> None:
    if len(text) > MAX_LENGTH:
        raise BadInput(f"is too long. Use {MAX_LENGTH} characters or fewer.", field=field)


@lru_cache(maxsize=2048)
def parse_crons(texts: tuple[str, ...]) -> tuple[Cron, ...]:
    """A schedule's expressions, but for `@reboot`, which names no time."""
    return tuple(parse_cron(text) for text in texts if text != AT_BOOT)


@lru_cache(maxsize=2048)
def parse_cron(text: str) -> Cron:
    try:
        return _parse(text)
    except BadInput as error:
        if hint := repair_hint(text, _is_valid):
            raise BadInput(f"{error.message} {hint}", field="cron") from None
        raise


@lru_cache(maxsize=1024)
def days_in_month(dates: Dates, year: int, month: int, holidays: str | None) -> tuple[date, ...]:
    """The dates that match. Holidays matter here only to `LW`."""
    if month not in dates.month.values or (dates.years and year not in dates.years):
        return ()
    last = last_day_of(year, month)
    numbers = {day if day > 0 else last.day + 1 + day for day in dates.day.values}
    if dates.day.last_day:
        numbers.add(last.day)
    if dates.day.last_business_day:
        business = last
        while not is_business_day(business, holidays):
            business -= ONE_DAY
        numbers.add(business.day)
    combine = any if dates.either_day else all
    days = (date(year, month, number) for number in range(1, last.day + 1))
    return tuple(
        day for day in days if combine((day.day in numbers, _on_weekday(dates.weekday, day, last)))
    )


def _on_weekday(field: Field, day: date, last: date) -> bool:
    weekday = day.isoweekday() % 7
    return (
        weekday in field.values
        or (weekday, (day.day + 6) // 7) in field.placed
        or ((weekday, -1) in field.placed and day.day + 7 > last.day)
    )


def _parse(text: str) -> Cron:
    if text.startswith("@") and text not in MACROS:
        macros = listed([*MACROS, AT_BOOT], "or")
        raise BadInput(f"{quoted(text)} is not a known macro. Use {macros}.", field="cron")
    fields = MACROS.get(text, text).split()
    if len(fields) != 5:
        extra = " Leave out seconds, the year and the command." if len(fields) > 5 else ""
        raise BadInput(
            f"needs 5 fields (minute, hour, day of month, month, weekday), "
            f"and {quoted(text)} has {len(fields)}.{extra}",
            field="cron",
        )
    minute, hour = parse_field(MINUTE, fields[0]), parse_field(HOUR, fields[1])
    return Cron(text, minute, hour, _dates(*fields[2:]))


@lru_cache(maxsize=1024)
def _dates(day: str, month: str, weekday: str) -> Dates:
    return Dates(parse_field(DAY, day), parse_field(MONTH, month), parse_field(WEEKDAY, weekday))


def _is_valid(text: str) -> bool:
    try:
        _check_fires(_parse(text).dates)
    except BadInput:
        return False
    return True


@lru_cache(maxsize=1024)
def _check_fires(dates: Dates) -> None:
    months = sorted(dates.month.values)
    # These 28 years hold every layout that a month can have.
    if any(days_in_month(dates, year, m, None) for year in range(2000, 2028) for m in months):
        return
    if dates.weekday.text == "*":
        names = listed((MONTHS[month - 1] for month in months), "or")
        cause = f"there is no day {min(dates.day.values)} in {names}. Use L for the last day"
    else:
        cause = "no date matches its day of month, month and weekday at once. Set one of them to *"
    raise BadInput(f"never fires: {cause}.", field="cron")
