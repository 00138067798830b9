"""A spec as flat JSON fields, named like the flags of `add`.

The store, history, exports and the form all use this one shape. `spec_input` reads the
same fields as people type them.
"""

from collections.abc import Mapping
from dataclasses import fields as dataclass_fields
from datetime import datetime, timedelta
from typing import Any

from scheduler_tui.model.fields.kinds import TIME, VARIABLES, VIA_OPTIONS
from scheduler_tui.model.fields.masks import MASK, mask_credentials
from scheduler_tui.model.fields.table import FIELDS, names_of
from scheduler_tui.model.fields.when_input import TRIGGER_FIELDS
from scheduler_tui.model.spec import JobSettings, Policy, Spec
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.when import When, WhenKind

Fields = dict[str, Any]

INSTANT_FIELDS = frozenset(names_of(TIME))
VARIABLE_FIELDS = frozenset(names_of(VARIABLES))
# Those that are typed and shown as KEY=VALUE.
PAIR_FIELDS = names_of(VARIABLES, VIA_OPTIONS)

_BLANK = Spec("", When("cron", ""))
_STRUCTURE = {"when", "policy", "job", "unknown", "fault", "kind", "extra_run"}
# What history keeps beside a schedule's settings.
_BESIDE = {
    "owner",
    "off",
    "skips",
    "paused_from",
    "paused_until",
    "catch_up",
    "muted_until",
    "hook",
}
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
_STORED = {
    name: (part, FIELDS[name].kind.load, FIELDS[name].kind.choices)
    for name, part in _PART_OF.items()
}
# Those that a spec holds, in the order of JSON. Others, such as `daily`, are only ways to type one.
FIELD_NAMES = tuple(_PART_OF)
USED_BY_A_RUN = tuple(
    name for name, part in _PART_OF.items() if part != "when" and FIELDS[name].used_by_run
)


def to_fields(spec: Spec) -> Fields:
    """The fields that differ from their defaults."""
    fields: Fields = {}
    for part, value in zip(_DEFAULTS, (spec, spec.when, spec.policy, spec.job), strict=True):
        if value is _BLANK.policy:
            continue
        settings = vars(value)
        for name, default in _DEFAULTS[part].items():
            if (setting := settings[name]) is not default and setting != default:
                fields[name] = setting if type(setting) is str else _plain_value(setting)
    return fields | spec.unknown if spec.unknown else fields


def from_fields(fields: Mapping[str, Any], when: When | None = None) -> Spec:
    """The inverse of `to_fields`. What a later version wrote is kept, and is a fault.

    `when` stands in for the timing fields.
    """
    parts: dict[str, Fields] = {"spec": {}, "when": {}, "policy": {}, "job": {}}
    unknown: Fields = {}
    for name, value in fields.items():
        if name in _STORED:
            part, load, choices = _STORED[name]
            if not choices or value in choices:
                parts[part][name] = load(value, name) if load else value
                continue
        if name not in _BESIDE:
            unknown[name] = value
    if unknown:
        fault = (
            f"it has settings that this version lacks ({', '.join(unknown)}); upgrade scheduler-tui"
        )
        parts["spec"] |= {"unknown": unknown, "fault": fault}
    kind: WhenKind = "once" if "at" in fields else "every" if "every" in fields else "cron"
    if "calendar" in fields:
        kind = "calendar"
    elif not parts["when"].keys().isdisjoint(TRIGGER_FIELDS):
        kind = "trigger"
    return Spec(
        **parts["spec"],
        when=when or When(kind, **parts["when"]),
        policy=Policy(**parts["policy"]) if parts["policy"] else _BLANK.policy,
        job=JobSettings(**parts["job"]),
    )


def default_field(name: str) -> Any:
    return _plain_value(_DEFAULTS[_PART_OF[name]][name]) if name in _PART_OF else None


def _plain_value(value: object) -> Any:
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
        name: dict.fromkeys(value, MASK) if name in VARIABLE_FIELDS else _mask_within(value)
        for name, value in fields.items()
    }


def _mask_within(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mask_within(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_mask_within(item) for item in value]
    return mask_credentials(value) if isinstance(value, str) else value
