"""What may have been meant by text that is no cron expression: a slip, or another dialect."""

import re
from collections.abc import Callable, Iterator

_YEARS = r"\d{4}[\d,/-]*"


def repair_hint(text: str, is_valid: Callable[[str], bool]) -> str | None:
    text = text.strip("'\"")
    if rate := re.fullmatch(r"(?i)rate\((\d+ (?:minute|hour|day)s?)\)", text):
        return f"For an interval, use --every '{rate[1]}'."
    text = re.sub(r"(?i)^cron\((.*)\)$", r"\1", text)
    text = re.sub(r"\*(?=\*)", "* ", re.sub(r" ?, ?", ",", text.replace("–", "-")))
    fields = [re.sub(r"^/", "*/", field) for field in text.split()]
    if len(fields) < 2 and "/" not in text:
        return None
    if step := _step_of_seconds(fields):
        return f"If its first field is seconds, use --every {step}s."
    readings: dict[str, str] = {}
    for five, condition in _readings(fields):
        if is_valid(expression := " ".join(five).replace("?", "*")):
            readings.setdefault(expression, condition)
    if len(readings) > 1:
        choices = (f"'{expression}' ({condition})" for expression, condition in readings.items())
        return f"Did you mean {' or '.join(choices)}?"
    return next((f"Did you mean '{expression}'?" for expression in readings), None)


def _readings(fields: list[str]) -> Iterator[tuple[list[str], str]]:
    """AWS ends with a year and Quartz starts with seconds. Both put `?` in one day field."""
    if len(fields) <= 5:
        yield fields + ["*"] * (5 - len(fields)), ""
        return
    ends_with_year = re.fullmatch(rf"\*|{_YEARS}", fields[-1])
    if len(fields) == 6 and "?" in (fields[2], fields[4]):
        if ends_with_year:
            yield [*fields[:4], _from_sunday_1(fields[4])], ""
    elif fields[0].isdigit() and (len(fields) == 6 or (len(fields) == 7 and ends_with_year)):
        if "?" in (fields[3], fields[5]):
            yield [*fields[1:5], _from_sunday_1(fields[5])], "if 1 is Sunday, as in Quartz"
            if len(fields) == 6:
                yield fields[1:6], "if 1 is Monday, as in Spring"
            return
        yield fields[1:6], "if it starts with seconds"
    if len(fields) == 6 and ends_with_year and "?" not in fields:
        yield fields[:5], "if it ends with a year"


def _step_of_seconds(fields: list[str]) -> int | None:
    if len(fields) in (6, 7) and set(fields[1:]) <= {"*", "?"} and "?" not in fields[2:5:2]:
        step = re.fullmatch(r"\*|[*0]/([1-9][0-9]?)", fields[0])
        return int(step[1] or 1) if step else None
    return None


def _from_sunday_1(weekdays: str) -> str:
    """Weekdays that were counted from Sunday as 1, in cron's own numbers."""
    # Without an end, a step would go on to cron's second Sunday, 7.
    closed = re.sub(r"(?<![^,])([0-9])/", r"\1-7/", weekdays)
    return re.sub(r"(?<![#/0-9])[0-9](?![0-9])", lambda day: str(int(day[0]) - 1), closed)
