"""Reads a stored version of a flow, refusing what a later program has put into it."""

import json
from collections.abc import Iterator
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.flows.checks.actions import DATE_READERS, HTTP_READERS, REMIND_READERS
from scheduler_tui.model.flows.checks.document import flow_readers, reminder_readers
from scheduler_tui.model.flows.checks.steps import (
    INPUT_READERS,
    step_readers,
)
from scheduler_tui.model.flows.document_reader import Problems
from scheduler_tui.model.flows.flow import Flow, load_flow

_ACTIONS = {"http": HTTP_READERS, "remind": REMIND_READERS, "date": DATE_READERS}


def flow_of(version: FlowVersion) -> Flow:
    if keys := unknown_keys(version.document):
        raise BadInput(
            f"flow {version.flow} has settings that this version lacks ({', '.join(keys)});"
            " upgrade scheduler-tui"
        )
    return load_flow(version.document)


@lru_cache(maxsize=32)
def unknown_keys(document: str) -> list[str]:
    return sorted(set(_unknown(json.loads(document))))


def _unknown(flow: Data) -> Iterator[str]:
    problems, reminder = Problems(""), flow.get("reminder", {})
    yield from flow.keys() - flow_readers(problems).keys()
    yield from reminder.keys() - reminder_readers(problems).keys()
    fields = (each.get("fields", {}) for each in (reminder, *flow["steps"]))
    for inputs in (flow.get("inputs", {}), *fields):
        for table in inputs.values():
            yield from table.keys() - INPUT_READERS.keys()
    step_keys = step_readers(problems).keys()
    for step in flow["steps"]:
        yield from step.keys() - step_keys
        for kind, readers in _ACTIONS.items():
            yield from step.get(kind, {}).keys() - readers.keys()
