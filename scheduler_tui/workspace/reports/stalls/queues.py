"""Runs that wait: for a loop, for a slot, or for nothing at all."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from scheduler_tui.model.alerts.stall import Queue, Stall
from scheduler_tui.model.run import FAILURES, Run, RunFilter, RunState
from scheduler_tui.model.schedule import delay_of
from scheduler_tui.model.slot import pool_of
from scheduler_tui.model.task import ADMISSION
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import pauses_over, schedule_of
from scheduler_tui.workspace.reports.stalls.loops import Loops, unexplained
from scheduler_tui.workspace.runs.queue import ahead_of, served, size_of
from scheduler_tui.workspace.workspace import Workspace

# How many stalls of one sort are told, and how many runs at the head of a queue are read.
MOST = 5
# With this many occurrences of each schedule in a queue, it is not keeping up.
_PILE = 10
_BEGUN: tuple[RunState, ...] = ("running", "retrying", "succeeded", *FAILURES)


def stalls_of_runs(ws: Workspace, loops: Loops) -> Iterator[Stall]:
    waits, now = ws.store.waits, ws.now()
    for queue in waits.for_loops(now, MOST):
        if first := _longest_wait(ws, waits.first_for_loop(now, queue.key, MOST)):
            run, since = first
            others = f" and {counted(queue.size - 1, 'other')} are" if queue.size > 1 else " is"
            what = f"run {run.id} of {run.ref}{others} due"
            yield loops.explain(what, since, run.environment, queue.key, run.stays_on)
    for queue in waits.for_slots(now, MOST):
        yield from _behind_slot(ws, loops, queue)
    yield from _skipping(ws, loops)
    if first := _longest_wait(ws, waits.for_nothing()[:MOST]):
        run, since = first
        yield unexplained(f"run {run.id} of {run.ref} is {run.state} and does not go on", since)


def _behind_slot(ws: Workspace, loops: Loops, queue: Queue) -> Iterator[Stall]:
    key = queue.key or ""
    first = _longest_wait(ws, ws.store.waits.first_for_slot(ws.now(), key, MOST))
    holders = ws.store.runs.several(served(ws, key))
    tasks = ws.store.tasks.open_of(first[0].id) if first else []
    task = next((each for each in tasks if each.waits_for == key), None)
    # The queue may have moved on between two reads.
    if first is None or task is None:
        return
    run, since = first
    if task.waits_for == ADMISSION or (pool_of(key) and not ahead_of(ws, task)):
        # Its turn has come, and no loop has taken it up.
        what = f"run {run.id} of {run.ref} is due"
        yield loops.explain(what, since, run.environment, task.target, run.stays_on)
        return
    runs, pool = counted(queue.size, "run"), pool_of(key)
    waiting = f"{runs} of {run.ref}" if queue.schedules == 1 else runs
    waiting += " waits" if queue.size == 1 else " wait"
    if len(holders) < size_of(ws, key) or any(each.ended for each in holders):
        yield unexplained(f"{waiting} for a turn that is free", since)
        return
    loops.blame({each.host if each.executing else None for each in holders}, queue.size)
    holder, is_pile = holders[0], queue.occurrences >= _PILE * max(1, queue.schedules)
    if pool:
        message = f"{waiting} for pool {pool}, which is full"
        remedy = f"run `scheduler pool set {pool} N`, or `scheduler stop {holder.id}`"
        # A pool is there to make runs wait, so an alert on lag must not hear of every wait.
        yield Stall("pool", message, remedy, since, needs_action=is_pile, lags=is_pile)
    else:
        if run.cause == holder.cause == "retry" and holder.state == "queued":
            # Resubmitted together: only the first knows when, as the others keep old times.
            since = max(since, waiting_since(ws, holder))
        message = f"{waiting} behind run {holder.id}, which is still {holder.state}"
        yield Stall("overlap", message, _overlap_remedy(holder), since, needs_action=is_pile)


def _skipping(ws: Workspace, loops: Loops) -> Iterator[Stall]:
    """Under the usual overlap policy, a run that hangs has every later one skipped."""
    for ids in ws.store.waits.skipped_behind(MOST):
        if len(pair := ws.store.runs.several(ids)) == 2:
            holder, skipped = pair
            loops.blame({holder.host if holder.executing else None}, 0)
            message = f"{holder.ref} is being skipped, as run {holder.id} is still {holder.state}"
            since = skipped.finished_at or skipped.planned_at
            remedy = _overlap_remedy(holder)
            yield Stall("overlap", message, remedy, since, needs_action=False, lags=False)


def _overlap_remedy(holder: Run) -> str:
    return f"run `scheduler stop {holder.id}`, or give it a --timeout or another --overlap"


def _longest_wait(ws: Workspace, ids: Sequence[int]) -> tuple[Run, datetime] | None:
    waits = [(run, waiting_since(ws, run)) for run in ws.store.runs.several(ids)]
    return min(waits, key=lambda wait: wait[1], default=None)


def waiting_since(ws: Workspace, run: Run) -> datetime:
    """Its planned time is too early for a backfill, a later step, or one that was paused."""
    planned = run.planned_at + delay_of(run.spec) if run.cause == "schedule" else run.planned_at
    times = [planned, *(task.finished_at for task in ws.store.tasks.steps_of(run.id))]
    # What another branch is still waiting for says nothing of this one.
    own = (at for task in ws.store.tasks.open_of(run.id) for at in (task.due_at, task.wake_at))
    times += [at for at in own if at and at <= ws.now()]
    times += [attempt.finished_at for attempt in ws.store.attempts.of_run(run.id)]
    if run.cause in ("backfill", "retry") and run.schedule_id:
        # When it was asked for is not stored, so it counts from when its schedule last moved.
        begun = ws.store.runs.find(RunFilter(schedule_id=run.schedule_id, states=_BEGUN), 1)
        times += [each.finished_at or each.started_at for each in begun]
    if not run.actor and (schedule := schedule_of(ws, run)):
        ends = (pause.ends_at for pause in pauses_over(ws, schedule, planned))
        times += [end for end in ends if end <= ws.now()]
    return max(filter(None, times))
