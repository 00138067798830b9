"""Claims tasks that are ready. A claim is committed before its process is started."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from heapq import heappop, heappush
from typing import NamedTuple

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.pause import pause_at
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule, delay_of
from scheduler_tui.model.spec import JobSettings
from scheduler_tui.model.task import PAUSE, Attempt, Task
from scheduler_tui.model.team.people import run_refusal
from scheduler_tui.planner.flows.advance import end_task, fail_unstarted, finish_run
from scheduler_tui.planner.flows.approvals import time_out_approval
from scheduler_tui.planner.flows.calls import time_out_call
from scheduler_tui.planner.flows.steps import next_work
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.rules.actions import apply_rules
from scheduler_tui.planner.rules.started import tell_of_start
from scheduler_tui.planner.slots import free_slots, take_slots
from scheduler_tui.planner.tasks import move_task
from scheduler_tui.planner.work import Work, command_work
from scheduler_tui.timing.durations import brief_duration, format_duration
from scheduler_tui.timing.text.instants import format_instant

# A task that waits for one of these is due only when its timeout has passed.
_AT_DEADLINE = {"approval": time_out_approval, "flow": time_out_call}


class Claimant(NamedTuple):
    host: str
    # Its name and labels.
    targets: Collection[str]
    boot_id: str
    keeper: str
    # If it is given, the ids of the only runs that may start, with the flows that they call.
    only: Collection[int] | None = None
    is_drained: bool = False
    # For its re-runnable jobs, if other hosts could take them over.
    lease: timedelta | None = None


class Claim(NamedTuple):
    attempt: Attempt
    run: Run
    schedule: Schedule | None
    work: Work
    # Those of the run's environment.
    variables: dict[str, str]


def claim_ready(
    plan: Plan, ready: Iterable[Task], claimant: Claimant, room: int, by: datetime
) -> list[Claim]:
    """Takes up `ready` and whatever the plan makes due, oldest first, until the room is used."""
    claims: list[Claim] = []
    queue: list[tuple[datetime, int, int]] = []
    plan.newly_due += ready
    while len(claims) < room:
        while plan.newly_due:
            task = plan.newly_due.pop()
            heappush(queue, (task.due_at or task.planned_at, task.run_id, task.id))
        # Rules hear of many events at once, so that their runs get ids in one round trip. But
        # a run that a rule may replace is not started first.
        if plan.unheard and (not queue or plan.run(queue[0][1]).spec.policy.overlap == "replace"):
            apply_rules(plan)
            continue
        if not queue:
            break
        _, run_id, task_id = heappop(queue)
        current = plan.open_tasks(run_id).get(task_id)
        if current and _is_ready(plan, current, claimant, by):
            claims += filter(None, [_claim(plan, current, claimant)])
    apply_rules(plan)
    return claims


def _is_ready(plan: Plan, task: Task, claimant: Claimant, by: datetime) -> bool:
    is_ours = task.target is None or task.target in claimant.targets
    if claimant.is_drained and plan.run(task.run_id).stays_on != claimant.host:
        return False
    is_chosen = claimant.only is None or (task.root_id or task.run_id) in claimant.only
    is_due = task.due_at <= by if task.due_at else task.reason == "pool"
    return is_ours and is_chosen and is_due and task not in plan.to_book


def _claim(plan: Plan, task: Task, claimant: Claimant) -> Claim | None:
    """None if the run needs no process just now: it has then ended, or waits for something."""
    run = plan.run(task.run_id)
    if task.reason in _AT_DEADLINE:
        _AT_DEADLINE[task.reason](plan, task)
        return None
    if _put_off(plan, run, task) or _ended_unstarted(plan, run, task):
        return None
    # Those ahead in a pool's line may be waiting for the drain, which waits for this flow.
    if not take_slots(plan, run, task, goes_first=claimant.is_drained):
        return None
    if run.spec.flow:
        step_work = next_work(plan, task, claimant.host)
        return _begin_attempt(plan, task, step_work, claimant) if step_work else None
    try:
        work = command_work(run, plan.schedule(run.schedule_id), _variables(plan, run))
    except BadInput as error:
        fail_unstarted(plan, task, error)
        return None
    return _begin_attempt(plan, task, work, claimant)


def _variables(plan: Plan, run: Run) -> dict[str, str]:
    environment = plan.snapshot.environments().get(run.environment)
    return environment.variables if environment else {}


def _put_off(plan: Plan, run: Run, task: Task) -> bool:
    """A pause holds back neither a flow between two steps nor what a person just asked for."""
    if run.state == "running" or ((run.actor or run.called_by) and run.state != "waiting"):
        return False
    if pause := pause_at(plan.pauses_of(run, plan.now), plan.now):
        move_task(plan, task, task.state, "pause", waits_for=PAUSE, due_at=pause.ends_at)
        # A claim that never started has left it a slot, which other schedules need meanwhile.
        free_slots(plan, run, task, keep_turn=True)
    return pause is not None


def _ended_unstarted(plan: Plan, run: Run, task: Task) -> bool:
    spec = run.spec
    if spec.fault:
        end_task(plan, task, "failed", "could_not_start", spec.fault)
    elif run.started_at:
        return False
    elif why := _too_late(plan, run):
        missed = {"missed_count": 1, "missed_until": run.planned_at}
        finish_run(plan, run, "missed", "too_late", why, **missed)
    elif spec.data_expires and spec.data_expires <= plan.now:
        why = f"its data expired at {format_instant(spec.data_expires)}"
        end_task(plan, task, "failed", "too_late", why)
    elif why := run_refusal(plan.snapshot.team(), run, task.schedule_id):
        end_task(plan, task, "failed", "could_not_start", f"its owner is not allowed: {why}")
    else:
        return False
    return True


def _too_late(plan: Plan, run: Run) -> str | None:
    max_late = run.spec.policy.max_late
    if max_late is None or run.cause != "schedule":
        return None
    late = plan.now - run.planned_at - delay_of(run.spec)
    if late <= max_late:
        return None
    return f"it was {brief_duration(late)} late, past its max late of {format_duration(max_late)}"


def _begin_attempt(plan: Plan, task: Task, work: Work, claimant: Claimant) -> Claim:
    number = task.attempt + 1
    run = plan.run(task.run_id)
    via = _via_of(plan, run, work.job or run.spec.job)
    # Nothing could hold a remote job to a lease, so no other host takes one over.
    lease = claimant.lease if run.spec.policy.rerunnable and not via else None
    attempt = Attempt(
        id=plan.snapshot.ids.take("attempts"),
        task_id=task.id,
        schedule_id=task.schedule_id,
        root_id=task.root_id,
        run_id=task.run_id,
        step=task.step,
        item=task.item,
        number=number,
        retries_left=max(0, work.retries + 1 - number + (task.reruns or 0)),
        timeout=work.timeout,
        host=claimant.host,
        boot_id=claimant.boot_id,
        keeper=claimant.keeper,
        claimed_at=plan.now,
        lease=lease,
        renewed_at=plan.now if lease else None,
        via=via,
    )
    move_task(plan, task, "running", "started", attempt=number, wake_at=None)
    run = plan.run(task.run_id)
    earlier = run.started_at
    run = plan.change_run(run, started_at=earlier or plan.now, host=claimant.host, pid=None)
    if earlier is None:
        tell_of_start(plan, run)
    schedule = plan.schedule(run.schedule_id)
    return Claim(plan.add_attempt(attempt), run, schedule, work, _variables(plan, run))


def _via_of(plan: Plan, run: Run, job: JobSettings) -> Data | None:
    """Its handle is committed before it starts, so that any later loop can find it."""
    if job.via is None:
        return None
    # Somebody is watching a trial, and wants to hear at once of a host that does not answer.
    options = job.via_option | {"patience": "1s"} if run.cause == "test" else job.via_option
    handle = f"scheduler-{run.id}-{plan.context.random_word()}"
    return {
        "via": job.via,
        "handle": handle,
        "options": options,
        "user": job.user,
        "path": job.path,
    }
