"""How a runner starts a schedule: it leaves a request, of which a loop makes the run."""

import json
import time
from dataclasses import replace

from scheduler_tui.errors import Conflict, NotAllowed, NotFound
from scheduler_tui.model.data import Data, parse_data
from scheduler_tui.model.fields.spec_input import with_values
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.request import Request
from scheduler_tui.model.starts.run_key import occurrence_of
from scheduler_tui.planner.admission import new_run_of
from scheduler_tui.planner.ending import end_run
from scheduler_tui.workspace.access import authorize_start
from scheduler_tui.workspace.lookup import Ref, find_run, find_schedule
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.runs.hook_calls import require_may_call
from scheduler_tui.workspace.runs.keys import run_once, run_with_key
from scheduler_tui.workspace.workspace import Workspace

_POLL = 0.05


def request_run(ws: Workspace, ref: Ref, values: object, key: str | None) -> Run | Request:
    """The run, if one has that key already. The checks here only tell of a refusal sooner."""
    schedule, data = find_schedule(ws, ref), with_values({}, values or {})
    if earlier := _check(ws, schedule, data, key):
        return earlier
    request = ws.store.requests.leave(
        Request(
            schedule_id=schedule.id,
            actor=ws.actor,
            data=json.dumps(data),
            key=key,
            change_ref=ws.change_ref,
            reason=ws.reason,
        )
    )
    if request is None:
        raise Conflict(ws.store.info().sealed or "is sealed", field="store")
    ws.spool.wake_all()
    return request


def await_answer(ws: Workspace, request: Request, seconds: float) -> Run | None:
    """None if no loop has taken it up in that time. Raises if one has refused it."""
    deadline = time.monotonic() + seconds
    while (current := ws.store.requests.get(request.id)) and current.run_id is None:
        if time.monotonic() >= deadline:
            return None
        time.sleep(_POLL)
    if not (current and current.run_id):
        raise NotFound("the store has kept no run of this request; see `scheduler runs`")
    run = find_run(ws, current.run_id)
    if run.state == "skipped" and run.reason == "not_allowed":
        raise NotAllowed(f"run {run.id} was skipped, because {run.error}")
    return run


def expected_run(ws: Workspace, request: Request) -> Run:
    """What is known of the run before a loop has made it. It has no id yet."""
    schedule = find_schedule(ws, request.schedule_id)
    return Run(
        schedule_id=schedule.id,
        name=schedule.name,
        environment=schedule.environment,
        qualifier=schedule.qualifier,
        owner=request.actor,
        actor=request.actor,
        spec=schedule.spec,
        cause="manual",
        occurrence=request.key and occurrence_of(request.key),
        planned_at=ws.now(),
    )


def grant_request(ws: Workspace, request: Request) -> None:
    """In a loop's transaction. The run has the schedule's settings, and only the request's data."""
    asker = replace(ws, actor=request.actor).noting(request.change_ref, request.reason)
    schedule, data = find_schedule(ws, request.schedule_id), parse_data(request.data, "set")
    run = _check(asker, schedule, data, request.key)
    run = run or run_once(asker, schedule.id, data, request.key)[0]
    ws.store.requests.update(request, run_id=run.id, data="{}")


def refuse_request(ws: Workspace, request: Request, why: str) -> None:
    """It goes on record as a skipped run. That has no key, so the runner can ask again."""
    schedule, asker = find_schedule(ws, request.schedule_id), request.actor
    with planning(ws) as plan:
        run = new_run_of(plan, schedule, "manual", plan.now, owner=asker, actor=asker)
        end_run(plan, run, "skipped", "not_allowed", f"the request of {asker} was refused: {why}")
    ws.store.requests.update(request, run_id=run.id, data="{}")


def _check(ws: Workspace, schedule: Schedule, data: Data, key: str | None) -> Run | None:
    """Gives the run that has the key, if there is one."""
    authorize_start(ws, schedule)
    if earlier := run_with_key(ws, schedule.id, key):
        return earlier
    require_may_call(ws, schedule, data, "set")
    return None
