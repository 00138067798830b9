"""How a file's `[defaults]` combine with each of its schedules."""

from scheduler_tui.model.data import check_data, parse_data
from scheduler_tui.model.fields.spec_fields import PAIR_FIELDS, Fields
from scheduler_tui.model.fields.values import read_pairs
from scheduler_tui.model.fields.via import kind_of
from scheduler_tui.model.fields.when_input import BOUND_FIELDS, RULE_FIELDS, is_blank, is_none

# A schedule that has one of a group takes no other of that group.
_EITHER = (RULE_FIELDS, ("command", "flow"))
_TABLES = (*PAIR_FIELDS, "data")
_REPEATS = ("cron", "calendar", "every", "daily", "weekly", "monthly")
# A default that would be an error without one of these is passed over.
_GOES_WITH = {
    **dict.fromkeys((name for name in BOUND_FIELDS if name != "after_boot"), _REPEATS),
    "time": ("weekly", "monthly"),
    "from_end": ("every",),
    "settle": ("on_file",),
    "via_option": ("via",),
    "pin": ("flow",),
    "start_step": ("flow",),
}


def plain_defaults(defaults: Fields) -> Fields:
    """With tables as tables. `set` goes into `data`, or it would win over a schedule's data."""
    tables = {key: _table(defaults.get(key), key) for key in (*_TABLES, "set")}
    plain = {key: value for key, value in defaults.items() if key not in tables}
    tables["data"] = tables["data"] | tables.pop("set")
    return plain | {key: table for key, table in tables.items() if table}


def with_defaults(typed: Fields, defaults: Fields) -> Fields:
    """The schedule's own keys win. Its tables, such as `var`, add to the defaults', key by key."""
    taken = dict(defaults)
    for group in _EITHER:
        if _has_any(typed, group):
            taken = {key: value for key, value in taken.items() if key not in group}
    if "via" in typed and not _same_kind(typed["via"], taken.get("via")):
        taken.pop("via_option", None)
    whole = taken | typed
    for key in taken.keys() - typed.keys():
        if key in _GOES_WITH and not _has_any(whole, _GOES_WITH[key]):
            del whole[key]
    for key in _TABLES:
        if key in taken and key in whole and not is_none(typed.get(key)):
            whole[key] = taken[key] | _table(typed[key], key)
    return whole


def _same_kind(via: object, other: object) -> bool:
    """One kind of place has no use for another's options."""
    return other is None or kind_of(str(via).lower()) == kind_of(str(other).lower())


def _has_any(typed: Fields, keys: tuple[str, ...]) -> bool:
    return any(typed.get(key) is not False and not is_blank(typed.get(key)) for key in keys)


def _table(value: object, key: str) -> Fields:
    if is_none(value):
        return {}
    if key == "data":
        return parse_data(value) if isinstance(value, str) else check_data(value)
    return read_pairs(value, key)
