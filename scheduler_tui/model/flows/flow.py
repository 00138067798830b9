"""A flow: typed inputs and a list of steps."""

import json
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any, Literal

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flows.inputs import Input
from scheduler_tui.timing.durations import parse_duration

StepKind = Literal["run", "http", "wait_for", "wait_until", "remind", "date"]
STEP_KINDS: tuple[StepKind, ...] = ("run", "http", "wait_for", "wait_until", "remind", "date")

SCHEDULER_CHANNEL = "scheduler"
REMINDER_CHANNEL = "reminder"
BUILT_IN_NAMES = ("schedule", "state", "reminder", "is_test", "env")


@dataclass(frozen=True)
class Step:
    index: int
    name: str | None
    kind: StepKind
    # The value of the key that names its kind, with its placeholders unfilled.
    action: Any
    condition: Data
    save_as: str | None
    timeout: timedelta | None
    retries: int | None

    @property
    def label(self) -> str:
        return self.name or f"{self.index + 1} ({self.kind})"

    @property
    def words(self) -> str:
        """What it does, on one line."""
        action = self.action
        if self.kind == "http":
            return f"{action['method']} {action['url']}"
        if isinstance(action, dict):
            shown = (f"{key} {value}" for key, value in action.items() if key != "data")
            return f"{self.kind}: {', '.join(shown) or 'now'}"
        text = " ".join(action if isinstance(action, list) else action.split())
        return text if self.kind == "run" else f"{self.kind.replace('_', ' ')} {text}"


@dataclass(frozen=True)
class ReminderShape:
    """The `[reminder]` table: what a reminder's run calls its data, and which fields it expects."""

    variable: str
    fields: dict[str, Input]


@dataclass(frozen=True)
class Flow:
    name: str
    description: str
    operation: str | None
    destructive: bool
    inputs: dict[str, Input]
    steps: tuple[Step, ...]
    starts: dict[str, str]
    reminder: ReminderShape | None
    # Typed fields, as for `build_spec`.
    schedules: tuple[Data, ...]

    def step_named(self, name: str) -> Step:
        """By its name, or by its number from 1."""
        for step in self.steps:
            if name in (step.name, str(step.index + 1)):
                return step
        hint = suggestion(name, (step.name for step in self.steps if step.name))
        raise BadInput(f"flow {self.name} has no step {name!r}{hint}", field="start_step")

    def first_step(self, channel: str | None, start_step: str | None = None) -> Step:
        channel = channel or SCHEDULER_CHANNEL
        name = start_step or self.starts.get(channel)
        step = self.step_named(name) if name else self.steps[0]
        users = [each for each, start in self.starts.items() if self.step_named(start) is step]
        if users == [REMINDER_CHANNEL] and channel != REMINDER_CHANNEL:
            raise BadInput(
                f"step {step.label} is only for reminders; start channel {channel} at another",
                field="start_step",
            )
        return step


@lru_cache(maxsize=32)
def load_flow(document: str) -> Flow:
    """Of a stored version."""
    return flow_from(json.loads(document))


def flow_from(document: Data) -> Flow:
    """Checks nothing: the document comes from `checks.clean_document`."""
    shape = document.get("reminder")
    return Flow(
        name=document["name"],
        description=document.get("description", ""),
        operation=document.get("operation"),
        destructive=document.get("destructive", False),
        inputs=_inputs(document.get("inputs", {})),
        steps=tuple(_step(index, table) for index, table in enumerate(document["steps"])),
        starts=document.get("starts", {}),
        reminder=None
        if shape is None
        else ReminderShape(shape.get("variable", "reminder"), _inputs(shape.get("fields", {}))),
        schedules=tuple(document.get("schedules", ())),
    )


def _inputs(tables: Data) -> dict[str, Input]:
    return {name: Input(name, **table) for name, table in tables.items()}


def _step(index: int, table: Data) -> Step:
    kind = next(kind for kind in STEP_KINDS if kind in table)
    timeout = table.get("timeout")
    return Step(
        index=index,
        name=table.get("name"),
        kind=kind,
        action=table[kind],
        condition=table.get("if", {}),
        save_as=table.get("save_as"),
        timeout=parse_duration(timeout, "timeout") if timeout else None,
        retries=table.get("retries"),
    )
