"""A run's data: always one JSON object, within limits."""

import json
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits

Data = dict[str, Any]

_VARIABLE_BYTES = 4 * limits.KIB
_ALL_VARIABLES_BYTES = 64 * limits.KIB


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


def data_variables(data: Data) -> dict[str, str]:
    """The `DATA_*` variables. What makes no valid or unique name is left to the data file."""
    by_name: dict[str, str | None] = {}
    _gather_scalars(data, "DATA", by_name)
    variables: dict[str, str] = {}
    room = _ALL_VARIABLES_BYTES
    for name, value in by_name.items():
        if value is None or "\0" in value or not is_variable_name(name):
            continue
        size = len(value.encode())
        if size <= _VARIABLE_BYTES and len(name) + size <= room:
            variables[name] = value
            room -= len(name) + size
    return variables


def is_variable_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _gather_scalars(data: Data, prefix: str, by_name: dict[str, str | None]) -> None:
    """A name that comes twice gets None."""
    for key, value in data.items():
        name = f"{prefix}_{key}"
        if isinstance(value, dict):
            _gather_scalars(value, name, by_name)
        elif name in by_name and not isinstance(value, list):
            by_name[name] = None
        elif isinstance(value, str):
            by_name[name] = value
        elif not isinstance(value, list):
            by_name[name] = "" if value is None else json.dumps(value)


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
