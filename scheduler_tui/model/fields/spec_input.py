"""Reads a schedule's fields as people type them. Flags, the form and files all come here."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, check_data, is_variable_name, parse_data
from scheduler_tui.model.fields.spec_fields import (
    DURATION_FIELDS,
    FIELD_NAMES,
    Fields,
    from_fields,
    plain_value,
    to_fields,
)
from scheduler_tui.model.fields.values import (
    read_channel,
    read_choice,
    read_label,
    read_list,
    read_number,
    read_pairs,
    read_switch,
    read_text,
    read_version,
    suggestion,
)
from scheduler_tui.model.fields.when_input import (
    WHEN_FIELDS,
    build_when,
    is_blank,
    is_none,
    read_duration,
    read_time,
)
from scheduler_tui.model.spec import Missed, Overlap, Spec

TYPED_FIELDS = tuple(dict.fromkeys((*FIELD_NAMES, *WHEN_FIELDS, "set", "unset_var")))
_KNOWN = frozenset(TYPED_FIELDS)
_READ_APART = frozenset((*WHEN_FIELDS, "set", "unset_var"))
_FLOW_ONLY = ("pin", "start_step")
# In free text, names and folders, the word could be meant as it stands.
_CLEARED_BY_NONE = DURATION_FIELDS | {
    *(
        "pin",
        "data",
        "data_expires",
        "channel",
        "pool",
        "retries",
        "var",
        "env_file",
        "user",
        "host",
    )
}


@dataclass(frozen=True)
class Origin:
    """What a new schedule takes from whoever makes it. Relative paths start at `cwd`."""

    cwd: str
    path: str | None = None
    lang: str | None = None

    @classmethod
    def here(cls) -> "Origin":
        try:
            cwd = os.getcwd()
        except FileNotFoundError:
            raise BadInput("the current folder is gone; change to another", field="cwd") from None
        return cls(cwd, os.environ.get("PATH"), os.environ.get("LANG"))


def build_spec(
    typed: Mapping[str, Any], now: datetime, origin: Origin, base: Spec | None = None
) -> Spec:
    """`base` with the typed fields applied; a blank one goes back to its default.

    `set` adds to the data. `var` adds to the variables as `KEY=VALUE` texts, and replaces them
    as a table. What depends on the store or on the time of saving is checked by the workspace.
    """
    for name in typed:
        if name not in _KNOWN:
            raise BadInput(f"is not a setting{suggestion(name, TYPED_FIELDS)}", field=name)
    base = None if base and base.is_blank else base
    when = build_when(typed, now, base.when if base else None)
    fields = to_fields(base) if base else {}
    if base is None:
        fields = {name: value for name, value in vars(origin).items() if value}
    _drop_other_work(fields, typed)
    for name, value in typed.items():
        if name in _READ_APART:
            continue
        if is_blank(value) or (name in _CLEARED_BY_NONE and is_none(value)):
            fields.pop(name, None)
        elif name == "data_expires":
            fields[name] = plain_value(read_time(value, name, when.zone, now))
        elif name == "var":
            kept = {} if isinstance(value, dict) else fields.get("var", {})
            fields[name] = kept | read_variables(value)
        else:
            fields[name] = _read(name, value, origin)
    if base is None:
        fields.setdefault("cwd", origin.cwd)
    if not is_blank(typed.get("set")):
        fields["data"] = with_values(fields.get("data", {}), typed["set"])
    if not is_blank(typed.get("unset_var")):
        unwanted = read_list(typed["unset_var"])
        fields["var"] = {k: v for k, v in fields.get("var", {}).items() if k not in unwanted}
    _check_work(fields)
    return from_fields(fields, when)


def as_whole(typed: Mapping[str, Any]) -> Fields:
    """The fields as a whole schedule: used on a base, what they leave out is cleared."""
    return dict.fromkeys(FIELD_NAMES) | dict(typed)


def with_values(data: Data, pairs: object) -> Data:
    """Adds `KEY=VALUE` texts, which stay text, or a table of any values."""
    return check_data(data | read_pairs(pairs, "set"), "set")


def read_name(value: object) -> str:
    name = read_label(value, "name")
    if name.isdigit():
        raise BadInput(
            "cannot be all digits, which would read as an id; add a letter", field="name"
        )
    return name


def read_variables(value: object) -> dict[str, str]:
    variables = {}
    for name, text in read_pairs(value, "var").items():
        if not is_variable_name(name):
            raise BadInput(f"{name[:60]!r} is no name; use letters, digits and _", field="var")
        variables[name] = json.dumps(text) if isinstance(text, bool) else read_text(text, "var")
    check_data(variables, "var")
    return variables


def _read(name: str, value: Any, origin: Origin) -> Any:
    match name:
        case "name":
            return read_name(value)
        case "command":
            return read_text(value, name).replace("\r\n", "\n")
        case "stdin":
            return read_text(value, name, limits.DATA_BYTES)
        case "description" | "path":
            return read_text(value, name)
        case "data":
            return parse_data(value) if isinstance(value, str) else check_data(value)
        case "channel":
            return read_channel(value, name)
        case "pin":
            return read_version(value, name)
        case "retries":
            return read_number(value, name, most=limits.RETRIES)
        case "missed":
            return read_choice(value, name, get_args(Missed))
        case "overlap":
            return read_choice(value, name, get_args(Overlap))
        case "log" | "destructive":
            return read_switch(value, name)
        case "shell" if "/" not in read_text(value, name):
            return read_label(value, name)
        case "cwd" | "env_file" | "shell":
            path = os.path.expanduser(read_text(value, name))
            return os.path.normpath(os.path.join(origin.cwd, path))
        case _ if name in DURATION_FIELDS:
            return plain_value(read_duration(value, name))
        case _:
            return read_label(value, name)


def _drop_other_work(fields: Fields, typed: Mapping[str, Any]) -> None:
    """An edit that names a command stops running a flow, and the other way round."""
    if not is_blank(typed.get("command")):
        for name in ("flow", *_FLOW_ONLY):
            fields.pop(name, None)
    elif not is_blank(typed.get("flow")):
        fields.pop("command", None)


def _check_work(fields: Fields) -> None:
    if "name" not in fields:
        raise BadInput("is empty; give the schedule a name", field="name")
    if "command" in fields and "flow" in fields:
        raise BadInput("cannot go with a command; give only one of them", field="flow")
    if "command" not in fields and "flow" not in fields:
        raise BadInput("is missing; give a command to run, or a flow", field="command")
    for name in _FLOW_ONLY:
        if name in fields and "flow" not in fields:
            raise BadInput("is for flows; a command has none", field=name)
