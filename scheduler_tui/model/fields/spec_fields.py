"""A spec as flat JSON fields, named like the flags of `add`.

The store, history, exports and the form all use this one shape. `spec_input` reads the
same fields as people type them.
"""

import re
from collections.abc import Mapping
from dataclasses import fields as dataclass_fields
from datetime import datetime, timedelta
from typing import Any, get_args

from scheduler_tui.model.spec import JobSettings, Missed, Overlap, Policy, Spec
from scheduler_tui.timing.durations import format_duration, parse_duration
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When, WhenKind

Fields = dict[str, Any]

MASK = "***"
INSTANT_FIELDS = frozenset({"at", "anchor", "start", "until", "data_expires"})
DURATION_FIELDS = frozenset({"jitter", "max_late", "timeout", "retry_delay", "expect"})

_BLANK = Spec("", When("cron", ""))
_STRUCTURE = {"when", "policy", "job", "unknown", "fault", "kind"}
# What history keeps beside a schedule's settings.
_BESIDE = {"owner", "off", "skips", "paused_from", "paused_until", "catch_up"}
_CHOICES = {"missed": get_args(Missed), "overlap": get_args(Overlap)}
_PARTS = {"spec": _BLANK, "when": _BLANK.when, "policy": _BLANK.policy, "job": _BLANK.job}
_DEFAULTS = {
    part: {
        each.name: getattr(blank, each.name)
        for each in dataclass_fields(blank)  # type: ignore[arg-type]
        if each.name not in _STRUCTURE
    }
    for part, blank in _PARTS.items()
}
_PART_OF = {name: part for part, defaults in _DEFAULTS.items() for name in defaults}
FIELD_NAMES = tuple(_PART_OF)


def to_fields(spec: Spec) -> Fields:
    """The fields that differ from their defaults."""
    fields: Fields = {}
    for part, value in zip(_DEFAULTS, (spec, spec.when, spec.policy, spec.job), strict=True):
        if value is _BLANK.policy:
            continue
        settings = vars(value)
        for name, default in _DEFAULTS[part].items():
            if (setting := settings[name]) is not default and setting != default:
                fields[name] = setting if type(setting) is str else plain_value(setting)
    return fields | spec.unknown if spec.unknown else fields


def from_fields(fields: Mapping[str, Any], when: When | None = None) -> Spec:
    """The inverse of `to_fields`. What a later version wrote is kept, and is a fault.

    `when` stands in for the timing fields.
    """
    parts: dict[str, Fields] = {"spec": {}, "when": {}, "policy": {}, "job": {}}
    unknown: Fields = {}
    for name, value in fields.items():
        if name in INSTANT_FIELDS:
            value = datetime.fromisoformat(value)
        elif name in DURATION_FIELDS:
            value = parse_duration(value, name)
        elif name == "cron":
            value = tuple(value)
        if name in _PART_OF and (name not in _CHOICES or value in _CHOICES[name]):
            parts[_PART_OF[name]][name] = value
        elif name not in _BESIDE:
            unknown[name] = value
    if unknown:
        fault = (
            f"it has settings that this version lacks ({', '.join(unknown)}); upgrade scheduler-tui"
        )
        parts["spec"] |= {"unknown": unknown, "fault": fault}
    kind: WhenKind = "once" if "at" in fields else "every" if "every" in fields else "cron"
    return Spec(
        **parts["spec"],
        when=when or When(kind, **parts["when"]),
        policy=Policy(**parts["policy"]) if parts["policy"] else _BLANK.policy,
        job=JobSettings(**parts["job"]),
    )


def default_field(name: str) -> Any:
    return plain_value(_DEFAULTS[_PART_OF[name]][name]) if name in _PART_OF else None


def plain_value(value: object) -> Any:
    if isinstance(value, datetime):
        return format_instant(value)
    if isinstance(value, timedelta):
        return format_duration(value)
    return list(value) if isinstance(value, tuple) else value


def differences(
    before: Mapping[str, Any] | None, after: Mapping[str, Any] | None
) -> list[tuple[str, Any, Any]]:
    """(field, old, new) for each that differs, masked. A changed secret still shows as a row."""
    old, new = before or {}, after or {}
    shown_old, shown_new = masked(old), masked(new)
    return [
        (
            name,
            shown_old.get(name, default_field(name) if before else None),
            shown_new.get(name, default_field(name) if after else None),
        )
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    ]


def masked(fields: Mapping[str, Any]) -> Fields:
    """Hides variables' values and URLs' credentials."""
    return {
        name: dict.fromkeys(value, MASK) if name == "var" else _mask_within(value)
        for name, value in fields.items()
    }


def mask_credentials(text: str) -> str:
    if "://" not in text:
        return text
    text = re.sub(r"(?<=://)[^/\s]+@", MASK + "@", text)
    return re.sub(r"(?i)([?&]\w{0,9}password=)[^&\s'\"]+", rf"\1{MASK}", text)


def _mask_within(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mask_within(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_mask_within(item) for item in value]
    return mask_credentials(value) if isinstance(value, str) else value
