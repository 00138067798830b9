"""A step with `for_each`. Its own task waits, and makes a task for an item as each place frees.

So a pass reads only the items that are under way, however long the list is.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import MOST_ITEMS, Step
from scheduler_tui.model.flows.inputs import as_list
from scheduler_tui.model.flows.placeholders import as_text, fill_within
from scheduler_tui.model.run import FAILURES, Reason, RunState
from scheduler_tui.model.task import Task
from scheduler_tui.planner.flows.placing import first_place
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import add_task, amend_task, move_task, same_lock
from scheduler_tui.timing.text.phrases import counted, quoted


class Total(NamedTuple):
    """What a step's items come to."""

    state: RunState
    reason: Reason
    error: str | None
    note: str
    results: list[Any]


def open_items(plan: Plan, task: Task, step: Step, variables: Data) -> Task:
    """A retry's task comes with its list, and the numbers of the items that are left."""
    given = task.given or {"items": _list_of(step, variables)}
    facts = {"given": given, "items_made": 0, "saved_bytes": 0, "pool": None}
    task = move_task(plan, task, "waiting", "items", **facts)
    for _ in range(min(step.max_parallel, len(given["items"]))):
        task = add_item(plan, task, step)
    return task


def add_item(plan: Plan, parent: Task, step: Step) -> Task:
    """The next one, if any is left. Returns the step's own task."""
    given, made = parent.given or {}, parent.items_made or 0
    numbers: Sequence[int] = given.get("left", range(1, len(given["items"]) + 1))
    if parent.stop_reason or made == len(numbers):
        return parent
    run, number = plan.run(parent.run_id), numbers[made]
    own = {"item": given["items"][number - 1]}
    if resumes := given.get("runs", {}).get(str(number)):
        own["run"] = resumes
    # Due from now, so that other schedules get their turn during a long list.
    facts = first_place(run, step) | same_lock(parent)
    add_task(plan, run, step.index, plan.now, item=number, given=own, **facts)
    return amend_task(plan, parent, items_made=made + 1)


def has_open_items(plan: Plan, parent: Task) -> bool:
    return any(t.item and t.step == parent.step for t in plan.open_tasks(parent.run_id).values())


def total_of(plan: Plan, parent: Task) -> Total:
    count = len((parent.given or {})["items"])
    items = plan.ended_items(parent.run_id, parent.step)
    results: list[Any] = [None] * count
    for item in items:
        results[item.item - 1] = (item.saved or {}).get("result")
    note = counted(count, "item")
    if failed := [item for item in items if item.state in FAILURES]:
        first = failed[0]
        value = quoted(as_text((first.given or {})["item"]))
        error = f"{len(failed):,} of {note} failed; item {first.item}, {value}: {first.error}"
        return Total(first.state, first.reason, error, note, results)
    stopped = [item.error for item in items if item.state == "cancelled"]
    if stopped or len(items) < count:
        why = parent.stop_reason or next(iter(stopped), None)
        return Total("cancelled", "stopped", why, note, results)
    return Total("succeeded", "done", None, note, results)


def _list_of(step: Step, variables: Data) -> list[Any]:
    items = as_list(fill_within(step.for_each, variables, "for_each"), "for_each")
    if len(items) > MOST_ITEMS:
        raise BadInput(
            f"has {len(items):,} items, over the limit of {MOST_ITEMS:,}; split the work",
            field="for_each",
        )
    return items
