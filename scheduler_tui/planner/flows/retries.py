"""Sets a new run up to repeat what failed in an old one, and what follows it."""

from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.graph import spoils
from scheduler_tui.model.run import FAILURES, Run
from scheduler_tui.model.task import BEGINNING, Task
from scheduler_tui.planner.flows.advance import advance, queue_step, record_step
from scheduler_tui.planner.flows.lookup import flow_of_run
from scheduler_tui.planner.flows.variables import saved_by
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import add_task


def go_on_from(plan: Plan, run: Run, old: Run, also: int | None = None, **lock: Any) -> None:
    """`run` has no task yet. `also` is a step to repeat, with what follows it, in any case."""
    before = plan.steps(old.id)
    given = (before[BEGINNING].given if BEGINNING in before else None) or {}
    given = given | {"starters": sorted({*given.get("starters", ()), old.owner})}
    if not old.version:
        target = run.target or run.spec.job.host
        add_task(plan, run, BEGINNING, plan.now, target, given=given, **lock)
        return
    flow = flow_of_run(plan, old)
    if also is not None and also in given.get("left_out", ()):
        # It would run without the steps that it needs, which may hold an approval.
        words = f"run {old.id} left step {flow.steps[also].label} out; use `scheduler run`"
        raise BadInput(words, field="from")
    done = {index for index, task in before.items() if not spoils(flow.steps[index], task.state)}
    unfinished = {step.index for step in flow.steps} - done
    again = flow.onward_from(unfinished if also is None else {*unfinished, also})
    facts = {"state": "succeeded", "reason": "done", "finished_at": plan.now, **lock}
    inputs = before[BEGINNING].saved
    first = add_task(plan, run, BEGINNING, None, None, saved=inputs, given=given, **facts)
    note = f"kept from run {old.id}"
    if flow.is_chain and also is None:
        note = f"before the step at which run {old.id} ended"
    for step in flow.steps:
        if step.index not in again:
            saved = before[step.index].saved
            record_step(plan, run, step.index, first, "before_start", note=note, saved=saved)
    variables = saved_by(plan.steps(run.id), flow.in_order)
    kept = {"next_state": old.next_state, "counts": old.counts}
    run = plan.change_run(run, version=old.version, variables=variables, **kept)
    for step in flow.steps:
        # Part of its work stands, unless something before it is done again.
        is_first = step.index in again and step.index != also and again.isdisjoint(step.needs)
        task = before.get(step.index)
        if is_first and task and task.given and step.kind != "approve":
            queue_step(plan, run, step, first, _what_is_left(plan, run, task, first))
    advance(plan, first, flow)


def _what_is_left(plan: Plan, run: Run, task: Task, beside: Task) -> Data | None:
    """Of a flow that the step called, or of its items. Those that are done are copied."""
    given = task.given or {}
    if "items" not in given:
        return given
    left = dict.fromkeys(range(1, len(given["items"]) + 1))
    runs = dict(given.get("runs", {}))
    for item in plan.ended_items(task.run_id, task.step):
        if item.state not in (*FAILURES, "cancelled"):
            del left[item.item]
            copied = {"item": item.item, "given": item.given, "saved": item.saved}
            record_step(plan, run, task.step, beside, "before_start", **copied)
        elif called := (item.given or {}).get("run"):
            runs[str(item.item)] = called
    return {"items": given["items"], "left": list(left), "runs": runs}
