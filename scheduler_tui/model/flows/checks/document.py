"""Checks a flow's whole document, and gives it in one spelling whatever way it was written."""

from collections.abc import Callable
from functools import partial
from graphlib import CycleError, TopologicalSorter

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.spec_input import TYPED_FIELDS
from scheduler_tui.model.fields.values import (
    read_channel,
    read_label,
    read_plain_name,
    read_switch,
    read_text,
    suggestion,
)
from scheduler_tui.model.flows.checks.steps import clean_step, read_inputs
from scheduler_tui.model.flows.document_reader import (
    Problems,
    Reader,
    key_of,
    read_plain,
    read_table,
    read_tables,
    read_variable_name,
)
from scheduler_tui.model.flows.flow import BUILT_IN_NAMES, Flow, flow_from
from scheduler_tui.model.flows.reminder_data import RESERVED_FIELDS

MOST_STEPS = 1000
MOST_SCHEDULES = 1000
# The deploy decides these for a flow's own schedules.
_NOT_FOR_OWN = ("command", "flow", "env", "pin", "unset_var")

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
    _check_needs(document.get("steps") or [], problems)
    problems.raise_any()
    _check_for_cycle(flow_from(document), problems)
    _check_variable_of_reminder(document, problems)
    problems.raise_any()
    return document


def flow_readers(problems: Problems) -> dict[str, Reader]:
    return {
        "name": read_plain_name,
        "description": read_text,
        "operation": read_label,
        "destructive": read_switch,
        "inputs": partial(read_inputs, problems, BUILT_IN_NAMES),
        "steps": partial(_listed, problems, "step", MOST_STEPS, clean_step),
        "starts": _starts,
        "reminder": lambda value, field: problems.read(value, field, reminder_readers(problems)),
        "schedules": partial(_listed, problems, "schedule", MOST_SCHEDULES, _schedule),
    }


def reminder_readers(problems: Problems) -> dict[str, Reader]:
    others = tuple(name for name in BUILT_IN_NAMES if name != "reminder")
    return {
        "variable": partial(read_variable_name, reserved=others),
        "fields": partial(read_inputs, problems, RESERVED_FIELDS),
    }


def place_of(noun: str, index: int, name: object) -> str:
    return f"{noun} {index + 1}" + (f" ({name[:60]})" if isinstance(name, str) else "")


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


def _check_needs(steps: list[Data], problems: Problems) -> None:
    names = {step["name"] for step in steps if step.get("name")}
    for index, step in enumerate(steps):
        for name in step.get("needs") or ():
            with problems.at(place_of("step", index, step.get("name"))):
                if name not in names:
                    hint = suggestion(name, names) or "; give a step that name"
                    raise BadInput(f"no step is named {name!r}{hint}", field="needs")


def _check_for_cycle(flow: Flow, problems: Problems) -> None:
    try:
        TopologicalSorter({step.index: step.needs for step in flow.steps}).prepare()
    except CycleError as error:
        steps = [flow.steps[index] for index in reversed(error.args[1])]
        with problems.at(place_of("step", steps[0].index, steps[0].name)):
            circle = " needs ".join(step.label for step in steps)
            raise BadInput(
                f"goes round in a cycle: {circle}; a step with no `needs` needs the one before it",
                field="needs",
            ) from None


def _check_variable_of_reminder(document: Data, problems: Problems) -> None:
    flow = flow_from(document)
    taken = {*flow.inputs, *(step.save_as for step in flow.steps)}
    with problems.at():
        if flow.reminder and flow.reminder.variable in taken:
            raise BadInput(
                "is also an input or a step's save_as; choose another", field="reminder.variable"
            )
