"""Checks a flow's whole document, and gives it in one spelling whatever way it was written."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.spec_input import TYPED_FIELDS
from scheduler_tui.model.fields.values import (
    read_channel,
    read_choice,
    read_label,
    read_plain_name,
    read_switch,
    read_text,
    suggestion,
)
from scheduler_tui.model.flows.document_reader import (
    Problems,
    Reader,
    key_of,
    read_plain,
    read_table,
    read_tables,
    read_variable_name,
)
from scheduler_tui.model.flows.flow import BUILT_IN_NAMES, flow_from
from scheduler_tui.model.flows.inputs import Input, InputType
from scheduler_tui.model.flows.reminder_data import RESERVED_FIELDS
from scheduler_tui.model.flows.step_checks import SOME_MOMENT, clean_step

MOST_STEPS = 1000
MOST_SCHEDULES = 1000
# The deploy decides these for a flow's own schedules.
_NOT_FOR_OWN = ("command", "flow", "env", "pin", "unset_var")

INPUT_READERS: dict[str, Reader] = {
    "type": partial(read_choice, choices=get_args(InputType)),
    "description": read_text,
    "required": read_switch,
    "default": read_plain,
}
SCHEDULE_READERS: dict[str, Reader] = {
    **{name: read_plain for name in TYPED_FIELDS if name not in _NOT_FOR_OWN},
    "name": read_label,
    "off": read_switch,
}


def clean_document(written: object, file: str) -> Data:
    """Raises `BadFlow`, which names every mistake. The workspace checks what needs a store."""
    problems = Problems(file)
    document: Data = {}
    with problems.at():
        document = problems.read(written, "", flow_readers(problems))
    for key, fix in (("name", "name the flow"), ("steps", "add a [[steps]] table")):
        with problems.at():
            if document.get(key, []) == []:
                raise BadInput(f"is missing; {fix}", field=key)
    names = [step.get("name") for step in document.get("steps") or ()]
    for channel, start in (document.get("starts") or {}).items():
        with problems.at():
            if start not in names:
                hint = suggestion(start, filter(None, names)) or "; give a step that name"
                raise BadInput(f"no step is named {start!r}{hint}", field=f"starts.{channel}")
    problems.raise_any()
    _check_variable_of_reminder(document, problems)
    problems.raise_any()
    return document


def flow_readers(problems: Problems) -> dict[str, Reader]:
    return {
        "name": read_plain_name,
        "description": read_text,
        "operation": read_label,
        "destructive": read_switch,
        "inputs": partial(_inputs, problems, BUILT_IN_NAMES),
        "steps": partial(_listed, problems, "step", MOST_STEPS, clean_step),
        "starts": _starts,
        "reminder": lambda value, field: problems.read(value, field, reminder_readers(problems)),
        "schedules": partial(_listed, problems, "schedule", MOST_SCHEDULES, _schedule),
    }


def reminder_readers(problems: Problems) -> dict[str, Reader]:
    others = tuple(name for name in BUILT_IN_NAMES if name != "reminder")
    return {
        "variable": partial(read_variable_name, reserved=others),
        "fields": partial(_inputs, problems, RESERVED_FIELDS),
    }


def place_of(noun: str, index: int, name: object) -> str:
    return f"{noun} {index + 1}" + (f" ({name[:60]})" if isinstance(name, str) else "")


def _inputs(problems: Problems, reserved: tuple[str, ...], value: object, field: str) -> Data:
    inputs = {}
    for name, written in read_table(value, field).items():
        path = f"{field}.{name[:60]}"
        with problems.at():
            table = problems.read(written, path, INPUT_READERS)
            inputs[read_variable_name(name, path, reserved)] = table
            if "default" in table and None not in table.values():
                Input(name, **table).read(table["default"], "UTC", SOME_MOMENT, f"{path}.default")
    return inputs


def _listed(
    problems: Problems,
    noun: str,
    most: int,
    clean: Callable[[object, Problems], Data],
    value: object,
    field: str,
) -> list[Data]:
    tables: list[Data] = []
    for index, written in enumerate(read_tables(value, field, most)):
        items = written.items() if isinstance(written, dict) else ()
        name = next((item for key, item in items if key_of(key) == "name"), None)
        taken = [table.get("name") for table in tables]
        tables.append({"name": name} if isinstance(name, str) else {})
        with problems.at(place_of(noun, index, name)):
            table = tables[-1] = clean(written, problems)
            if table.get("name") and table["name"] in taken:
                raise BadInput(f"an earlier {noun} has it; choose another", field="name")
    return tables


def _schedule(value: object, problems: Problems) -> Data:
    for key in map(key_of, read_table(value, "")):
        if key in _NOT_FOR_OWN:
            raise BadInput("is not for a flow's own schedules; remove it", field=key)
    table = problems.read(value, "", SCHEDULE_READERS)
    if "name" not in table:
        raise BadInput("is missing; give the schedule a name", field="name")
    return table


def _starts(value: object, field: str) -> dict[str, str]:
    return {
        read_channel(channel, field): read_label(step, f"{field}.{channel}")
        for channel, step in read_table(value, field).items()
    }


def _check_variable_of_reminder(document: Data, problems: Problems) -> None:
    flow = flow_from(document)
    taken = {*flow.inputs, *(step.save_as for step in flow.steps)}
    with problems.at():
        if flow.reminder and flow.reminder.variable in taken:
            raise BadInput(
                "is also an input or a step's save_as; choose another", field="reminder.variable"
            )
