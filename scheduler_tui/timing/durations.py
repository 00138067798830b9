"""Lengths of time, typed and shown."""

import re
from datetime import timedelta
from itertools import pairwise

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.text.phrases import quoted

LONGEST = timedelta(days=36525)
MAX_TEXT = 200
SECONDS_IN = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1, "ms": 0.001}

_SPELLINGS = {
    "ms": "ms millisecond milliseconds",
    "second": "s sec secs second seconds",
    "minute": "m min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "weekday": "weekday weekdays",
    "week": "w wk wks week weeks",
    "fortnight": "fortnight fortnights",
    "month": "mo month months",
    "year": "y yr yrs year years",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_AMOUNT = r"\+? ?([0-9]+(?:\.[0-9]+)?|(?i:an?|one) ) ?([A-Za-z]+),? ?(?i:and )?"
_SHORT_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def parse_duration(text: str, field: str) -> timedelta:
    """A positive length such as `30s`, `1h30m` or `90 minutes`. A day is 24 hours."""
    amounts = read_amounts(text, field)
    if amounts is None:
        raise BadInput(
            f"{quoted(text)} is not a duration. "
            "Give a positive number and a unit, such as 30s, 5m, 1h30m or 2d.",
            field=field,
        )
    if not amounts.keys() <= SECONDS_IN.keys():
        raise BadInput(f"{quoted(text)} has no fixed length. Use days, such as 30d.", field=field)
    seconds = sum(SECONDS_IN[unit] * amount for unit, amount in amounts.items())
    check_length(seconds, text, field)
    if not (duration := timedelta(seconds=seconds)):
        raise BadInput(f"{quoted(text)} is no time at all. Use 1s or more.", field=field)
    return duration


def read_amounts(text: str, field: str) -> dict[str, float] | None:
    """The amount of each unit in `1h30m` or `+1 week 2 days`; None if it is something else."""
    rest = " ".join(text.split())
    if not rest or len(rest) > MAX_TEXT:
        return None
    amounts: dict[str, float] = {}
    while rest:
        match = re.match(_AMOUNT, rest)
        if not match or match[2].lower() not in _UNITS:
            return None
        number = match[1].strip()
        if match[2] == "M":
            raise BadInput(
                f"{quoted(number + 'M')} is ambiguous: it could mean minutes or months. "
                f"Write {number}m or '{number} month'.",
                field=field,
            )
        unit, amount = _UNITS[match[2].lower()], 1.0 if number.isalpha() else float(number)
        if unit == "fortnight":
            unit, amount = "week", amount * 2
        amounts[unit] = amounts.get(unit, 0) + amount
        rest = rest[match.end() :]
    return amounts


def check_length(seconds: float, text: str, field: str) -> None:
    if seconds > LONGEST.total_seconds():
        raise BadInput(f"{quoted(text)} is too long. Use 100 years or less.", field=field)


def format_duration(duration: timedelta) -> str:
    """Exact, as `1h30m`; `parse_duration` reads it back."""
    rest, text = duration // timedelta(seconds=1), ""
    for unit, size in _SHORT_UNITS[:-1]:
        amount, rest = divmod(rest, size)
        text += f"{amount}{unit}" if amount else ""
    seconds = f"{rest}.{duration.microseconds:06}".rstrip("0").rstrip(".")
    return text if text and seconds == "0" else f"{text}{seconds}s"


def brief_duration(duration: timedelta) -> str:
    """Rounded to what a person takes in: `40ms`, `2.5s`, `4m 12s`, `12h`. The sign is dropped."""
    seconds = abs(duration.total_seconds())
    if 0.0005 < seconds < 0.9995:
        return f"{seconds * 1000:.0f}ms"
    if seconds < 9.95:
        return f"{round(seconds, 1):g}s"
    for (unit, size), (small_unit, small_size) in pairwise(_SHORT_UNITS):
        # A unit takes over as soon as the next one down would round up to it.
        if seconds >= size - small_size / 2:
            amount, rest = divmod(int(seconds / small_size + 0.5), size // small_size)
            if amount >= 10:
                return f"{int(seconds / size + 0.5)}{unit}"
            return f"{amount}{unit} {rest}{small_unit}" if rest else f"{amount}{unit}"
    return f"{seconds:.0f}s"
