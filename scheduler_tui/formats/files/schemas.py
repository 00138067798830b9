"""The JSON Schemas of schedule files and flow files.

A schedule's keys come from the field table. Each `.base.json` holds the rest of its schema, and
what it says of a key goes over what the table says.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scheduler_tui.formats.files.schedule_file import SCHEDULE_KEYS
from scheduler_tui.model.alerts.rule_input import EVENT_WORDS
from scheduler_tui.model.fields.kinds import SWITCH
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.flows.checks.document import SCHEDULE_READERS

Schema = dict[str, Any]


def schedules_schema() -> Schema:
    schema = _base("schedules")
    _add_fields(schema["$defs"]["schedule"], set(SCHEDULE_KEYS), typed=FIELDS)
    settings = schema["$defs"]["schedule"]["properties"]
    schema["properties"]["defaults"]["properties"] = {
        key: each for key, each in settings.items() if key != "name"
    }
    # What a schedule must say, the defaults may say for it.
    required = schema["$defs"]["schedule"].pop("allOf")
    schema["if"] = {"not": {"required": ["defaults"]}}
    schema["then"] = {"properties": {"schedules": {"items": {"allOf": required}}}}
    schema["$defs"]["rule"]["properties"]["on"]["anyOf"][1]["items"] = {"enum": [*EVENT_WORDS]}
    return schema


def flow_schema() -> Schema:
    """Only switches and choices get a type, as a deploy takes a number or a date for text."""
    schema = _base("flow")
    typed = [n for n, f in FIELDS.items() if f.kind.choices or f.kind.schema == SWITCH.schema]
    _add_fields(schema["definitions"]["schedule"], set(SCHEDULE_READERS), typed)
    return schema


def _base(name: str) -> Schema:
    text = Path(__file__).with_name(f"{name}.base.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def _add_fields(schedule: Schema, keys: set[str], typed: Iterable[str]) -> None:
    made: Schema = {
        name: {"description": re.sub(r"--(?=\w)| Repeatable\.", "", field.help)}
        for name, field in FIELDS.items()
        if name in keys
    }
    for name in keys.intersection(typed):
        made[name] |= FIELDS[name].kind.schema
    for name, own in schedule["properties"].items():
        made[name] = made.get(name, {}) | own
    schedule["properties"] = made
