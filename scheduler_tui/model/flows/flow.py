"""A flow: typed inputs, and steps that each need some of the others."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from functools import cached_property, lru_cache
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from typing import Any, Literal, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.frozen import frozen
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.job_table import OF_A_STEP
from scheduler_tui.model.fields.values import suggestion
from scheduler_tui.model.flows.inputs import Input
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.timing.durations import parse_duration
from scheduler_tui.timing.text.phrases import some_of

StepKind = Literal["run", "http", "wait_for", "wait_until", "remind", "date", "flow", "approve"]
STEP_KINDS: tuple[StepKind, ...] = get_args(StepKind)
RunsWhen = Literal["succeeded", "failed", "always"]

MOST_ITEMS = 10_000
MOST_PARALLEL = 1000
USUAL_PARALLEL = 16
# How many flows may stand one inside another, counting the outermost.
DEEPEST_CALL = 5

SCHEDULER_CHANNEL = "scheduler"
REMINDER_CHANNEL = "reminder"
BUILT_IN_NAMES = ("schedule", "state", "reminder", "is_test", "env")


@frozen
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
    # The indexes of the steps that must end first.
    needs: tuple[int, ...]
    when: RunsWhen
    continue_on_error: bool
    host: str | None
    pool: str | None
    # A list, or a placeholder for one.
    for_each: list[Any] | str | None
    max_parallel: int
    # For `flow`.
    data: Data
    # For `approve`. With no approvers, any member may answer.
    approvers: tuple[str, ...]
    fields: dict[str, Input]
    starter_may_approve: bool
    # Its own limits and exit codes.
    settings: Data
    # Both may have placeholders.
    via: str | None
    via_option: dict[str, str]

    def job(self, schedules: JobSettings) -> JobSettings:
        """The schedule's settings hold wherever it has none of its own."""
        return replace(schedules, **self.settings) if self.settings else schedules

    @property
    def is_cleanup(self) -> bool:
        return self.when != "succeeded"

    @property
    def label(self) -> str:
        return self.name or f"{self.index + 1} ({self.kind})"

    @property
    def ref(self) -> str:
        """What a person types for it."""
        return self.name or str(self.index + 1)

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
        if self.kind == "approve":
            return f"approve: {text}"
        return text if self.kind == "run" else f"{self.kind.replace('_', ' ')} {text}"


@frozen
class ReminderShape:
    """The `[reminder]` table: what a reminder's run calls its data, and which fields it expects."""

    variable: str
    fields: dict[str, Input]


@frozen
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

    @cached_property
    def in_order(self) -> tuple[Step, ...]:
        """Each step after those that it needs, and otherwise as in the file."""
        sorter = TopologicalSorter({step.index: step.needs for step in self.steps})
        sorter.prepare()
        ready: list[int] = []
        order = []
        while sorter.is_active():
            for index in sorter.get_ready():
                heappush(ready, index)
            order.append(self.steps[heappop(ready)])
            sorter.done(order[-1].index)
        return tuple(order)

    @cached_property
    def is_chain(self) -> bool:
        """Whether only one thing ever happens at a time, in the order of the file."""
        return all(
            step.needs == _the_step_before(step.index) and step.for_each is None
            for step in self.steps
        )

    def needs_of(self, step: Step) -> list[str]:
        return [self.steps[index].ref for index in step.needs]

    def before(self, step: Step) -> list[Step]:
        """All that it needs, directly or not, in order."""
        needed, found = set(step.needs), []
        for each in reversed(self.in_order):
            if each.index in needed:
                needed.update(each.needs)
                found.append(each)
        return found[::-1]

    def onward_from(self, indexes: Collection[int]) -> set[int]:
        """These steps, and all that need them, directly or not."""
        found = set(indexes)
        for step in self.in_order:
            if not found.isdisjoint(step.needs):
                found.add(step.index)
        return found

    def uses_output_of(self, step: Step) -> bool:
        """Whether a later step names the text that it saves, and not only how it ended."""
        later = (self.steps[index] for index in self.onward_from([step.index]) - {step.index})
        texts = repr(
            [
                (each.action, each.condition, each.for_each, each.data, each.via, each.via_option)
                for each in later
            ]
        )
        return bool(re.search(rf"(?<![^\W_]){step.save_as}([._](output|body|\d)| ?}})", texts))

    def step_named(self, name: str, field: str = "start_step") -> Step:
        """By its name, or by its number from 1."""
        for step in self.steps:
            if name in (step.name, str(step.index + 1)):
                return step
        refs = [step.ref for step in self.steps]
        hint = suggestion(name, refs) or f"; it has {some_of(refs, 8)}"
        raise BadInput(f"flow {self.name} has no step {name!r}{hint}", field=field)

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

    def steps_to_run(self, channel: str | None, start_step: str | None = None) -> set[int]:
        """All of them, unless it is to begin at one: then that one, and what follows it."""
        first = self.first_step(channel, start_step)
        if not (start_step or (channel or SCHEDULER_CHANNEL) in self.starts):
            return {step.index for step in self.steps}
        return self.onward_from([first.index])


@lru_cache(maxsize=32)
def load_flow(document: str) -> Flow:
    """Of a stored version."""
    return flow_from(json.loads(document))


def flow_from(document: Data) -> Flow:
    """Checks nothing: the document comes from `checks.clean_document`."""
    shape, tables = document.get("reminder"), document["steps"]
    indexes = {table.get("name"): index for index, table in enumerate(tables)}
    return Flow(
        name=document["name"],
        description=document.get("description", ""),
        operation=document.get("operation"),
        destructive=document.get("destructive", False),
        inputs=_inputs(document.get("inputs", {})),
        steps=tuple(_step(index, table, indexes) for index, table in enumerate(tables)),
        starts=document.get("starts", {}),
        reminder=None
        if shape is None
        else ReminderShape(shape.get("variable", "reminder"), _inputs(shape.get("fields", {}))),
        schedules=tuple(document.get("schedules", ())),
    )


def _inputs(tables: Data) -> dict[str, Input]:
    return {name: Input(name, **table) for name, table in tables.items()}


def _the_step_before(index: int) -> tuple[int, ...]:
    return (index - 1,) if index else ()


def _step(index: int, table: Data, indexes: dict[str, int]) -> Step:
    kind = next(kind for kind in STEP_KINDS if kind in table)
    timeout, needs = table.get("timeout"), table.get("needs")
    return Step(
        index=index,
        name=table.get("name"),
        kind=kind,
        action=table[kind],
        condition=table.get("if", {}),
        save_as=table.get("save_as"),
        timeout=parse_duration(timeout, "timeout") if timeout else None,
        retries=table.get("retries"),
        needs=_the_step_before(index) if needs is None else tuple(indexes[n] for n in needs),
        when=table.get("when", "succeeded"),
        continue_on_error=table.get("continue_on_error", False),
        host=table.get("host"),
        pool=table.get("pool"),
        for_each=table.get("for_each"),
        max_parallel=table.get("max_parallel", USUAL_PARALLEL),
        data=table.get("data", {}),
        approvers=tuple(table.get("approvers", ())),
        fields=_inputs(table.get("fields", {})),
        starter_may_approve=table.get("starter_may_approve", True),
        via=table.get("via"),
        via_option=table.get("via_option", {}),
        settings={each.name: table[each.name] for each in OF_A_STEP if each.name in table},
    )
