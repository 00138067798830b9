"""A step's `if`: how it is written, whether it holds, and how it reads."""

import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import read_switch
from scheduler_tui.model.flows.document_reader import read_plain, read_table
from scheduler_tui.model.flows.inputs import read_decimal
from scheduler_tui.model.flows.placeholders import (
    ABSENT,
    Variables,
    as_text,
    fill_within,
    find,
    placeholders_in,
)
from scheduler_tui.timing.text.phrases import listed, quoted

_ORDERS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
_WORDS = {
    "gt": "is over",
    "ge": "is at least",
    "lt": "is under",
    "le": "is at most",
    "ne": "is not",
    "in": "is one of",
    "exists": "exists",
}
# What other tools call them. Taken for a part of the variable, they would skip the step for ever.
_MEANT = {"gte": "ge", "lte": "le", "neq": "ne", "eq": "the value alone"}


def read_condition(value: object, field: str) -> Data:
    """By each variable's path: the value that it must have, or a table of tests."""
    condition: Data = {}
    for path, wanted in read_table(read_plain(value, field), field).items():
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", path):
            raise BadInput(f"{quoted(path)} is not a variable, such as reply.status", field=field)
        if not (isinstance(wanted, dict) and wanted):
            condition[path] = wanted
            continue
        # TOML also makes nested tables of a dotted key that has no quotes.
        for key, item in wanted.items():
            if (test := key.lower()) in _MEANT:
                cause = f'is no test; write {_MEANT[test]}, or "{path}.{key}" for a part of {path}'
                raise BadInput(cause, field=f"{field}.{path}.{key}")
            if test in _WORDS and not isinstance(item, dict):
                operand = _operand(test, item, f"{field}.{path}.{key}")
                condition[path] = condition.get(path, {}) | {test: operand}
            else:
                parts = read_condition({key: item}, field)
                condition |= {f"{path}.{part}": each for part, each in parts.items()}
    return condition


def holds(condition: Data, variables: Variables) -> bool:
    return all(
        all(_passes(path, test, operand, variables) for test, operand in wanted.items())
        if _has_tests(wanted)
        else _equal(find(path, variables), wanted)
        for path, wanted in condition.items()
    )


def condition_words(condition: Data) -> str:
    words = []
    for path, wanted in condition.items():
        for test, operand in wanted.items() if _has_tests(wanted) else [("", wanted)]:
            if test == "exists":
                words.append(f"{path} {'exists' if operand else 'does not exist'}")
            else:
                words.append(f"{path} {_WORDS.get(test, 'is')} {as_text(operand)}")
    return f"only if {listed(words, 'and')}"


def mentions(condition: Data, name: str) -> bool:
    tests = [wanted for wanted in condition.values() if _has_tests(wanted)]
    roots = [each.root for each in placeholders_in(tests, "if")]
    return name in (*roots, *(path.partition(".")[0] for path in condition))


def _has_tests(wanted: object) -> bool:
    return isinstance(wanted, dict) and bool(wanted)


def _operand(test: str, value: Any, field: str) -> Any:
    if test == "exists":
        return read_switch(value, field)
    is_known = not any(placeholders_in(value, field))
    if is_known and test == "in" and not isinstance(value, list):
        raise BadInput('must be a list, such as ["eu", "us"]', field=field)
    if is_known and test in _ORDERS and _ordered(value) is None:
        raise BadInput("must be a number, or a time such as 2027-03-05", field=field)
    return value


def _passes(path: str, test: str, operand: Any, variables: Variables) -> bool:
    value = find(path, variables)
    if isinstance(value, Mapping) and test in value:
        # As in `reply.exists = true`, where the reply has a part of that name.
        return _equal(value[test], operand)
    is_there = value is not ABSENT and value is not None
    if test == "exists":
        return bool(is_there == operand)
    operand = fill_within(operand, variables, "if")
    if test == "ne":
        return not _equal(value, operand)
    if test == "in":
        if not isinstance(operand, list):
            raise BadInput(f"{path} cannot be looked for in what is not a list", field="if")
        return any(_equal(value, each) for each in operand)
    if not is_there:
        return False
    left, right = _ordered(value), _ordered(operand)
    if left is None or right is None or left[0] != right[0]:
        both = f"{path} is {quoted(as_text(value))}, which cannot be compared"
        raise BadInput(f"{both} with {quoted(as_text(operand))}", field="if")
    return bool(_ORDERS[test](left, right))


def _ordered(value: object) -> tuple[str, float] | None:
    """A number or a time, also if it is spelled as text. A time with no zone is in UTC."""
    with suppress(BadInput):
        return "number", read_decimal(as_text(value), "if")
    with suppress(ValueError):
        time = datetime.fromisoformat(as_text(value).strip())
        return "time", time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return None


def _equal(value: object, wanted: object) -> bool:
    """Text equals the number or boolean that it spells."""
    if value is ABSENT or value is None:
        return False
    if isinstance(value, str | bool) or isinstance(wanted, str | bool):
        return as_text(value) == as_text(wanted)
    return value == wanted
