"""Fires schedules that wait for successes or for files.

What has set one off is kept until its turn is free, so the overlap policy never drops it.
"""

from collections.abc import Iterable
from dataclasses import replace

from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule, heard_all
from scheduler_tui.model.slot import turn_key
from scheduler_tui.model.starts.triggers import Arrival, Signal
from scheduler_tui.planner.admission import admit, new_run_of
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.plan import Plan

# The other files wait as they are, so that a flood keeps no other schedule's runs back.
_MOST_QUEUED = 64
_FILE = "file/"


def hear(plan: Plan, schedule: Schedule, signals: Iterable[Signal]) -> None:
    names = schedule.spec.when.after_success
    news = {each.sender: each.run_id for each in signals if each.sender in names}
    if news and not (schedule.off or schedule.deleted_at):
        schedule = plan.change_schedule(schedule, heard=(schedule.heard or {}) | news)
        if heard_all(schedule):
            set_off(plan, schedule)


def set_off(plan: Plan, schedule: Schedule) -> None:
    plan.wake(plan.change_schedule(schedule, triggered_at=schedule.triggered_at or plan.now))


def fire_triggered(plan: Plan, schedule: Schedule) -> None:
    schedule = plan.change_schedule(schedule, due_at=None, parked=False)
    overlap = schedule.spec.policy.overlap
    if overlap in ("skip", "queue") and plan.holders(turn_key(schedule.id)):
        # Freeing the turn wakes it again.
        return
    if schedule.spec.when.on_file:
        _fire_files(plan, schedule, _room_in_queue(plan, schedule) if overlap == "allow" else 1)
        return
    plan.change_schedule(schedule, heard=None, triggered_at=None)
    if schedule.heard and heard_all(schedule):
        # A success is used up by one firing, so no other has this key.
        last = max(schedule.heard.values())
        planned = schedule.triggered_at or plan.now
        run = new_run_of(
            plan, schedule, "schedule", planned, occurrence=f"after/{last}", parent_run=last
        )
        admit(plan, run, due_at=plan.now)


def arrival_of(run: Run) -> int | None:
    key = run.occurrence or ""
    return int(key.removeprefix(_FILE)) if key.startswith(_FILE) else None


def _room_in_queue(plan: Plan, schedule: Schedule) -> int:
    changed = plan.writes.runs.rows
    ids = plan.context.queued(schedule.id)
    return max(
        0, _MOST_QUEUED - sum(id not in changed or changed[id].state == "queued" for id in ids)
    )


def _fire_files(plan: Plan, schedule: Schedule, most: int) -> None:
    waiting = plan.context.arrivals(schedule, most + 1)
    files, rest = waiting[:most], waiting[most:]
    plan.snapshot.ids.expect("runs", len(files))
    for file in files:
        _run_for(plan, schedule, file)
    schedule = plan.change_schedule(
        schedule,
        last_arrival=files[-1].id if files else schedule.last_arrival,
        triggered_at=rest[0].found_at if rest else None,
    )
    # Otherwise the end of one of its runs wakes it.
    if files and not plan.holders(turn_key(schedule.id)):
        plan.wake(schedule)


def _run_for(plan: Plan, schedule: Schedule, file: Arrival) -> None:
    spec = replace(schedule.spec, data=schedule.spec.data | {"file": file.path})
    run = new_run_of(
        plan, schedule, "schedule", file.found_at, spec=spec, occurrence=f"{_FILE}{file.id}"
    )
    if file.is_named:
        admit(plan, run, due_at=plan.now)
    else:
        end_run(plan, run, "failed", "not_allowed", f"the name {file.path} is not UTF-8; rename it")
