"""How each type of field is written to a column and read back."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.fields.spec_fields import from_fields, to_fields
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.when import When

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_REMEMBERED_LENGTH = 4096
_LONG_TABLE = 512
# Not a field, so a spec that is made from another does not inherit it.
_TEXT = "stored_as"
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


# The rows of one pass have few different times.
@lru_cache(maxsize=256)
def instant(microseconds: int) -> datetime:
    return _EPOCH + timedelta(0, 0, microseconds)


def _read_spec(text: str) -> Spec:
    return _remembered_spec(text) if len(text) <= _REMEMBERED_LENGTH else _long_spec(text)


def _write_spec(spec: Spec) -> str:
    return vars(spec).get(_TEXT) or _to_json(to_fields(spec))


def _parse_spec(text: str) -> Spec:
    # One damaged row must not take every listing and the loop down with it.
    try:
        return from_fields(json.loads(text))
    except (ValueError, TypeError, AttributeError, SchedulerError) as error:
        return faulty_spec(f"its settings cannot be read ({error})")


def faulty_spec(fault: str) -> Spec:
    return Spec("", When("cron", "UTC"), fault=fault)


@lru_cache(maxsize=256)
def _remembered_spec(text: str) -> Spec:
    """A schedule and all its runs mostly have the same text."""
    spec = _parse_spec(text)
    if not spec.fault:
        vars(spec)[_TEXT] = text
    return spec


def _read_table(text: str) -> Any:
    if len(text) > _LONG_TABLE:
        return _long_table(text)
    return {} if text == "{}" else json.loads(text)


def _read_list(text: str) -> tuple[Any, ...]:
    return () if text == "[]" else tuple(json.loads(text))


# A long list of items is read in every pass until the last has ended. Nothing changes it in place.
_long_table = lru_cache(maxsize=8)(json.loads)
_long_spec = lru_cache(maxsize=8)(_parse_spec)


_CODECS: dict[Any, Codec] = {
    datetime: Codec(microseconds, instant),
    timedelta: Codec(lambda span: span // _MICROSECOND, lambda count: count * _MICROSECOND),
    bool: Codec(int, bool),
    dict: Codec(lambda table: _to_json(table) if table else "{}", _read_table),
    tuple: Codec(lambda items: _to_json(items) if items else "[]", _read_list),
    Spec: Codec(_write_spec, _read_spec),
}


def codec_for(annotation: Any) -> Codec | None:
    """None for text and numbers, which are stored as they are."""
    if isinstance(annotation, UnionType):
        annotation = get_args(annotation)[0]
    return _CODECS.get(get_origin(annotation) or annotation)
