"""A cron expression as five choices, one for each field, and back."""

import re
from typing import Literal

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.timing.cron.expressions import MACROS
from scheduler_tui.timing.cron.fields import (
    DAY,
    FIELD_KINDS,
    HOUR,
    MINUTE,
    MONTH,
    WEEKDAY,
    FieldKind,
    parse_field,
)
from scheduler_tui.timing.text.phrases import POSITIONS, find_name, ordinal, quoted

Way = Literal["every", "every N", "values", "range", "nth"]

_EXAMPLES: dict[FieldKind, dict[Way, str]] = {
    MINUTE: {"every": "", "every N": "5", "values": "0", "range": "0-29"},
    HOUR: {"every": "", "every N": "2", "values": "9", "range": "9-17"},
    DAY: {"every": "", "every N": "2", "values": "1", "range": "1-7"},
    MONTH: {"every": "", "every N": "3", "values": "jan", "range": "jan-jun"},
    WEEKDAY: {"every": "", "every N": "2", "values": "mon", "range": "mon-fri", "nth": "first mon"},
}
_PLACES = {word: place for place, word in POSITIONS.items()} | {ordinal(n): n for n in range(1, 6)}


@frozen
class FieldChoice:
    """`text` is the choice's argument: the N, the values, the range, or `first mon`."""

    way: Way
    text: str = ""


def ways_of(kind: FieldKind) -> tuple[Way, ...]:
    return tuple(_EXAMPLES[kind])


def example_of(kind: FieldKind, way: Way) -> str:
    """What stands in while nothing is typed."""
    return _EXAMPLES[kind][way]


def read_choices(expression: str) -> list[FieldChoice]:
    """Takes half-typed expressions too: a field that is missing is `*`."""
    fields = MACROS.get(expression.strip().lower(), expression).split()
    fields += ["*"] * len(FIELD_KINDS)
    return [_read(kind, text) for kind, text in zip(FIELD_KINDS, fields, strict=False)]


def with_choice(expression: str, kind: FieldKind, choice: FieldChoice) -> str:
    """The expression with one field set. The other four stay as they are written."""
    fields = MACROS.get(expression.strip().lower(), expression).split()
    fields = (fields + ["*"] * len(FIELD_KINDS))[: len(FIELD_KINDS)]
    fields[kind.position] = _write(kind, choice)
    return " ".join(fields)


def check_choice(kind: FieldKind, choice: FieldChoice) -> None:
    text = _write(kind, choice)
    if choice.way == "nth" and not re.search("[#L]", text):
        raise BadInput(
            f"{quoted(choice.text)} is not a weekday's place in the month. "
            "Use a form such as first mon or last fri.",
            field="cron",
        )
    parse_field(kind, text)


def _read(kind: FieldKind, text: str) -> FieldChoice:
    if text == "*":
        return FieldChoice("every")
    if match := re.fullmatch(r"\*/([0-9]+)", text):
        return FieldChoice("every N", match[1])
    if re.fullmatch(r"\w+-\w+(/[0-9]+)?", text):
        return FieldChoice("range", text)
    if kind is WEEKDAY and (match := re.fullmatch(r"([0-7])(?:#([1-5])|L)", text)):
        weekday = kind.names[int(match[1]) % 7][:3].lower()
        return FieldChoice("nth", f"{POSITIONS[int(match[2] or -1)]} {weekday}")
    return FieldChoice("values", text)


def _write(kind: FieldKind, choice: FieldChoice) -> str:
    if choice.way == "every":
        return "*"
    text = choice.text.strip(" ,") or example_of(kind, choice.way)
    if kind is WEEKDAY and (placed := _placed(text)):
        return placed
    text = re.sub(r"[ ,]+", ",", re.sub(r" *[-–] *| to ", "-", text))
    if kind is DAY:
        text = re.sub(r"(?i)\blast\b", "L", text)
    return f"*/{text}" if choice.way == "every N" else text


def _placed(text: str) -> str | None:
    word, _, name = text.lower().partition(" ")
    weekday = find_name(name.strip(), WEEKDAY.names)
    if word not in _PLACES or weekday is None:
        return None
    return f"{weekday}L" if _PLACES[word] == -1 else f"{weekday}#{_PLACES[word]}"
