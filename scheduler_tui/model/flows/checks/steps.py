"""Checks one `[[steps]]` table. A value with no placeholder in it is checked in full."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.job_table import LIMITS, OF_A_STEP
from scheduler_tui.model.fields.kinds import Context, Kind
from scheduler_tui.model.fields.values import (
    read_choice,
    read_label,
    read_list,
    read_number,
    read_plain_name,
    read_switch,
    read_text,
)
from scheduler_tui.model.fields.via import check_via, moved, read_options, read_via
from scheduler_tui.model.fields.when_input import read_duration
from scheduler_tui.model.flows.checks.actions import (
    SOME_MOMENT,
    TIME,
    read_command,
    read_data,
    read_date,
    read_http,
    read_remind,
    template,
    without_secrets,
)
from scheduler_tui.model.flows.conditions import read_condition
from scheduler_tui.model.flows.dates import wait_end
from scheduler_tui.model.flows.document_reader import (
    Problems,
    Reader,
    read_plain,
    read_table,
    read_variable_name,
)
from scheduler_tui.model.flows.flow import (
    BUILT_IN_NAMES,
    MOST_ITEMS,
    MOST_PARALLEL,
    STEP_KINDS,
    RunsWhen,
)
from scheduler_tui.model.flows.inputs import Input, InputType
from scheduler_tui.model.flows.placeholders import PATH, placeholders_in
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.phrases import listed

_GOES_WITH = {
    "max_parallel": ["for_each"],
    "host": ["run", "http", "flow"],
    "pool": ["run", "http", "flow"],
    "via": ["run"],
    "via_option": ["run"],
    "data": ["flow"],
    "approvers": ["approve"],
    "fields": ["approve"],
    "starter_may_approve": ["approve"],
    **{each.name: ["run"] for each in OF_A_STEP},
}
_NOT_WITH = (
    ("approve", "continue_on_error", "a no, or no answer, would count as a yes"),
    ("approve", "for_each", "ask once, in a step before"),
    ("approve", "retries", "`scheduler retry` asks again"),
    ("flow", "retries", "give them to that flow's own steps"),
)


def clean_step(value: object, problems: Problems) -> Data:
    known = len(problems.found)
    step = problems.read(value, "", step_readers(problems))
    kinds = [kind for kind in STEP_KINDS if kind in step]
    if len(kinds) > 1:
        raise BadInput(f"cannot go with {kinds[0]}; make it a step of its own", field=kinds[1])
    if not kinds and len(problems.found) == known:
        raise BadInput(f"does nothing; give it one of {', '.join(STEP_KINDS)}")
    for key, partners in _GOES_WITH.items():
        if kinds and key in step and step.keys().isdisjoint(partners):
            raise BadInput(f"is only for a step with {listed(partners, 'or')}", field=key)
    for kind, key, why in _NOT_WITH:
        if kind in step and step.get(key) not in (None, False):
            raise BadInput(f"cannot go with {kind}: {why}", field=key)
    if step.get("via") and len(problems.found) == known:
        _check_own_via(step)
    return step


def _check_own_via(step: Data) -> None:
    """What has placeholders is checked when the step runs."""
    via, options = step["via"], step.get("via_option", {})
    if any(placeholders_in(via, "via")):
        if not via.lower().startswith("ssh://"):
            return
        via = "ssh://host"
    job = moved(JobSettings(), read_via(via))
    limits = {each.name: step[each.name] for each in LIMITS if each.name in step}
    check_via(replace(job, via_option=options, **limits), is_filled=False)


def _via_options(value: object, field: str) -> dict[str, str]:
    options = read_options(read_plain(value, field), field)
    return {name: template()(text, field) for name, text in options.items()}


def step_readers(problems: Problems) -> dict[str, Reader]:
    return {
        "name": _step_name,
        "needs": _names,
        "when": partial(read_choice, choices=get_args(RunsWhen)),
        "if": read_condition,
        "continue_on_error": read_switch,
        "for_each": _items,
        "max_parallel": partial(read_number, least=1, most=MOST_PARALLEL),
        "host": _LABEL,
        "pool": _LABEL,
        "via": template(read_via),
        "via_option": _via_options,
        "save_as": read_variable_name,
        "timeout": lambda value, field: format_duration(read_duration(value, field)),
        "retries": partial(read_number, most=limits.RETRIES),
        "run": read_command,
        "http": partial(read_http, problems),
        "wait_for": template(lambda text: wait_end("wait_for", text, "UTC", SOME_MOMENT)),
        "wait_until": TIME,
        "remind": partial(read_remind, problems),
        "date": partial(read_date, problems),
        "flow": read_plain_name,
        "data": read_data,
        "approve": template(_question),
        "approvers": _approvers,
        "fields": partial(read_inputs, problems, BUILT_IN_NAMES),
        "starter_may_approve": read_switch,
        **{each.name: partial(_setting, each.kind) for each in OF_A_STEP},
    }


def _setting(kind: Kind, value: object, field: str) -> Any:
    return kind.read(value, field, Context("/", "UTC", SOME_MOMENT))


def _step_name(value: object, field: str) -> str:
    name = read_label(value, field)
    if name.isdigit():
        raise BadInput("cannot be all digits, which would read as a step's number", field=field)
    return name


def _question(text: str) -> None:
    if not text.strip():
        raise BadInput("is empty; ask a question")


def _names(value: object, field: str) -> list[str]:
    return list(dict.fromkeys(read_label(name, field) for name in read_list(value)))


def _approvers(value: object, field: str) -> list[str]:
    if names := _names(value, field):
        return names
    raise BadInput("is empty; name somebody, or leave it out to let any member answer", field=field)


def _items(value: object, field: str) -> Any:
    items = without_secrets(read_plain(value, field), field)
    if isinstance(items, list) and len(items) > MOST_ITEMS:
        raise BadInput(f"has more than {MOST_ITEMS:,} items; split the work", field=field)
    if isinstance(items, list) or re.fullmatch(rf"\{{ ?{PATH} ?\}}", str(items)):
        return items
    raise BadInput('must be a list, or one placeholder such as "{files.output}"', field=field)


def read_inputs(problems: Problems, reserved: tuple[str, ...], value: object, field: str) -> Data:
    inputs = {}
    for name, written in read_table(value, field).items():
        path = f"{field}.{name[:60]}"
        with problems.at():
            table = problems.read(written, path, INPUT_READERS)
            inputs[read_variable_name(name, path, reserved)] = table
            if "default" in table and None not in table.values():
                Input(name, **table).read(table["default"], "UTC", SOME_MOMENT, f"{path}.default")
    return inputs


_LABEL = template(lambda text: read_label(text, ""))

INPUT_READERS: dict[str, Reader] = {
    "type": partial(read_choice, choices=get_args(InputType)),
    "description": read_text,
    "required": read_switch,
    "default": read_plain,
}
