"""Small pieces of English that descriptions and messages share."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, time

# In the order of `date.weekday()`. Not from `calendar`, whose names follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
POSITIONS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}


def find_name(text: str, names: Sequence[str]) -> int | None:
    """The index of the name of which `text` is the first three letters or more."""
    start = text.capitalize()
    found = (index for index, name in enumerate(names) if name.startswith(start))
    return next(found, None) if len(text) >= 3 else None


def quoted(text: str) -> str:
    """What a person typed, short and free of control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = items
    return f"{', '.join(most)} {last} {final}" if most else final


def some_of(items: Sequence[str], most: int) -> str:
    """As `listed`, or else the first few and how many more there are."""
    few = len(items) <= most + 1
    return listed(items if few else [*items[:most], f"{len(items) - most:,} more"])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def ordinal(number: int) -> str:
    suffix = "th" if 10 < number < 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def spans(values: Iterable[int], name: Callable[[int], str] = str, dash: str = "–") -> list[str]:
    """Names the values in order, with three or more in a row as one range."""
    runs: list[list[int]] = []
    for value in sorted(set(values)):
        if runs and value == runs[-1][-1] + 1:
            runs[-1].append(value)
        else:
            runs.append([value])
    names: list[str] = []
    for run in runs:
        names += [f"{name(run[0])}{dash}{name(run[-1])}"] if len(run) > 2 else map(name, run)
    return names


def date_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1][:3]} {day.year}"


def time_words(clock: time) -> str:
    return clock.isoformat("seconds" if clock.second else "minutes")
