"""The file that `apply` reads and `export` writes."""

import os
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.formats.input_files import (
    STANDARD_INPUT,
    file_label,
    plain_keys,
    read_table,
    read_tables,
)
from scheduler_tui.model.fields.file_entries import Entry, ScheduleFile, entry_place
from scheduler_tui.model.fields.kinds import read_name
from scheduler_tui.model.fields.locations import at_place, located
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import TYPED_FIELDS
from scheduler_tui.model.fields.values import read_label, read_switch, suggestion
from scheduler_tui.timing.text.phrases import quoted

FILE_KEYS = ("$schema", "source", "schedules", "rules")
SCHEDULE_KEYS = (*TYPED_FIELDS, "off", "no_log")
_KNOWN = frozenset(SCHEDULE_KEYS)
# An export is as long as the store is large, so what begins as one is read on.
_HAS_SCHEDULES = re.compile(rb'(?i)\[\[schedules\]\]|schedules"?\s{0,9}[:=]')


def read_schedule_file(path: str) -> ScheduleFile:
    table, label = read_table(path, _HAS_SCHEDULES), file_label(path)
    folder, name = (None, None) if path == STANDARD_INPUT else os.path.split(os.path.abspath(path))
    with located(label):
        for key in table:
            if key not in FILE_KEYS:
                hint = suggestion(key, FILE_KEYS) or "; put a schedule's keys under [[schedules]]"
                raise BadInput(f"{quoted(key)} is not a key of the file{hint}")
        if "schedules" not in table and "rules" not in table:
            # With --prune, a file that came out empty by accident would delete everything.
            raise BadInput("has no [[schedules]]; if none is meant, write schedules = []")
        source = read_label(table["source"], "source") if "source" in table else name
        entries = _entries(read_tables(table.get("schedules"), "schedules"))
        rules = []
        for number, rule in enumerate(read_tables(table.get("rules"), "rules"), 1):
            with located(f"rule {number}"):
                rules.append(plain_keys(rule))
    return ScheduleFile(label, source, folder, entries, rules)


def _entries(tables: list[Any]) -> list[Entry]:
    entries: dict[str, Entry] = {}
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
            if name in entries:
                raise BadInput(f"is that of schedule {entries[name].number} too", field="name")
            entries[name] = _entry(number, name, typed)
        except SchedulerError as error:
            raise at_place(entry_place(number, name), error) from None
    return list(entries.values())


def _entry(number: int, name: str, typed: Fields) -> Entry:
    off = "off" in typed and read_switch(typed.pop("off"), "off")
    if "no_log" in typed:
        typed["log"] = not read_switch(typed.pop("no_log"), "no_log")
    for key in ("data", "set"):
        if isinstance(typed.get(key), dict):
            typed[key] = {inner: _dates_as_text(value) for inner, value in typed[key].items()}
    return Entry(number, name, typed, off)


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
