"""A spec as the texts of the form's rows.

Most rows are named as the flags of `add`. A list has a row for each item: `cron.0`, `cron.1`.
"""

from collections.abc import Collection, Iterable
from datetime import datetime

from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.kinds import SWITCH
from scheduler_tui.model.fields.spec_fields import (
    FIELD_NAMES,
    INSTANT_FIELDS,
    PAIR_FIELDS,
    default_field,
    to_fields,
)
from scheduler_tui.model.fields.table import FIELDS
from scheduler_tui.model.fields.when_input import TRIGGER_FIELDS
from scheduler_tui.model.flows.placeholders import as_text
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.cron.presets import LAST_DAY, Preset, recognise
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.instants import format_local
from scheduler_tui.timing.text.phrases import WEEKDAYS, time_words
from scheduler_tui.timing.wall_clock import readings, wall_time
from scheduler_tui.timing.when import When

Values = dict[str, str]

NOW, ONCE, REPEAT, INTERVAL, ADVANCED = "Now", "Once", "Repeat", "Interval", "Advanced"
CALENDAR = "Calendar"
TRIGGER, MANUAL, AFTER, ON_FILE = "Trigger", "Manual", "After others", "On a file"
COMMAND, FLOW, COPY = "Command", "Flow", "Copy another"
DAY_NAMES = tuple(name[:3] for name in WEEKDAYS)

# The others are built from several rows.
_COMPOUND = (
    *("at", "cron", "calendar", "every", "from_end", "anchor"),
    *(*TRIGGER_FIELDS, "settle", "data", *PAIR_FIELDS),
)
SINGLE_FIELDS = tuple(name for name in FIELD_NAMES if name not in _COMPOUND)
TIME_FIELDS = tuple(name for name in SINGLE_FIELDS if name in INSTANT_FIELDS)


def values_of(spec: Spec, inputs: Collection[str] = ()) -> Values:
    """`inputs` are the names of the data that a flow declares, which get rows of their own."""
    fields, zone = to_fields(spec), spec.when.zone
    declared = {
        name: value
        for name, value in spec.data.items()
        if name in inputs and as_text(value).strip()
    }
    return {
        "work": FLOW if spec.flow else COMMAND,
        **{
            name: _text(fields[name]) if name in fields else unset_text(name)
            for name in SINGLE_FIELDS
        },
        **{
            name: written_time(datetime.fromisoformat(fields[name]), zone)
            for name in TIME_FIELDS
            if name in fields
        },
        **_rule_values(spec.when),
        **{f"input.{name}": as_text(value) for name, value in declared.items()},
        **numbered("data", _data_lines({k: v for k, v in spec.data.items() if k not in declared})),
        **numbered("var", map("=".join, spec.job.var.items())),
        **numbered("via_option", map("=".join, spec.job.via_option.items())),
    }


def unset_text(name: str) -> str:
    """A row with options shows its default as the chosen one. The others are blank."""
    kind = FIELDS[name].kind
    return _text(default_field(name)) if kind.choices or kind is SWITCH or name == "env" else ""


def numbered(name: str, texts: Iterable[str]) -> Values:
    return {f"{name}.{index}": text for index, text in enumerate(texts)}


def items_of(values: Values, name: str) -> Values:
    """The rows of one list that are not blank."""
    prefix = f"{name}."
    return {key: text for key, text in values.items() if key.startswith(prefix) and text.strip()}


def written_time(instant: datetime, zone: str) -> str:
    """As a person would type it; with its offset where the clocks show that time twice."""
    instant = instant.replace(microsecond=0)
    wall = wall_time(instant, zone)
    if len(set(readings(wall, zone))) > 1:
        return format_local(instant, zone)
    return f"{wall.date()} {time_words(wall.time())}"


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _rule_values(when: When) -> Values:
    recognised = recognise(when.cron)
    preset = recognised or Preset("daily")
    timed = ONCE if when.at else INTERVAL if when.every else REPEAT if recognised else ADVANCED
    return {
        "mode": TRIGGER if when.kind == "trigger" else REPEAT if when.calendar else timed,
        "trigger": AFTER if when.after_success else ON_FILE if when.on_file else MANUAL,
        "after_success": ", ".join(when.after_success),
        "on_file": when.on_file or "",
        "settle": format_duration(when.settle) if when.settle else "",
        "at": written_time(when.at, when.zone) if when.at else "in 1 hour",
        "every": when.every or "1h",
        "from_end": _text(when.from_end),
        "repeat": CALENDAR if when.calendar else preset.kind.capitalize(),
        "interval": str(preset.interval),
        "minute": str(preset.minute),
        "time": ", ".join(map(time_words, preset.times)),
        "weekly": ",".join(DAY_NAMES[day] for day in preset.weekdays),
        "monthly": ", ".join("last" if day == LAST_DAY else str(day) for day in preset.days),
        **numbered("cron", when.cron),
        **numbered("calendar", when.calendar),
    }


def _data_lines(data: Data) -> list[str]:
    """`KEY=VALUE` for plain texts, and one JSON object for all that this cannot say."""
    plain = {
        key: value
        for key, value in data.items()
        if isinstance(value, str) and key.isidentifier() and value.isprintable()
    }
    rest = {key: value for key, value in data.items() if key not in plain}
    lines = [f"{key}={value}" for key, value in plain.items()]
    return [*lines, as_text(rest)] if rest else lines
