"""The one way that a run begins, whoever asked for it: it is stored, and meets its overlap."""

from datetime import datetime
from typing import Any

from scheduler_tui.model import limits
from scheduler_tui.model.run import Cause, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import overlap_key
from scheduler_tui.model.spec import Overlap, Spec
from scheduler_tui.workspace.ending import end_run, request_stop
from scheduler_tui.workspace.workspace import Workspace


def draft_run(spec: Spec, cause: Cause, planned_at: datetime, owner: str, **facts: Any) -> Run:
    """A run that is not stored yet. `facts` are other fields of it."""
    return Run(
        name=spec.name,
        environment=spec.env,
        owner=owner,
        spec=spec,
        cause=cause,
        planned_at=planned_at,
        target=spec.job.host,
        **{"due_at": planned_at, **facts},
    )


def draft_for(
    schedule: Schedule, cause: Cause, planned_at: datetime, spec: Spec | None = None, **facts: Any
) -> Run:
    facts = {"schedule_id": schedule.id, "parent_run": schedule.booked_by, **facts}
    return draft_run(spec or schedule.spec, cause, planned_at, schedule.owner, **facts)


def admit(ws: Workspace, draft: Run, overlap: Overlap | None = None) -> Run:
    """Returns the run queued, or else skipped with the reason. `overlap` overrides the policy."""
    store = ws.store
    run = store.runs.add(draft)
    key = overlap_key(run)
    if key is None or store.slots.take(key, 1, run.id):
        return run
    (holder,) = store.slots.holders(key)
    overlap = overlap or run.spec.policy.overlap
    if overlap == "skip":
        return end_run(ws, run, "skipped", f"run {holder} was still going")
    if overlap == "queue" and store.runs.count_blocked(key) >= limits.QUEUE_LENGTH:
        reason = f"run {holder} was still going, with {limits.QUEUE_LENGTH:,} runs queued behind it"
        return end_run(ws, run, "skipped", reason)
    replaced = []
    if overlap == "replace":
        # One that is back from a wait does not count as going.
        replaced = [each for each in store.runs.blocked_on(key) if each.state == "queued"]
        replaced += filter(None, [store.runs.get(holder)])
    run = store.runs.update(run, blocked=key, due_at=None)
    for earlier in replaced:
        request_stop(ws, earlier, f"replaced by run {run.id}")
    return (replaced and store.runs.get(run.id)) or run
