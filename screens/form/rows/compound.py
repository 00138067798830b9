"""The rows that stand for one field together: the rule, the data and the variables.

Errors name the row at fault as their field.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data, parse_data
from scheduler_tui.model.fields.spec_input import with_values
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.timing.calendars import read_calendars
from scheduler_tui.timing.cron import presets
from scheduler_tui.timing.cron.expressions import clean_cron
from screens.form.values import (
    ADVANCED,
    AFTER,
    CALENDAR,
    INTERVAL,
    MANUAL,
    NOW,
    ON_FILE,
    ONCE,
    REPEAT,
    TRIGGER,
    Values,
    items_of,
)

PRESET_ROWS = {
    "Minutes": ("interval",),
    "Hourly": ("minute",),
    "Daily": ("time",),
    "Weekly": ("weekly", "time"),
    "Monthly": ("monthly", "time"),
    CALENDAR: (),
}
TRIGGER_ROWS = {MANUAL: (), AFTER: ("after_success",), ON_FILE: ("on_file", "settle")}
_EXAMPLES = {
    "at": "tomorrow 9am",
    "every": "30s, 5m or 1 week",
    "after_success": "extract, load",
    "on_file": "/srv/in/*.csv",
}


def rule_rows(values: Values) -> Values:
    """The rows that the chosen builder reads."""
    mode = values["mode"]
    if mode == ADVANCED:
        return {"mode": mode, **items_of(values, "cron")}
    if (mode, values["repeat"]) == (REPEAT, CALENDAR):
        return {"mode": mode, **items_of(values, "calendar")}
    step = ("every", "from_end")
    preset = ("repeat", *PRESET_ROWS[values["repeat"]])
    trigger = ("trigger", *TRIGGER_ROWS[values["trigger"]])
    keys = {NOW: (), ONCE: ("at",), INTERVAL: step, REPEAT: preset, TRIGGER: trigger}[mode]
    return {key: values[key] for key in ("mode", *keys)}


def typed_rule(values: Values) -> dict[str, Any]:
    mode = values["mode"]
    if mode == NOW:
        return {"now": True}
    if (mode, values["repeat"]) == (REPEAT, CALENDAR):
        return {"calendar": _calendars(items_of(values, "calendar"))}
    if mode == REPEAT:
        return {"cron": list(preset_expressions(values))}
    if mode == ADVANCED:
        return {"cron": _expressions(items_of(values, "cron"))}
    typed = {key: text for key, text in rule_rows(values).items() if key not in ("mode", "trigger")}
    for key, text in typed.items():
        if key in _EXAMPLES and not text.strip():
            raise BadInput(f"is empty; give a value such as {_EXAMPLES[key]}", field=key)
    return typed or {"manual": True}


def preset_expressions(values: Values) -> tuple[str, ...]:
    match values["repeat"]:
        case "Minutes":
            interval = read_number(values["interval"], "interval", least=1, most=59)
            return presets.preset_crons(presets.Preset("minutes", interval=interval))
        case "Hourly":
            minute = read_number(values["minute"].lstrip(":"), "minute", most=59)
            return presets.preset_crons(presets.Preset("hourly", minute=minute))
        case "Daily":
            with _at_row("time"):
                return presets.daily_crons(values["time"])
        case "Weekly":
            if not values["weekly"]:
                raise BadInput("pick at least one day", field="weekly")
            return presets.weekly_crons(values["weekly"], values["time"])
        case "Monthly":
            return presets.monthly_crons(values["monthly"], values["time"])
        case _:
            return ()


def typed_data(values: Values, readers: Mapping[str, Callable[[str], Any]]) -> Data:
    """`readers` turn the text of each declared input into its type. Other values stay text."""
    data: Data = {}
    for key, text in items_of(values, "input").items():
        name = key.removeprefix("input.")
        with _at_row(key):
            data[name] = readers.get(name, str)(text)
    for key, text in items_of(values, "data").items():
        with _at_row(key):
            data |= parse_data(text) if text.lstrip()[0] in "{[" else with_values({}, text)
    return data


def typed_pairs(values: Values, name: str, read: Callable[[str], Values]) -> dict[str, Values]:
    pairs: Values = {}
    for key, text in items_of(values, name).items():
        with _at_row(key):
            pairs |= read(text)
    return {name: pairs}


def via_options(values: Values) -> Values:
    """Their rows are hidden while the job runs here."""
    return items_of(values, "via_option") if values["via"].strip() else {}


def _expressions(rows: Values) -> list[str]:
    if not rows:
        raise BadInput("is empty; type an expression, or set the fields below", field="cron.0")
    expressions = []
    for key, text in rows.items():
        with _at_row(key):
            expressions.append(clean_cron(text))
    return expressions


def _calendars(rows: Values) -> list[str]:
    if not rows:
        raise BadInput("is empty; give a value such as Mon..Fri 09:00", field="calendar.0")
    for key, text in rows.items():
        with _at_row(key):
            read_calendars([text], "UTC")
    return list(rows.values())


@contextmanager
def _at_row(key: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(error.message, field=key) from None
