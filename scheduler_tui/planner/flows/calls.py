"""The `flow` step: it starts a run of another flow, and is `running` until that has ended."""

from dataclasses import replace

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data, check_data
from scheduler_tui.model.flows.flow import DEEPEST_CALL, Step
from scheduler_tui.model.flows.placeholders import fill_within
from scheduler_tui.model.run import Run
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.task import BEGINNING, Task
from scheduler_tui.planner.admission import new_run
from scheduler_tui.planner.flows.lookup import at_step, callers_of, deployed_beside, step_of
from scheduler_tui.planner.flows.placing import let_go, own_place
from scheduler_tui.planner.flows.retries import go_on_from
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.stops import request_stop
from scheduler_tui.planner.tasks import add_task, move_task
from scheduler_tui.timing.durations import format_duration


def call_flow(plan: Plan, task: Task, step: Step, variables: Data) -> None:
    run = plan.run(task.run_id)
    if len(callers_of(plan, run)) >= DEEPEST_CALL:
        raise BadInput(f"would stand more than {DEEPEST_CALL} flows deep", field="flow")
    spec, given = _spec_for(plan, run, step, variables), task.given or {}
    # In a retry, the flow goes on from where it failed.
    old = plan.find_run(given["run"]) if "run" in given else None
    called = new_run(
        plan,
        spec,
        "test" if run.cause == "test" else "flow",
        run.planned_at,
        run.owner,
        actor=run.actor,
        parent_run=run.id,
        called_by=task.id,
        target=None if step.host else run.target,
    )
    deadline = plan.now + step.timeout if step.timeout else None
    facts = {"given": given | {"run": called.id}, "note": f"run {called.id}", "target": None}
    let_go(plan, move_task(plan, task, "running", "flow", due_at=deadline, **facts))
    lock = {"schedule_id": task.schedule_id, "root_id": task.root_id or run.id}
    if old:
        go_on_from(plan, called, old, **lock)
    else:
        add_task(plan, called, BEGINNING, plan.now, called.target or spec.job.host, **lock)


def time_out_call(plan: Plan, task: Task) -> None:
    """The step ends when the flow has, which is after that flow's cleanup."""
    step = step_of(plan, task)
    why = f"it ran past its timeout of {format_duration(step.timeout)}" if step.timeout else ""
    task = move_task(plan, task, "running", "flow", error=at_step(step, task, why))
    request_stop(plan, plan.run((task.given or {})["run"]), why)


def _spec_for(plan: Plan, run: Run, step: Step, variables: Data) -> Spec:
    """It has its caller's settings. An input that `data` lacks comes from a variable so named."""
    place, spec = own_place(step, variables), run.spec
    spec = replace(
        spec,
        name=step.action,
        flow=step.action,
        pin=None,
        start_step=None,
        channel=None,
        data_expires=None,
        policy=replace(spec.policy, pool=place.get("pool", spec.policy.pool)),
        job=replace(spec.job, host=place.get("target", spec.job.host)),
    )
    wanted = (*deployed_beside(plan, run, step.action).inputs, "item")
    data = {name: variables[name] for name in wanted if name in variables}
    return replace(spec, data=check_data(data | fill_within(step.data, variables, "data")))
