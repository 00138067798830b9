"""Makes frozen values at a fraction of their constructors' cost, which a busy loop would feel."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, dataclass_transform

Value = TypeVar("Value")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def row(kind: type[Value]) -> type[Value]:
    """A dataclass that mypy keeps frozen. Freezing at run time makes it far slower to build."""
    return dataclass(kw_only=True, unsafe_hash=True)(kind)


def built(kind: type[Value], fields: dict[str, Any]) -> Value:
    """`fields` must be complete, and becomes the value's own."""
    value = object.__new__(kind)
    object.__setattr__(value, "__dict__", fields)
    return value


def changed(value: Value, changes: dict[str, Any]) -> Value:
    """Only for a table's rows. What the value has cached is copied too, and may go stale."""
    return built(type(value), vars(value) | changes)
