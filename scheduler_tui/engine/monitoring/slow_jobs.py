"""Tells, once, of a run whose job has gone well beyond its usual time."""

from collections.abc import Collection
from datetime import timedelta
from functools import partial

from scheduler_tui.engine.isolation import failure_of
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.reports.health import SLOW_MARGIN, median, slow_after
from scheduler_tui.model.task import Attempt
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.workspace import Workspace


def tell_of_slow(
    ws: Workspace, attempts: Collection[Attempt], past: dict[int, list[float]]
) -> None:
    """`past` keeps the times that each attempt is held against, so that they are read once."""
    now = ws.now()
    going = {each.id: each for each in attempts if each.schedule_id}
    for id in past.keys() - going.keys():
        del past[id]
    unread = [each for each in going.values() if each.id not in past]
    past |= ws.store.track_records.step_times(
        [each for each in unread if now - each.claimed_at > SLOW_MARGIN]
    )
    slow = [
        going[id]
        for id, times in past.items()
        if (limit := slow_after(times)) and now - going[id].claimed_at > limit
    ]
    if slow:
        with ws.transaction():
            for attempt in slow:
                usual = timedelta(seconds=median(past[attempt.id]))
                # An event that the store refuses must not hold up the loop's runs.
                failure_of(ws, partial(_tell, ws, attempt, usual))
        past |= {attempt.id: [] for attempt in slow}


def _tell(ws: Workspace, attempt: Attempt, usual: timedelta) -> None:
    """An earlier loop may have told of it, or of another of the run's attempts."""
    told = ws.store.events.find(EventFilter(schedule_id=attempt.schedule_id, kinds=("slow",)), 100)
    if any(event.run_id == attempt.run_id for event in told):
        return
    with planning(ws) as plan:
        if (run := plan.find_run(attempt.run_id)) and not run.ended:
            what = f"a step of {run.ref}" if run.spec.flow else run.ref
            so_far = brief_duration(plan.now - attempt.claimed_at)
            words = f"{what} has run for {so_far}; it usually takes {brief_duration(usual)}"
            plan.add_event("slow", words, run)
