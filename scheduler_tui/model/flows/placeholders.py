"""`{name.path}` in text. Only the flow's own text is searched, so no value is expanded again.

Not `str.format`, which would let a flow reach into Python's objects.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.timing.text.phrases import quoted

Variables = Mapping[str, Any]

NAME = r"[^\W\d][\w-]*"
PATH = rf"{NAME}(?:\.[\w-]+)*"
_TOKEN = re.compile(rf"\{{\{{|\}}\}}|\{{ ?({PATH}) ?\}}|[{{}}]")
ABSENT = object()


class Placeholder(NamedTuple):
    path: str

    @property
    def root(self) -> str:
        return self.path.partition(".")[0]


def split(template: str, field: str) -> list[str | Placeholder]:
    """Literal text and placeholders, in order. `{{` and `}}` are the braces themselves."""
    parts: list[str | Placeholder] = []
    position = 0
    for match in _TOKEN.finditer(template):
        if len(match[0]) == 1:
            near = quoted(template[max(0, match.start() - 10) : match.start() + 20])
            raise BadInput(
                f"the {match[0]} in {near} is not part of a placeholder such as {{name.key}};"
                f" write {match[0] * 2} for the brace itself",
                field=field,
            )
        parts.append(template[position : match.start()])
        parts.append(Placeholder(match[1]) if match[1] else match[0][0])
        position = match.end()
    return [part for part in (*parts, template[position:]) if part]


def placeholders_in(value: object, field: str) -> Iterator[Placeholder]:
    """In text, or in the texts within a table or list. Keys are never filled."""
    if isinstance(value, str):
        yield from (part for part in split(value, field) if isinstance(part, Placeholder))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from placeholders_in(item, field)


def fill(
    template: str, variables: Variables, field: str, encode: Callable[[str], str] = str
) -> str:
    pieces, length = [], 0
    for part in split(template, field):
        pieces.append(part if isinstance(part, str) else encode(text_of(part, variables, field)))
        length += len(pieces[-1])
        if length > limits.FILE_BYTES:
            raise BadInput("is over 10 MiB once it is filled; send less", field=field)
    return "".join(pieces)


def fill_within(value: Any, variables: Variables, field: str) -> Any:
    """Fills a JSON value. A text that is just one placeholder keeps that variable's type."""
    if isinstance(value, dict):
        return {key: fill_within(item, variables, field) for key, item in value.items()}
    if isinstance(value, list):
        return [fill_within(item, variables, field) for item in value]
    if not isinstance(value, str):
        return value
    match split(value, field):
        case [Placeholder() as only]:
            return value_of(only, variables, field)
        case _:
            return fill(value, variables, field)


def value_of(placeholder: Placeholder, variables: Variables, field: str) -> Any:
    value = find(placeholder.path, variables)
    if value is not ABSENT:
        return value
    if placeholder.root == "env":
        hint = "; set it with --var, or in the schedule's env file"
    else:
        parent, _, name = placeholder.path.rpartition(".")
        siblings = find(parent, variables) if parent else variables
        hint = suggestion(name, siblings) if isinstance(siblings, Mapping) else ""
    raise BadInput(f"{{{placeholder.path}}} has no value{hint}", field=field)


def text_of(placeholder: Placeholder, variables: Variables, field: str) -> str:
    value = value_of(placeholder, variables, field)
    if value is None:
        raise BadInput(f"{{{placeholder.path}}} has no value: it is null", field=field)
    return as_text(value)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def find(path: str, variables: Variables) -> Any:
    value: Any = variables
    for key in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(key, ABSENT)
        elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", key) and int(key) < len(value):
            value = value[int(key)]
        else:
            return ABSENT
    return value


def without(path: str, variables: Variables) -> dict[str, Any]:
    key, _, rest = path.partition(".")
    if not rest:
        return {name: value for name, value in variables.items() if name != key}
    inner = variables.get(key)
    return {**variables, **({key: without(rest, inner)} if isinstance(inner, Mapping) else {})}
