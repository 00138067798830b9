"""The `approve` step. It holds no process, and only a person's yes lets it pass."""

from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import Step
from scheduler_tui.model.flows.placeholders import fill
from scheduler_tui.model.task import BEGINNING, Task
from scheduler_tui.planner.flows.advance import end_task
from scheduler_tui.planner.flows.lookup import at_step, callers_of, step_of
from scheduler_tui.planner.flows.placing import let_go
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.tasks import make_due, move_task
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.instants import format_instant


def ask(plan: Plan, task: Task, step: Step, variables: Data) -> None:
    question = fill(step.action, variables, "approve")
    outermost = callers_of(plan, plan.run(task.run_id))[-1]
    # Whoever started a run that this one retries has also had a say in what is asked.
    earlier = (plan.steps(outermost.id)[BEGINNING].given or {}).get("starters", ())
    given = {"question": question, "starters": sorted({outermost.owner, *earlier})}
    deadline = plan.now + step.timeout if step.timeout else None
    facts = {"given": given, "note": question, "target": outermost.spec.job.host}
    let_go(plan, move_task(plan, task, "waiting", "approval", due_at=deadline, **facts))
    if outermost.cause != "test":
        how = f"`scheduler approve {outermost.id}` or `scheduler reject {outermost.id}`"
        message = f"{outermost.ref} waits for approval: {question} Answer with {how}"
        plan.add_event("approval", message, outermost)


def approve(plan: Plan, task: Task, actor: str, values: Data) -> None:
    """It then goes on as from any wait, so a pause and its schedule's turn still hold."""
    answer = {"by": actor, "at": format_instant(plan.now), "fields": values}
    given = (task.given or {}) | {"answer": answer}
    make_due(plan, task, plan.now, given=given, note=f"approved by {actor}", wake_at=plan.now)


def pass_approval(plan: Plan, task: Task) -> None:
    answer = (task.given or {})["answer"]
    end_task(plan, task, "succeeded", "done", result=answer, variables=answer["fields"])


def reject(plan: Plan, task: Task, actor: str, why: str | None) -> None:
    words = f"rejected by {actor}" + (f": {why}" if why else "")
    end_task(plan, task, "failed", "rejected", at_step(step_of(plan, task), task, words))


def time_out_approval(plan: Plan, task: Task) -> None:
    step = step_of(plan, task)
    words = f"nobody answered within {format_duration(step.timeout)}" if step.timeout else ""
    end_task(plan, task, "timed_out", "timeout", at_step(step, task, words))
