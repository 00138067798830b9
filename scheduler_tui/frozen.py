"""Frozen dataclasses that are quick to define.

`dataclass(frozen=True)` compiles six methods for each class, which took a fifth of every command's
time. These share theirs. `fields`, `replace` and `asdict` work on them as on any dataclass.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

Value = TypeVar("Value")


@overload
def frozen(kind: type[Value], /) -> type[Value]: ...
@overload
def frozen(*, kw_only: bool) -> Callable[[type[Value]], type[Value]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(kind: Any = None, /, *, kw_only: bool = False) -> Any:
    return _define(kind, kw_only) if kind else lambda kind: _define(kind, kw_only)


def built(kind: type[Value], fields: dict[str, Any]) -> Value:
    """Quicker than the constructor. `fields` must be complete, and becomes the value's own."""
    value = object.__new__(kind)
    object.__setattr__(value, "__dict__", fields)
    return value


def changed(value: Value, changes: dict[str, Any]) -> Value:
    """Only for a table's rows. What the value has cached is copied too, and may go stale."""
    return built(type(value), vars(value) | changes)


def _define(kind: Any, kw_only: bool) -> Any:
    # For a class with no docstring, `dataclass` is slow to make one up.
    kind.__doc__ = kind.__doc__ or kind.__name__
    declared = fields(dataclass(kind, init=False, repr=False, eq=False, kw_only=kw_only))
    defaults = {each.name: each.default for each in declared}
    lacking = {each.name: each.default_factory for each in declared if each.default is MISSING}
    in_order = [each.name for each in declared if not each.kw_only]
    key = attrgetter("__class__", *(each.name for each in declared if each.compare))

    def init(self: object, /, *values: Any, **named: Any) -> None:
        given = len(values) + len(named)
        if values:
            named.update(zip(in_order, values, strict=False))
        own = defaults | named
        if len(named) != given or len(own) != len(defaults):
            raise TypeError(f"{kind.__name__} got a field twice, or one that it does not have")
        for name, factory in lacking.items():
            if name not in named:
                if factory is MISSING:
                    raise TypeError(f"{kind.__name__} needs {name}")
                own[name] = factory()
        object.__setattr__(self, "__dict__", own)

    def equals(self: object, other: object) -> bool:
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    kind.__init__, kind.__eq__, kind.__hash__ = init, equals, lambda self: hash(key(self))
    kind.__repr__, kind.__setattr__, kind.__delattr__ = _words, _refuse, _refuse
    return kind


def _words(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"cannot change {name} of a {type(self).__name__}")
