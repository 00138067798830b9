"""Reads a schedule's fields as people type them. Flags, the form and files all come here."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.fields.kinds import Context, read_tags
from scheduler_tui.model.fields.spec_fields import (
    FIELD_NAMES,
    PAIR_FIELDS,
    Fields,
    from_fields,
    to_fields,
)
from scheduler_tui.model.fields.table import EDIT_ONLY, FIELDS
from scheduler_tui.model.fields.values import read_list, read_pairs, read_text, suggestion
from scheduler_tui.model.fields.via import LOCAL, check_via, kind_of, shares_files
from scheduler_tui.model.fields.when_input import WHEN_FIELDS, build_when, is_blank, is_none
from scheduler_tui.model.spec import Spec

TYPED_FIELDS = tuple(
    name for name in dict.fromkeys((*FIELD_NAMES, *FIELDS)) if FIELDS[name] not in EDIT_ONLY
)
_READ_APART = frozenset((*WHEN_FIELDS, "set", "unset_var", "tag", "untag", "via"))
_FLOW_ONLY = ("pin", "start_step")


@frozen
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

    `set` adds to the data, and `tag` to the tags. `var` adds to the variables as `KEY=VALUE`
    texts, and replaces them as a table. What depends on the store or on the time of saving is
    checked by the workspace.
    """
    for name in typed:
        if name not in FIELDS:
            raise BadInput(f"is not a setting{suggestion(name, TYPED_FIELDS)}", field=name)
    base = None if base and base.is_blank else base
    when = build_when(typed, now, base.when if base else None, origin.cwd)
    fields = to_fields(base) if base else {}
    if base is None:
        fields = {name: value for name, value in vars(origin).items() if value}
    _drop_other_work(fields, typed)
    context = Context(origin.cwd, when.zone, now)
    if "via" in typed:
        _change_place(fields, typed["via"], context)
    for name, value in typed.items():
        if name in _READ_APART:
            continue
        kind = FIELDS[name].kind
        if is_none(value) if kind.cleared_by_none else is_blank(value):
            fields.pop(name, None)
        elif name in PAIR_FIELDS and not isinstance(value, dict):
            fields[name] = fields.get(name, {}) | kind.read(value, name, context)
        else:
            fields[name] = kind.read(value, name, context)
    if not shares_files(fields.get("via")) and "cwd" in fields and "cwd" in typed:
        _check_far_folder(typed["cwd"])
    if base is None and shares_files(fields.get("via")):
        fields.setdefault("cwd", origin.cwd)
    if "via_option" in fields:
        fields["via_option"] = {name: v for name, v in fields["via_option"].items() if v}
    if not is_blank(typed.get("set")):
        fields["data"] = with_values(fields.get("data", {}), typed["set"])
    if not is_blank(typed.get("unset_var")):
        unwanted = read_list(typed["unset_var"])
        fields["var"] = {k: v for k, v in fields.get("var", {}).items() if k not in unwanted}
    if "tag" in typed or "untag" in typed:
        added, dropped = (read_tags(typed.get(name) or (), name) for name in ("tag", "untag"))
        fields["tags"] = read_tags([*{*fields.get("tags", ()), *added}.difference(dropped)])
    _check_work(fields)
    if when.on_file and fields.get("overlap") == "replace":
        raise BadInput("replace would let one file stop another's run; use queue", field="overlap")
    spec = from_fields(fields, when)
    check_via(spec.job)
    return spec


def as_whole(typed: Mapping[str, Any]) -> Fields:
    """Adds a blank for each field that is left out, so that none is kept from a base spec."""
    return dict.fromkeys(FIELD_NAMES) | dict(typed)


def with_values(data: Data, pairs: object) -> Data:
    """Adds `KEY=VALUE` texts, which stay text, or a table of any values."""
    return check_data(data | read_pairs(pairs, "set"), "set")


def _drop_other_work(fields: Fields, typed: Mapping[str, Any]) -> None:
    """An edit that names a command stops running a flow, and the other way round."""
    if not is_blank(typed.get("command")):
        for name in ("flow", *_FLOW_ONLY):
            fields.pop(name, None)
    elif not is_blank(typed.get("flow")):
        fields.pop("command", None)


def _change_place(fields: Fields, typed: object, context: Context) -> None:
    """The folder and the options of one kind of place mean nothing in another."""
    before = fields.pop("via", LOCAL)
    via = LOCAL if is_none(typed) else FIELDS["via"].kind.read(typed, "via", context)
    if via != LOCAL:
        fields["via"] = via
    if kind_of(via) == kind_of(before):
        return
    fields.pop("via_option", None)
    if not shares_files(via):
        fields.pop("cwd", None)
    elif not shares_files(before):
        fields["cwd"] = context.cwd


def _check_far_folder(typed: object) -> None:
    """`~` or a relative path would be read as a folder of this machine."""
    if not read_text(typed, "cwd").startswith("/"):
        why = "must be a whole path on the far side, from /; without one, ssh starts in the home"
        raise BadInput(why, field="cwd")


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
