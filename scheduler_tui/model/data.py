"""A run's data: always one JSON object, within limits."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits

Data = dict[str, Any]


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


def is_variable_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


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
