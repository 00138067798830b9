"""A run's data: always one JSON object, within limits."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits

Data = dict[str, Any]

# Linux starts no program with a variable of 128 KiB, and macOS none with 1 MiB in all.
_VARIABLE_BYTES = 120 * limits.KIB
_ALL_VARIABLES_BYTES = 512 * limits.KIB
_MENTION = re.compile(r"\b(DATA_\w+)(:?-)?", re.ASCII)


def parse_data(text: str, field: str = "data") -> Data:
    if len(text) > 8 * limits.DATA_BYTES:
        raise _too_large(field)
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise _too_deep(field) from None
    except ValueError as error:
        raise BadInput(
            f'is not JSON ({error}); write an object, such as {{"region": "eu"}}', field=field
        ) from None
    return check_data(value, field)


def repeated_keys(text: str) -> list[str]:
    """Those that one object of this JSON has twice. `parse_data` tells of any other mistake."""
    repeated: list[str] = []

    def note(pairs: list[tuple[str, Any]]) -> None:
        repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)

    with suppress(ValueError, RecursionError):
        json.loads(text.removeprefix("\ufeff"), object_pairs_hook=note)
    return list(dict.fromkeys(repeated))


def check_data(value: object, field: str = "data") -> Data:
    if not isinstance(value, dict):
        raise BadInput('must be a JSON object, such as {"region": "eu"}', field=field)
    _check_depth(value, field)
    try:
        size = len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError) as error:
        raise BadInput(f"holds a value that JSON cannot ({error})", field=field) from None
    if size > limits.DATA_BYTES:
        raise _too_large(field)
    return value


def data_variables(data: Data, command: str = "") -> dict[str, str]:
    """The `DATA_*` variables. What makes none is left to the data file.

    One that `command` names is whole or an error, because a shell would read it as empty.
    """
    named, needed = _mentions(command)
    by_name: dict[str, str | None] = {}
    _gather(data, "DATA", named, by_name)
    variables: dict[str, str] = {}
    room = _ALL_VARIABLES_BYTES
    for name in sorted(by_name, key=lambda name: (name not in named, len(by_name[name] or ""))):
        value = by_name[name]
        size = len(name) + len((value or "").encode())
        if value is None:
            fault = "stands for two keys of the data"
        elif "\0" in value:
            fault = "holds a NUL character, which no variable can"
        elif size > _VARIABLE_BYTES:
            fault = f"is over a variable's limit of {_VARIABLE_BYTES // limits.KIB} KiB"
        elif size > room:
            fault = f"is past the limit of {_ALL_VARIABLES_BYTES // limits.KIB} KiB for all"
        else:
            if is_variable_name(name):
                variables[name] = value
                room -= size
            continue
        if name in needed:
            raise BadInput(f"${name} {fault}; read it from the file $SCHEDULER_DATA")
    return variables


def _mentions(command: str) -> tuple[set[str], set[str]]:
    """The variables that it names, and those of them that it cannot do without."""
    if "DATA_" not in command:
        return set(), set()
    found = _MENTION.findall(command)
    # As in ${DATA_x:-$(jq -r .x "$SCHEDULER_DATA")}.
    needed = {name for name, default in found if not (default and "SCHEDULER_DATA" in command)}
    return {name for name, _ in found}, needed


def is_variable_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _gather(data: Data, prefix: str, named: set[str], by_name: dict[str, str | None]) -> None:
    """A name that comes twice gets None. A list or an object is JSON, but only if it is named."""
    for key, value in data.items():
        name = f"{prefix}_{key}"
        if isinstance(value, dict):
            _gather(value, name, named, by_name)
        elif not isinstance(value, list):
            text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
            by_name[name] = None if name in by_name else text
    for key, value in data.items() if named else ():
        if isinstance(value, dict | list) and (name := f"{prefix}_{key}") in named:
            by_name.setdefault(name, json.dumps(value, ensure_ascii=False))


def _check_depth(data: Data, field: str) -> None:
    level: list[Any] = [data]
    for _ in range(limits.DATA_DEPTH):
        level = [
            item
            for container in level
            for item in (container.values() if isinstance(container, dict) else container)
            if isinstance(item, dict | list)
        ]
        if not level:
            return
    raise _too_deep(field)


def _too_large(field: str) -> BadInput:
    return BadInput("is over 1 MiB; put it in a file and pass the file's path", field=field)


def _too_deep(field: str) -> BadInput:
    return BadInput(f"is nested more than {limits.DATA_DEPTH} deep; flatten it", field=field)
