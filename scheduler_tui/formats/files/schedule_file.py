"""The file that `apply` reads and `export` writes."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.formats.files.defaults import plain_defaults, with_defaults
from scheduler_tui.formats.files.tables import plain_keys, read_tables
from scheduler_tui.model.fields.file_entries import Entry, ScheduleFile, Source, entry_place
from scheduler_tui.model.fields.kinds import read_name
from scheduler_tui.model.fields.locations import at_place, located
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import TYPED_FIELDS
from scheduler_tui.model.fields.values import read_label, read_switch, read_text, suggestion
from scheduler_tui.model.fields.when_input import is_blank
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.timing.text.phrases import quoted

FILE_KEYS = ("$schema", "source", "defaults", "schedules", "rules")
SCHEDULE_KEYS = (*TYPED_FIELDS, "off", "no_log")
_KNOWN = frozenset(SCHEDULE_KEYS)
_KEPT_APART = {"pools": "pool set", "environments": "env add"}


def schedule_file(
    table: Fields, label: str, folder: str | None, source: Source | None, only_env: str | None
) -> ScheduleFile:
    """`only_env` is the one environment that it may speak of, if there is one."""
    with located(label):
        _check_keys(table)
        if "source" in table:
            source = _named(source, read_label(table["source"], "source"), only_env)
        with located("defaults"):
            defaults = _defaults(table.get("defaults", {}))
            env = _environment(defaults, "env", only_env) or only_env
            cwd = None if is_blank(defaults.get("cwd")) else read_text(defaults.pop("cwd"), "cwd")
        tables = read_tables(table.get("schedules"), "schedules")
        entries = _entries(tables, defaults, env, only_env)
        rules = []
        for number, rule in enumerate(read_tables(table.get("rules"), "rules"), 1):
            with located(f"rule {number}"):
                rules.append(plain_keys(rule))
                for key in ("env", "of_env"):
                    _environment(rules[-1], key, only_env)
    return ScheduleFile(label, source, folder, entries, rules, env, cwd)


def _check_keys(table: Fields) -> None:
    for key in table:
        if key in _KEPT_APART:
            raise BadInput(f"{key} are not kept in files; use `scheduler {_KEPT_APART[key]}`")
        if key not in FILE_KEYS:
            hint = suggestion(key, (*FILE_KEYS, "steps"))
            hint = hint or "; put a schedule's keys under [[schedules]]"
            raise BadInput(f"{quoted(key)} is not a key of the file{hint}")
    if "schedules" not in table and "rules" not in table:
        if "defaults" in table:
            raise BadInput("has no [[schedules]], and [defaults] hold only in their own file")
        # With --prune, a file that came out empty by accident would delete everything.
        raise BadInput("has no [[schedules]]; if none is meant, write schedules = []")


def _named(source: Source | None, key: str, env: str | None) -> Source:
    if source is None:
        return Source(key, env=env)
    return replace(source, alias=key) if source.in_folder else replace(source, path=key, name=None)


def _environment(typed: Fields, key: str, only_env: str | None) -> str | None:
    if is_blank(typed.get(key)):
        return None
    env = read_label(typed[key], key)
    if only_env not in (None, env):
        raise BadInput(
            f"is {env}, but this is applied to {only_env}; take the key out, or keep what is only"
            f" for {env} in a file of its own",
            field=key,
        )
    return env


def _defaults(table: object) -> Fields:
    typed = plain_keys(table)
    _refuse_unknown(typed)
    if "name" in typed:
        raise BadInput("cannot be shared; give each schedule its own", field="name")
    return plain_defaults(_settled(typed))


def _entries(
    tables: list[Any], defaults: Fields, file_env: str | None, only_env: str | None
) -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for number, table in enumerate(tables, 1):
        name = ""
        try:
            plain = isinstance(table, dict) and _KNOWN.issuperset(table)
            typed = table if plain else plain_keys(table)
            if "name" in typed:
                name = read_name(typed["name"])
            if not plain:
                _refuse_unknown(typed)
            if not name:
                raise BadInput("is missing; give the schedule a name", field="name")
            typed = with_defaults(_settled(typed), defaults) if defaults else _settled(typed)
            if named := _environment(typed, "env", only_env) or file_env:
                typed["env"] = named
            env = named or DEFAULT_ENVIRONMENT
            if first := entries.get((env, name)):
                raise BadInput(f"is that of schedule {first.number} too", field="name")
            entries[env, name] = Entry(number, name, env, typed, typed.pop("off", False))
        except SchedulerError as error:
            raise at_place(entry_place(number, name), error) from None
    return list(entries.values())


def _settled(typed: Fields) -> Fields:
    """With what only a file can say turned into what a flag could."""
    if "off" in typed:
        typed["off"] = read_switch(typed["off"], "off")
    if "no_log" in typed:
        typed["log"] = not read_switch(typed.pop("no_log"), "no_log")
    for key in ("data", "set"):
        if isinstance(typed.get(key), dict):
            typed[key] = {inner: _dates_as_text(value) for inner, value in typed[key].items()}
    return typed


def _dates_as_text(value: Any, depth: int = 0) -> Any:
    """TOML has dates, and data is JSON, which has none. Data that is too deep is refused later."""
    if isinstance(value, dict) and depth < 100:
        return {key: _dates_as_text(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < 100:
        return [_dates_as_text(item, depth + 1) for item in value]
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return value.isoformat() if hasattr(value, "isoformat") else value


def _refuse_unknown(typed: Mapping[str, Any]) -> None:
    for key in typed:
        if key not in _KNOWN:
            raise BadInput(f"{quoted(key)} is not a setting{suggestion(key, SCHEDULE_KEYS)}")
