"""One field of a cron expression."""

import re
from dataclasses import dataclass
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.text.phrases import MONTHS, WEEKDAYS, find_name, quoted


@dataclass(frozen=True, eq=False)
class FieldKind:
    name: str
    position: int
    low: int
    high: int
    examples: str
    names: tuple[str, ...] = ()


MINUTE = FieldKind("minute", 0, 0, 59, "*, 30, 10-20 or */5")
HOUR = FieldKind("hour", 1, 0, 23, "*, 9, 9-17 or */2")
DAY = FieldKind("day of month", 2, 1, 31, "*, 15, 1-7, L or LW")
MONTH = FieldKind("month", 3, 1, 12, "*, 6, JAN, 3-10 or */3", MONTHS)
WEEKDAY = FieldKind("weekday", 4, 0, 7, "*, 1, MON-FRI, 1#2 or 5L", WEEKDAYS[-1:] + WEEKDAYS[:-1])
FIELD_KINDS = (MINUTE, HOUR, DAY, MONTH, WEEKDAY)


@dataclass(frozen=True, eq=False)
class Field:
    """Weekdays are numbered as in cron, with Sunday always 0."""

    text: str
    values: frozenset[int]
    # Weekdays by their place in the month: (1, 2) is `1#2`, and (5, -1) is `5L`.
    placed: frozenset[tuple[int, int]]
    last_day: bool
    last_business_day: bool

    @property
    def starred(self) -> bool:
        return self.text.startswith("*")


@lru_cache(maxsize=1024)
def parse_field(kind: FieldKind, text: str) -> Field:
    values: set[int] = set()
    placed: set[tuple[int, int]] = set()
    terms = text.upper().split(",")
    for term in terms:
        if kind is DAY and term in ("L", "LW"):
            continue
        if kind is WEEKDAY and (
            match := re.fullmatch(r"([0-9]+|[A-Z]{3}|[A-Z]+DAY)(?:#([1-5])|L)", term)
        ):
            placed.add((_value(kind, match[1]) % 7, int(match[2] or -1)))
        else:
            values.update(_values(kind, term))
    if kind is WEEKDAY:
        values = {value % 7 for value in values}
    return Field(text, frozenset(values), frozenset(placed), "L" in terms, "LW" in terms)


def _values(kind: FieldKind, term: str) -> list[int]:
    match = re.fullmatch(r"(?:\*|(\w+)(?:-(\w+))?)(?:/([0-9]{1,9}))?", term)
    if not match:
        raise _unreadable(kind, term)
    first, last, step = match[1], match[2], int(match[3] or 1)
    if step == 0:
        raise BadInput(f"the {kind.name} {quoted(term)} steps by 0. Use 1 or more.", field="cron")
    low = _value(kind, first) if first else kind.low
    high = _value(kind, last) if last else kind.high if match[3] or not first else low
    if kind is WEEKDAY and low > high:
        low, high = (0, high) if low == 7 else (low, high or 7)
    if low > high:
        return _wrapped(kind, low, high)[::step]
    return list(range(low, high + 1, step))


def _wrapped(kind: FieldKind, low: int, high: int) -> list[int]:
    """A range such as `22-2`, in order from its start."""
    # Imported here so that the many commands which meet no such range start sooner.
    from croniter import croniter

    fields = [f"{low}-{high}" if other is kind else "*" for other in FIELD_KINDS]
    expanded = croniter.expand(" ".join(fields))[0][kind.position]
    values = [value for value in expanded if isinstance(value, int)]
    # A range that wraps all the way round comes back as `*`.
    values = values or list(range(kind.low, 7 if kind is WEEKDAY else kind.high + 1))
    return sorted(values, key=lambda value: (value < low, value))


def _value(kind: FieldKind, text: str) -> int:
    if re.fullmatch("[0-9]{1,9}", text):
        if not kind.low <= int(text) <= kind.high:
            raise BadInput(
                f"the {kind.name} {quoted(text)} is out of range. Use {kind.low} to {kind.high}.",
                field="cron",
            )
        return int(text)
    index = find_name(text, kind.names)
    if index is None:
        raise _unreadable(kind, text)
    return kind.low + index


def _unreadable(kind: FieldKind, text: str) -> BadInput:
    return BadInput(
        f"cannot read {quoted(text)} in the {kind.name} field. Use a form such as {kind.examples}.",
        field="cron",
    )
