"""Reads the timing fields of `add` and `edit` into a `When`."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.fields.values import (
    read_label,
    read_list,
    read_number,
    read_switch,
    read_text,
    read_words,
)
from scheduler_tui.timing.calendars import read_calendars
from scheduler_tui.timing.cron import presets
from scheduler_tui.timing.cron.expressions import AT_BOOT, clean_cron
from scheduler_tui.timing.days import find_country
from scheduler_tui.timing.durations import parse_duration
from scheduler_tui.timing.intervals import clean_step, parse_step
from scheduler_tui.timing.text.typed_times import parse_end, parse_time
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import find_zone, machine_zone

TRIGGER_FIELDS = ("manual", "after_success", "on_file")
_REPEAT_FIELDS = ("cron", "calendar", "every", "daily", "weekly", "monthly")
RULE_FIELDS = ("now", "at", "in", *_REPEAT_FIELDS, *TRIGGER_FIELDS)
BOUND_FIELDS = ("start", "until", "count", "weekdays", "holidays", "jitter", "after_boot")
WHEN_FIELDS = (*RULE_FIELDS, "time", "settle", "zone", "anchor", "from_end", *BOUND_FIELDS)
REMINDER_RULES = ("in", "at", "before", "after")


def is_blank(value: object) -> bool:
    """Whether a typed value asks for the default."""
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def is_none(value: object) -> bool:
    """As `is_blank`, for a field where the word "none" can mean nothing else."""
    return is_blank(value) or str(value).strip().lower() == "none"


def read_duration(value: object, field: str) -> timedelta:
    return parse_duration(read_text(value, field), field)


def read_time(value: object, field: str, zone: str, now: datetime) -> datetime:
    return parse_time(read_text(value, field), zone, now, field)


def reminder_rule(typed: Mapping[str, Any]) -> str:
    """Which of the ways to time a reminder is used."""
    given = [name for name in REMINDER_RULES if name in typed and not is_blank(typed[name])]
    if len(given) != 1:
        raise BadInput(f"give exactly one of {', '.join(REMINDER_RULES)}", field="when")
    (rule,) = given
    if (rule in ("before", "after")) == is_blank(typed.get("of")):
        raise BadInput("goes with before or after, and they need it", field="of")
    return rule


def build_when(
    typed: Mapping[str, Any], now: datetime, base: When | None = None, cwd: str = ""
) -> When:
    """`base` with the typed fields applied; a blank one goes back to its default.

    A relative glob starts at `cwd`, or else here.
    """
    if not is_blank(typed.get("zone")):
        zone = find_zone(read_text(typed["zone"], "zone"))
    else:
        zone = base.zone if base else machine_zone()
    when = _rule(typed, zone, now, base, cwd)
    settle = None if is_none(typed.get("settle")) else read_duration(typed["settle"], "settle")
    if when.on_file:
        when = replace(when, settle=base.settle if base and "settle" not in typed else settle)
    elif settle:
        raise BadInput("goes with on_file", field="settle")
    when = _with_from_end(when, typed, base)
    bounds = {name: _bound(name, typed[name], zone, now) for name in BOUND_FIELDS if name in typed}
    if when.kind in ("once", "trigger"):
        lacking = "a one-off schedule has none" if when.at else "this schedule has no times"
        for name, value in bounds.items():
            if value:
                raise BadInput(f"is for repeats; {lacking}", field=name)
        return when
    kept = {name: getattr(base, name) for name in BOUND_FIELDS} if base else {}
    if kept or bounds:
        when = replace(when, **(kept | bounds))
    anchor = _anchor(when, typed, now, base)
    return replace(when, anchor=anchor) if anchor else when


def _rule(typed: Mapping[str, Any], zone: str, now: datetime, base: When | None, cwd: str) -> When:
    given = [name for name in RULE_FIELDS if not is_blank(typed.get(name))]
    for switch in ("now", "manual"):
        if switch in given and not read_switch(typed[switch], switch):
            given.remove(switch)
    if len(given) > 1:
        raise BadInput(f"cannot go with {given[0]}; give only one of them", field=given[1])
    times = None if is_blank(typed.get("time")) else _joined(typed["time"], "time")
    if times and given not in (["weekly"], ["monthly"]):
        raise BadInput("goes with weekly or monthly; for every day use daily", field="time")
    if not given:
        if base is None and not is_none(typed.get("after_boot")):
            return When("cron", zone, cron=(AT_BOOT,))
        if base is None:
            raise BadInput(f"say when it runs, with one of {', '.join(RULE_FIELDS)}", field="when")
        if base.kind == "trigger":
            return replace(base, zone=zone)
        return When(
            base.kind, zone, at=base.at, cron=base.cron, calendar=base.calendar, every=base.every
        )

    rule = given[0]
    value = typed[rule]
    match rule:
        case "now":
            return When("once", zone, at=now)
        case "at":
            return When("once", zone, at=read_time(value, rule, zone, now))
        case "in":
            return When("once", zone, at=read_time(f"in {read_text(value, rule)}", rule, zone, now))
        case "every":
            return When("every", zone, every=clean_step(read_text(value, rule)))
        case "calendar":
            texts, zone = read_calendars(_expressions(value, rule), zone)
            return When("calendar", zone, calendar=texts)
        case "manual":
            return When("trigger", zone, manual=True)
        case "after_success":
            return When("trigger", zone, after_success=_names(value, rule))
        case "on_file":
            return When("trigger", zone, on_file=_glob(value, rule, cwd))
        case "daily":
            cron = presets.daily_crons(_joined(value, rule))
        case "weekly":
            cron = presets.weekly_crons(_joined(value, rule), times)
        case "monthly":
            cron = presets.monthly_crons(_joined(value, rule), times)
        case _:
            cron = tuple(dict.fromkeys(map(clean_cron, _expressions(value, rule))))
    return When("cron", zone, cron=cron)


def _expressions(value: object, field: str) -> list[str]:
    if len(typed := read_list(value)) > limits.CRON_EXPRESSIONS:
        raise BadInput(f"give at most {limits.CRON_EXPRESSIONS} expressions", field=field)
    return [read_text(each, field) for each in typed]


def _with_from_end(when: When, typed: Mapping[str, Any], base: When | None) -> When:
    if "from_end" in typed:
        wanted = not is_blank(typed["from_end"]) and read_switch(typed["from_end"], "from_end")
    else:
        wanted = bool(base and base.from_end and when.every)
    if not wanted:
        return when
    if when.every is None:
        raise BadInput("goes with every", field="from_end")
    step = parse_step(when.every)
    if step.months or step.weekdays or step.weekday is not None or step.time_of_day is not None:
        raise BadInput("needs a step of a fixed length, such as 90m or 2d", field="from_end")
    return replace(when, from_end=True)


def _names(value: object, field: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(read_label(word, field) for word in read_words(value, field)))
    if not 0 < len(names) <= limits.AFTER_SUCCESS:
        raise BadInput(f"name from 1 to {limits.AFTER_SUCCESS} schedules", field=field)
    return names


def _glob(value: object, field: str, cwd: str) -> str:
    """A folder, written with its last slash, stands for the files in it."""
    text = os.path.expanduser(read_text(value, field).strip())
    start = re.sub(r"[*?[]", r"[\g<0>]", cwd or os.getcwd())
    return os.path.normpath(os.path.join(start, text + "*" * text.endswith("/")))


def _joined(value: object, field: str) -> str:
    return ",".join(read_text(item, field) for item in read_list(value))


def _bound(name: str, value: object, zone: str, now: datetime) -> Any:
    if name == "weekdays":
        return not is_blank(value) and read_switch(value, name)
    if is_none(value):
        return None
    match name:
        case "start":
            return read_time(value, name, zone, now)
        case "until":
            return parse_end(read_text(value, name), zone, now, name)
        case "count":
            return read_number(value, name, least=1)
        case "holidays":
            return find_country(read_text(value, name))
        case _:
            return read_duration(value, name)


def _anchor(
    when: When, typed: Mapping[str, Any], now: datetime, base: When | None
) -> datetime | None:
    if when.kind != "every" or when.start:
        return None
    same_step = base is not None and base.every == when.every
    if not is_blank(typed.get("anchor")):
        anchor = read_time(typed["anchor"], "anchor", when.zone, now)
        # A form sends back the anchor that it was given, which belongs to the old step.
        if same_step or base is None or anchor != base.anchor:
            return anchor
    if base and same_step:
        return base.anchor or base.start
    return now.replace(microsecond=0)
