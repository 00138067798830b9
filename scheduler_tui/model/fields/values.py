"""Readers for single values as people type them, or as a TOML or JSON file holds them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from typing import Any, TypeVar

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.run import FAILURES

Choice = TypeVar("Choice", bound=str)
ALL_FAILURES = "failures"


def read_text(value: object, field: str, most_bytes: int = limits.TEXT_BYTES) -> str:
    if isinstance(value, datetime | date | time):
        value = value.isoformat()
    elif isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        raise BadInput(f"must be text, not {_shown(value)}", field=field)
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise BadInput("is not valid UTF-8; retype it", field=field) from None
    if size > most_bytes:
        raise BadInput(f"is over {most_bytes // limits.KIB} KiB; shorten it", field=field)
    if "\0" in value:
        raise BadInput("holds a NUL character; remove it", field=field)
    return value


def read_label(value: object, field: str) -> str:
    """A name on one line, without the space around it."""
    label = read_text(value, field).strip()
    if not label:
        raise BadInput("is empty; give a name", field=field)
    if len(label) > limits.NAME_LENGTH:
        raise BadInput(f"is over {limits.NAME_LENGTH} characters; shorten it", field=field)
    if "\n" in label or "\r" in label:
        raise BadInput("holds a line break; keep it to one line", field=field)
    return label


def read_plain_name(value: object, field: str) -> str:
    """A flow's or an environment's name, which becomes part of schedules' names."""
    name = read_label(value, field)
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInput("use up to 64 letters, digits, dots, dashes and _", field=field)
    return name


def read_channel(value: object, field: str) -> str:
    channel = read_label(value, field)
    if not re.fullmatch(r"\w+", channel, re.ASCII):
        raise BadInput("use only letters, digits and _", field=field)
    return channel


def read_number(value: object, field: str, least: int = 0, most: int = 10**9) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    try:
        number = int(read_text(value, field))
    except ValueError:
        raise BadInput(f"must be a whole number, not {_shown(value)}", field=field) from None
    if not least <= number <= most:
        raise BadInput(f"must be from {least} to {most:,}", field=field)
    return number


def read_version(value: object, field: str) -> int:
    return read_number(read_text(value, field).lstrip("vV"), field, least=1)


def read_switch(value: object, field: str) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "1"):
        return True
    if word in ("false", "no", "off", "0"):
        return False
    raise BadInput(f"must be true or false, not {_shown(value)}", field=field)


def read_choice(value: object, field: str, choices: Sequence[Choice]) -> Choice:
    word = read_text(value, field).strip().lower().replace("-", "_")
    for choice in choices:
        if choice == word:
            return choice
    raise BadInput(f"{_shown(value)} is not one of {', '.join(choices)}", field=field)


def read_choices(value: object, field: str, choices: Sequence[Choice]) -> tuple[Choice, ...]:
    words = read_words(value, field)
    return tuple(dict.fromkeys(read_choice(word, field, choices) for word in words))


def read_outcomes(
    words: Iterable[str], field: str, choices: Sequence[Choice]
) -> tuple[Choice, ...]:
    """Runs' states or events' kinds, where one word stands for every sort of failure."""
    known: list[str] = [ALL_FAILURES, *choices]
    chosen = (read_choice(word, field, known) for word in words)
    named = (each for word in chosen for each in (FAILURES if word == ALL_FAILURES else [word]))
    return tuple(choices[choices.index(each)] for each in dict.fromkeys(named))


def read_words(value: object, field: str) -> list[str]:
    """A list, or text with commas."""
    words = [word for item in read_list(value) for word in read_text(item, field).split(",")]
    return list(filter(str.strip, words))


def read_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def read_pairs(value: object, field: str) -> dict[str, Any]:
    """A table as it is, or `KEY=VALUE` texts."""
    if isinstance(value, dict):
        return value
    pairs = {}
    for item in read_list(value):
        key, equals, text = read_text(item, field, limits.DATA_BYTES).partition("=")
        if not equals or not key.strip():
            raise BadInput("write each as KEY=VALUE", field=field)
        pairs[key.strip()] = text
    return pairs


def suggestion(word: str, known: Iterable[str], prefix: str = "") -> str:
    """`; did you mean …?`, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word[: limits.NAME_LENGTH], list(known), n=1)
    return f"; did you mean {prefix}{close[0]}?" if close else ""


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"
