"""The kinds of value that a schedule's field can hold: how each is typed, checked and stored."""

import json
import os
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any, Literal, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import check_data, is_variable_name, parse_data
from scheduler_tui.model.fields import amounts, values, via
from scheduler_tui.model.fields.values import read_label, read_text
from scheduler_tui.model.fields.when_input import read_duration, read_time
from scheduler_tui.timing.durations import format_duration, parse_duration
from scheduler_tui.timing.text.instants import format_instant

_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
_WORD = {"type": ["string", "integer"]}


class Context(NamedTuple):
    """What relative paths and times count from."""

    cwd: str
    zone: str
    now: datetime


# From a typed value and the field's name to the value as JSON holds it.
Reader = Callable[[Any, str, Context], Any]


class Kind(NamedTuple):
    read: Reader
    schema: Mapping[str, Any] = _STRING
    # From the value in JSON and the field's name to the value in a spec, where they differ.
    load: Callable[[Any, str], Any] | None = None
    flag: Literal["one", "many", "pair"] = "one"
    # In free text, names and folders, the word "none" could be meant as it stands.
    cleared_by_none: bool = False
    choices: tuple[str, ...] = ()


def read_name(value: object, field: str = "name") -> str:
    name = read_label(value, field)
    if name.isdigit():
        raise BadInput("cannot be all digits, which would read as an id; add a letter", field=field)
    return name


def read_variables(value: object, field: str = "var") -> dict[str, str]:
    variables = {}
    for name, text in values.read_pairs(value, field).items():
        if not is_variable_name(name):
            raise BadInput(f"{name[:60]!r} is no name; use letters, digits and _", field=field)
        variables[name] = json.dumps(text) if isinstance(text, bool) else read_text(text, field)
    check_data(variables, field)
    return variables


def _read_variable_names(value: object, field: str) -> list[str]:
    names = [name for word in values.read_words(value, field) for name in word.split()]
    if not all(map(is_variable_name, names)):
        # Not quoted, as it may be the secret itself.
        raise BadInput("takes only variables' names, such as DB_URL; not values", field=field)
    return sorted(set(names))


def read_tags(value: object, field: str = "tag") -> list[str]:
    """A list, or text with commas or spaces. Letter case and order mean nothing."""
    tags = {tag for word in values.read_words(value, field) for tag in word.lower().split()}
    for tag in tags:
        if tag == "none" or not re.fullmatch(r"\w[\w.:/=-]{0,63}", tag):
            raise BadInput(
                f"{tag[:60]!r} cannot be a tag; use a word of up to 64 letters, digits and ._-:/=",
                field=field,
            )
    if len(tags) > limits.TAGS:
        raise BadInput(f"a schedule takes up to {limits.TAGS} tags", field=field)
    return sorted(tags)


def read_wanted_tags(value: object) -> tuple[str, ...]:
    """As `read_tags`, for a filter, where one may end in `*`."""
    return tuple(
        tag + "*" * word.strip().endswith("*")
        for word in values.read_words(value, "tag")
        for tag in read_tags(word.strip().removesuffix("*") or word)
    )


def _read_path(value: object, field: str, context: Context) -> str:
    return os.path.normpath(os.path.join(context.cwd, os.path.expanduser(read_text(value, field))))


def _read_paths(value: object, field: str, context: Context) -> list[str]:
    """A `-` before one says that it may be missing."""
    words = (word.strip() for word in values.read_words(value, field))
    return [
        "-" * word.startswith("-") + _read_path(word.removeprefix("-"), field, context)
        for word in words
    ]


def _read_program(value: object, field: str, context: Context) -> str:
    """A bare name is left for the job's PATH to find."""
    is_path = "/" in read_text(value, field)
    return _read_path(value, field, context) if is_path else read_label(value, field)


def _read_via_options(value: object, field: str, context: Context) -> dict[str, str]:
    return {
        name: _read_path(text, field, context) if text and name in via.FILE_OPTIONS else text
        for name, text in via.read_options(value, field).items()
    }


def _plain(read: Callable[[Any, str], Any]) -> Reader:
    return lambda value, field, _: read(value, field)


def number(least: int, most: int | None = None) -> Kind:
    bounds = {"minimum": least} if most is None else {"minimum": least, "maximum": most}
    read = partial(values.read_number, least=least, most=10**9 if most is None else most)
    return Kind(_plain(read), {"type": "integer", **bounds}, cleared_by_none=True)


def choice(*choices: str) -> Kind:
    read = partial(values.read_choice, choices=choices)
    return Kind(_plain(read), {"enum": list(choices)}, choices=choices)


TEXT = Kind(_plain(read_text))
TEXTS = Kind(TEXT.read, {"anyOf": [_STRING, _STRINGS]}, lambda texts, _: tuple(texts), "many")
DAYS = TEXTS._replace(schema={"anyOf": [_WORD, {"type": "array", "items": _WORD}]})
TAGS = TEXTS._replace(read=_plain(read_tags), cleared_by_none=True)
VARIABLE_NAMES = TAGS._replace(read=_plain(_read_variable_names))
EXIT_CODES = DAYS._replace(read=_plain(amounts.read_exit_codes), cleared_by_none=True)
SIZE = Kind(_plain(amounts.read_size), _WORD, cleared_by_none=True)
SHARE = Kind(_plain(amounts.read_share), {"type": ["string", "number"]}, cleared_by_none=True)
LONG_TEXT = Kind(_plain(partial(read_text, most_bytes=limits.DATA_BYTES)))
SCRIPT = Kind(lambda value, field, _: read_text(value, field).replace("\r\n", "\n"))
SCRIPT_OR_NONE = SCRIPT._replace(cleared_by_none=True)
NAME = Kind(_plain(read_name), {**_STRING, "minLength": 1, "maxLength": limits.NAME_LENGTH})
LABEL = Kind(_plain(read_label))
LABEL_OR_NONE = LABEL._replace(cleared_by_none=True)
STEP = LABEL._replace(schema=_WORD)
CHANNEL = Kind(_plain(values.read_channel), cleared_by_none=True)
VERSION = Kind(_plain(values.read_version), _WORD, cleared_by_none=True)
SWITCH = Kind(_plain(values.read_switch), {"type": "boolean"}, flag="pair")
FOLDER = Kind(_read_path)
FILE = Kind(_read_path, cleared_by_none=True)
FILES = TAGS._replace(read=_read_paths)
PROGRAM = Kind(_read_program)
DURATION = Kind(
    lambda value, field, _: format_duration(read_duration(value, field)),
    load=parse_duration,
    cleared_by_none=True,
)
TIME = Kind(
    lambda value, field, at: format_instant(read_time(value, field, at.zone, at.now)),
    load=lambda text, _: datetime.fromisoformat(text),
    cleared_by_none=True,
)
DATA = Kind(
    lambda value, *_: parse_data(value) if isinstance(value, str) else check_data(value),
    {"type": ["object", "string"]},
    cleared_by_none=True,
)
PAIRS = Kind(
    _plain(values.read_pairs), {"anyOf": [{"type": "object"}, _STRING, _STRINGS]}, flag="many"
)
_SCALARS = {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}}
# Their values are masked wherever they are shown.
VARIABLES = Kind(
    _plain(read_variables),
    {"anyOf": [_SCALARS, _STRING, _STRINGS]},
    flag="many",
    cleared_by_none=True,
)
VIA = Kind(_plain(via.read_via), cleared_by_none=True)
VIA_OPTIONS = VARIABLES._replace(read=_read_via_options)
