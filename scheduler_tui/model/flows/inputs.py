"""Typed inputs, and how data that may have been typed as text is made to fit them."""

import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data, check_data, parse_data
from scheduler_tui.model.fields.values import read_switch, read_text
from scheduler_tui.model.fields.when_input import is_blank, read_time
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.timing.text.phrases import listed, quoted

InputType = Literal["text", "number", "boolean", "date", "object", "list"]


@frozen
class Input:
    name: str
    type: InputType = "text"
    description: str = ""
    required: bool = False
    default: Any = None

    def read(self, value: object, zone: str, now: datetime, field: str | None = None) -> Any:
        """The value as this type. A date becomes a UTC instant, unless it is a bare ISO date."""
        field = field or f"data.{self.name}"
        match self.type:
            case "number":
                return read_decimal(value, field)
            case "boolean":
                return read_switch(value, field)
            case "object" if isinstance(value, str):
                return parse_data(value, field)
            case "object":
                return check_data(value, field)
            case "list":
                return as_list(value, field, r"[,\r\n]")
            case "date":
                text = read_text(value, field).strip()
                instant = read_time(text, field, zone, now)
                return text if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else format_instant(instant)
            case _:
                return read_text(value, field, limits.DATA_BYTES)

    def is_given(self, data: Data) -> bool:
        """Empty text is a value of a text input that is not required, and of no other."""
        value = data.get(self.name)
        may_be_empty = self.type == "text" and not self.required
        return value is not None and (may_be_empty or not is_blank(value))


class MissingInputs(BadInput):
    def __init__(self, flow: str, inputs: list[Input]) -> None:
        self.inputs = inputs
        self.lack = f"needs {listed([each.name for each in inputs], 'and')}"
        example = f"--set {inputs[0].name}=…"
        super().__init__(f"flow {flow} {self.lack}; give data, such as {example}", field="data")


def typed_data(inputs: Mapping[str, Input], data: Data, zone: str, now: datetime) -> Data:
    """Each input's value as its type, without those left blank. Other data passes as it is."""
    return {
        name: inputs[name].read(value, zone, now) if name in inputs else value
        for name, value in data.items()
        if name not in inputs or inputs[name].is_given(data)
    }


def missing_inputs(
    inputs: Mapping[str, Input], data: Data, supplied: Collection[str] = ()
) -> list[Input]:
    """`supplied` are the names of the environment's variables, which stand in for data."""
    return [
        each
        for each in inputs.values()
        if each.required and each.default is None
        if not each.is_given(data) and each.name not in supplied
    ]


def defaults_of(inputs: Mapping[str, Input], zone: str, now: datetime) -> Data:
    return {
        name: each.read(each.default, zone, now)
        for name, each in inputs.items()
        if each.default is not None
    }


def as_list(value: object, field: str, between: str = r"[\r\n]") -> list[Any]:
    """A list, the JSON of one, or text with an item on each line that is not blank."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        raise BadInput('must be a list, such as ["eu", "us"], or lines of text', field=field)
    text = value.removeprefix("\ufeff").strip()
    with suppress(ValueError, RecursionError):
        if text.startswith("["):
            return list(check_data({"list": json.loads(text)}, field)["list"])
    return [item.strip() for item in re.split(between, text) if item.strip()]


def read_decimal(value: object, field: str) -> int | float:
    text = read_text(value, field).strip()
    if re.fullmatch(r"[+-]?[0-9]{1,100}", text):
        return int(text)
    decimal = re.fullmatch(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?", text)
    if decimal and math.isfinite(float(text)):
        return float(text)
    raise BadInput(f"must be a number, such as 12 or 0.5, not {quoted(text)}", field=field)
