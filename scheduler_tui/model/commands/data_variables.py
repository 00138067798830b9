"""The `DATA_*` variables, in which a command gets its run's data."""

import json
import re

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, is_variable_name

# Linux starts no program with a variable of 128 KiB, and macOS none with 1 MiB in all.
_VARIABLE_BYTES = 120 * limits.KIB
_ALL_VARIABLES_BYTES = 512 * limits.KIB
_MENTION = re.compile(r"\b(DATA_\w+)(:?-)?", re.ASCII)


def data_variables(data: Data, command: str = "") -> dict[str, str]:
    """What makes no variable is left to the data file.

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
