"""What a person can do with runs: start one now, try settings out, stop, resume and retry."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.model import limits
from scheduler_tui.model.fields.spec_input import with_values
from scheduler_tui.model.run import FAILURES, Cause, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Overlap, Policy, Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.planner.admission import admit, new_run
from scheduler_tui.planner.flows.retries import go_on_from
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.rules.lineage import rules_behind
from scheduler_tui.planner.stops import request_stop
from scheduler_tui.planner.waits import resume
from scheduler_tui.timing.occurrences import count_between, last_between
from scheduler_tui.workspace.access import authorize, authorize_start
from scheduler_tui.workspace.flows.progress import flow_followed, outermost_run
from scheduler_tui.workspace.lookup import Ref, calling_run, find_run, find_schedule, schedule_of
from scheduler_tui.workspace.planning import carry_out, planning
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.workspace import Workspace


def run_now(
    ws: Workspace, ref: Ref, values: object = None, cause: Cause = "manual", **facts: Any
) -> Run:
    """Works in every status and moves nothing. `values` are added to this run's data."""
    with starting_by_hand(ws) as now:
        schedule = _runnable(ws, ref)
        authorize_start(ws, schedule)
        spec = schedule.spec
        if values:
            spec = replace(spec, data=with_values(spec.data, values))
        spec = _fit_to_run(ws, spec, reminder=schedule.kind == "reminder")
        (run,) = _admit(ws, spec, cause, [now], **_of(schedule), **facts)
        return _asked_for(ws, "run", run)


def try_out(ws: Workspace, spec: Spec) -> Run:
    """Runs settings that need not be saved, as the loop would. It leaves no event behind."""
    with starting_by_hand(ws) as now:
        authorize(ws, spec)
        spec = _fit_to_run(ws, spec)
        spec = replace(spec, policy=Policy(timeout=spec.policy.timeout, pool=spec.policy.pool))
        return _asked_for(ws, "try", _admit(ws, spec, "test", [now])[0])


def stop_run(ws: Workspace, ref: Ref) -> Run:
    """A flow's cleanup still runs, unless this is the second stop."""
    with ws.transaction():
        run = find_run(ws, ref)
        _authorize_run(ws, run, run.spec)
        if run.ended:
            raise Conflict(f"run {run.id} has already ended ({run.state})")
        why, is_second = f"stopped by {ws.actor}", run.stop_reason is not None
        return _asked_for(ws, "stop", carry_out(ws, request_stop, run, why, cleanup_too=is_second))


def resume_run(ws: Workspace, ref: Ref) -> Run:
    """Cuts a wait short, or the delay before another attempt."""
    with starting_by_hand(ws):
        run = find_run(ws, ref)
        _authorize_run(ws, run, run.spec)
        tasks = ws.store.tasks.open_of(run.id)
        if not any(task.wake_at for task in tasks):
            if any(task.reason == "approval" for task in tasks):
                raise Conflict(f"run {run.id} needs an answer; use `scheduler approve` or `reject`")
            raise Conflict(f"run {run.id} is not waiting ({run.state})")
        return _asked_for(ws, "resume", carry_out(ws, resume, run))


def retry_run(ws: Workspace, ref: Ref, from_step: str | None = None) -> Run:
    """Makes a new run with the old one's planned time and data, and takes that off the inbox.

    It uses the schedule's settings as they are now, so that a mended command takes effect.
    A flow repeats only what failed and what follows it, and all from `from_step` on.
    """
    with starting_by_hand(ws) as now:
        old = find_run(ws, ref)
        also = _step_to_repeat(ws, old, from_step)
        if old.state not in (*FAILURES, "cancelled") and (also is None or not old.ended):
            raise Conflict(f"run {old.id} has not failed ({old.state}); use `scheduler run`")
        if old.called_by:
            raise Conflict(f"retry run {outermost_run(ws, old).id}, which called run {old.id}")
        if old.cause == "test" and old.spec.flow:
            raise Conflict(f"run {old.id} was only a test; test the flow again")
        schedule = schedule_of(ws, old)
        spec = old.spec
        if schedule and not schedule.spec.fault and schedule.spec.flow == spec.flow:
            current = schedule.spec
            # An expiry that was set for other data says nothing of this run's.
            expires = current.data_expires if current.data == spec.data else spec.data_expires
            spec = replace(current, data=spec.data, data_expires=expires, env=spec.env)
        _authorize_run(ws, old, spec)
        ws.store.runs.update(old, in_inbox=False)
        with planning(ws) as plan:
            facts = _lineage(ws, plan) | {"schedule_id": old.schedule_id, "parent_run": old.id}
            facts["qualifier"] = old.qualifier
            run = new_run(plan, spec, "retry", old.planned_at, ws.actor, actor=ws.actor, **facts)
            if spec.flow:
                go_on_from(plan, run, old, also)
            if not (run := plan.run(run.id)).ended:
                run = admit(plan, run, "queue", due_at=now)
        if run.ended:
            why = run.error or "no step would run"
            raise Conflict(f"run {old.id} cannot be retried now: {why}")
        return _asked_for(ws, "retry", run)


def backfill(ws: Workspace, ref: Ref, start: datetime, end: datetime) -> list[Run]:
    """Runs each past occurrence from `start` until before `end`, with its own planned time."""
    with starting_by_hand(ws) as now:
        schedule = _runnable(ws, ref)
        authorize(ws, schedule.spec)
        times = backfill_times(schedule, start, end, now)
        runs = _admit(ws, schedule.spec, "backfill", times, "queue", **_of(schedule))
        _asked_for(ws, "backfill", runs[0])
        return runs


def backfill_times(
    schedule: Schedule, start: datetime, end: datetime, now: datetime
) -> list[datetime]:
    if schedule.kind != "repeat":
        raise BadInput(f"{schedule.ref} is not a repeat; use `scheduler run`", field="schedule")
    if end <= start:
        raise BadInput("must be after --from", field="to")
    when, span = schedule.spec.when, (start - INSTANT, min(end - INSTANT, now))
    count = count_between(when, *span) if start <= now else 0
    if not count:
        raise BadInput(f"{schedule.ref} has no past occurrence in that time", field="from")
    if count > limits.QUEUE_LENGTH:
        raise BadInput(
            f"that is {count:,} runs, over the {limits.QUEUE_LENGTH:,} that can queue;"
            " take a shorter time",
            field="from",
        )
    return last_between(when, *span, count)


@contextmanager
def starting_by_hand(ws: Workspace) -> Iterator[datetime]:
    """A sealed store would keep the run queued, to start whenever somebody unseals it."""
    with ws.transaction() as now:
        if sealed := ws.store.info().sealed:
            raise Conflict(sealed, field="store")
        yield now


def _authorize_run(ws: Workspace, run: Run, spec: Spec) -> None:
    """A flow's run stays with the version that it began with, whatever is deployed since."""
    authorize(ws, replace(spec, pin=run.version or spec.pin))


def _runnable(ws: Workspace, ref: Ref) -> Schedule:
    schedule = find_schedule(ws, ref)
    if schedule.spec.fault:
        raise Conflict(f"{schedule.ref}: {schedule.spec.fault}; restore it from its history")
    return schedule


def _fit_to_run(ws: Workspace, spec: Spec, *, reminder: bool = False) -> Spec:
    """A person is told at once what a flow lacks, rather than by a failed run."""
    if not spec.flow:
        return spec
    from scheduler_tui.workspace.flows.compatibility import check_fit, with_typed_data

    check_fit(ws, spec, reminder=reminder)
    return spec if reminder else with_typed_data(ws, spec)


def _admit(
    ws: Workspace,
    spec: Spec,
    cause: Cause,
    times: list[datetime],
    overlap: Overlap | None = None,
    **facts: Any,
) -> list[Run]:
    """The run belongs to whoever asked for it."""
    with planning(ws) as plan:
        facts |= _lineage(ws, plan)
        plan.snapshot.ids.expect("runs", len(times))
        runs = (new_run(plan, spec, cause, at, ws.actor, actor=ws.actor, **facts) for at in times)
        return [admit(plan, run, overlap) for run in runs]


def _lineage(ws: Workspace, plan: Plan) -> dict[str, Any]:
    """For a run that a job asks for. The rules are kept with it, as a retry has another parent."""
    if caller := calling_run(ws):
        return {"lineage": tuple(sorted(rules_behind(plan, caller))), "parent_run": caller.id}
    return {}


def _step_to_repeat(ws: Workspace, run: Run, name: str | None) -> int | None:
    if name is None:
        return None
    if flow := flow_followed(ws, run):
        return flow.step_named(name, "from").index
    raise BadInput(f"run {run.id} has no steps; leave it out", field="from")


def _of(schedule: Schedule) -> dict[str, Any]:
    own = {"schedule_id": schedule.id, "qualifier": schedule.qualifier}
    return own | {"parent_run": schedule.booked_by}


def _asked_for(ws: Workspace, action: str, run: Run) -> Run:
    """Acting on a run changes no settings, so history has it only to keep a reference or reason."""
    if ws.change_ref or ws.reason:
        record_change(ws, action, run.ref, None, {"run": run.id})
    return run
