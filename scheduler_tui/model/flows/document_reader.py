"""Reads the tables of a flow's document, and gathers every mistake instead of just the first."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, time
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError, StoreUnavailable
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import read_label, suggestion
from scheduler_tui.model.flows.flow import BUILT_IN_NAMES
from scheduler_tui.model.flows.placeholders import NAME
from scheduler_tui.timing.text.phrases import quoted

# Given a value and its field, returns the value in its one clean spelling.
Reader = Callable[[Any, str], Any]

_MOST_SHOWN = 30


class BadFlow(BadInput):
    def __init__(self, file: str, problems: list[str]) -> None:
        lines = [f"{file}: {problem}" for problem in problems[:_MOST_SHOWN]]
        if len(problems) > _MOST_SHOWN:
            lines.append("and there are more")
        super().__init__("\n".join(lines))
        self.problems = problems


class Problems:
    def __init__(self, file: str) -> None:
        self.file = file
        self.found: list[str] = []
        self._places: list[str] = []

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """An error inside is noted under this place, and ends only this block."""
        self._places.append(place)
        try:
            yield
        except (BadFlow, StoreUnavailable):
            raise
        except SchedulerError as error:
            self.found.append(": ".join(filter(None, (*self._places, str(error)))))
            if len(self.found) > _MOST_SHOWN:
                self.raise_any()
        finally:
            self._places.pop()

    def raise_any(self) -> None:
        if self.found:
            raise BadFlow(self.file, self.found)

    def read(self, value: object, field: str, readers: Mapping[str, Reader]) -> Data:
        """A table of known keys, in any case. A bad key's value is left as None."""
        table: Data = {}
        for written, item in read_table(value, field).items():
            key = key_of(written)
            path = f"{field}.{key[:60]}" if field else key[:60]
            with self.at():
                if key not in readers:
                    hint = suggestion(key, readers) or f"; use {', '.join(readers)}"
                    raise BadInput(f"is not a known key{hint}", field=path)
                if key in table:
                    raise BadInput("is given twice; remove one", field=path)
                table[key] = None
                table[key] = readers[key](item, path)
        return table


def key_of(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def read_table(value: object, field: str) -> Data:
    if not isinstance(value, dict):
        raise BadInput("must be a table, such as { key = value }", field=field or None)
    return value


def read_tables(value: object, field: str, most: int) -> list[Any]:
    if not isinstance(value, list):
        raise BadInput(f"must be a list of tables; head each with [[{field}]]", field=field)
    if len(value) > most:
        raise BadInput(f"are more than {most:,}; split the flow", field=field)
    return value


def read_plain(value: Any, field: str, depth: int = limits.DATA_DEPTH) -> Any:
    """Any value, as JSON holds it: TOML's own dates become text."""
    if isinstance(value, dict | list) and not depth:
        raise BadInput(f"is nested more than {limits.DATA_DEPTH} deep; flatten it", field=field)
    if isinstance(value, dict):
        return {key: read_plain(item, field, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [read_plain(item, field, depth - 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput(f"holds {value}, which JSON cannot; give a number", field=field)
    if isinstance(value, date | time):
        return value.isoformat().replace("+00:00", "Z")
    return value


def read_variable_name(
    value: object, field: str, reserved: tuple[str, ...] = BUILT_IN_NAMES
) -> str:
    name = read_label(value, field)
    if not re.fullmatch(NAME, name):
        raise BadInput(
            f"{quoted(name)} is no name; use a letter, then letters, digits and _", field=field
        )
    if name in reserved:
        raise BadInput(f"{name} is a reserved name; choose another", field=field)
    return name
