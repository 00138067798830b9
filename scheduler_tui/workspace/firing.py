"""Accounts for a schedule's due occurrences, and moves it on in the same transaction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from scheduler_tui.model.backlog import Backlog, Stretch, backlog_of
from scheduler_tui.model.frozen import changed
from scheduler_tui.model.pause import Pause, pause_at, pauses_of
from scheduler_tui.model.reasons import NO_LOOP, SKIPPED_BY
from scheduler_tui.model.schedule import Schedule, timing_after
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.admission import admit, draft_for
from scheduler_tui.workspace.ending import end_run
from scheduler_tui.workspace.loops import loop_is_running
from scheduler_tui.workspace.workspace import Workspace


def fire(ws: Workspace, schedule: Schedule, pauses: Sequence[Pause], why_late: str) -> Schedule:
    """`pauses` must reach back to the schedule's next occurrence."""
    now = ws.now()
    own = pauses_of(pauses, schedule.id, schedule.environment)
    if pause := pause_at(own, now):
        return ws.store.schedules.update(schedule, due_at=pause.ends_at, parked=True)
    if schedule.kind != "repeat" and schedule.next_at:
        backlog = Backlog([schedule.next_at], [])
    else:
        backlog = backlog_of(schedule, own, now)
    return _account_for(ws, schedule, backlog, why_late)


def settle_before_change(ws: Workspace, schedule: Schedule, *, goes_on: bool) -> Schedule:
    """A person's change makes nothing up, so what is overdue gets its record first.

    If the repeat goes on and a loop is running, the change only beat that loop to it.
    """
    now = ws.now()
    if schedule.kind != "repeat" or not schedule.next_at or schedule.next_at + schedule.delay > now:
        return schedule
    own = pauses_over(ws, schedule, schedule.next_at)
    run = goes_on and not pause_at(own, now) and loop_is_running(ws)
    backlog = backlog_of(schedule, own, now, run=run)
    return _account_for(ws, schedule, backlog, f"{NO_LOOP} ran before {ws.actor} changed it")


def pass_over(ws: Workspace, schedule: Schedule, reason: str) -> Schedule:
    """Records all that is due as missed, and moves the schedule on."""
    if schedule.next_at is None:
        return schedule
    if schedule.kind != "repeat":
        backlog = Backlog([], [Stretch(schedule.next_at, schedule.next_at, 1)])
    else:
        own = pauses_over(ws, schedule, schedule.next_at)
        backlog = backlog_of(schedule, own, ws.now(), run=False)
    return _account_for(ws, schedule, backlog, reason)


def fire_at_boot(ws: Workspace, schedule: Schedule, host: str) -> None:
    now = ws.now()
    when = schedule.spec.when
    pauses = pauses_over(ws, schedule, now)
    in_bounds = (when.start or now) <= now and (when.until is None or now < when.until)
    if not schedule.armed or not in_bounds or pause_at(pauses, now):
        return
    draft = draft_for(schedule, "schedule", now, due_at=now + schedule.delay)
    # Hosts that boot together each get their run.
    admit(ws, replace(draft, target=host), "queue")
    schedule = ws.store.schedules.update(schedule, executed=schedule.executed + 1)
    if schedule.runs_left == 0:
        ws.store.schedules.update(schedule, **timing_after(schedule, now, now))


def pauses_over(ws: Workspace, schedule: Schedule, since: datetime) -> list[Pause]:
    """Those that apply to the schedule and end after `since`."""
    return pauses_of(ws.store.pauses.ending_after(since), schedule.id, schedule.environment)


def _account_for(ws: Workspace, schedule: Schedule, backlog: Backlog, why_late: str) -> Schedule:
    now, delay = ws.now(), schedule.delay
    for stretch in backlog.missed:
        run = ws.store.runs.add(draft_for(schedule, "schedule", stretch.first))
        end_run(ws, run, "missed", why_late, missed_count=stretch.count, missed_until=stretch.last)
    executed, count = schedule.executed, schedule.spec.when.count
    for planned in backlog.to_run:
        if count is None or executed < count:
            executed += _admit_occurrence(ws, schedule, planned, backlog.catching_up)
    horizon = now - delay
    facts = {"executed": executed, "fired_through": horizon}
    if schedule.skips:
        facts["skips"] = {
            at: by for at, by in schedule.skips.items() if datetime.fromisoformat(at) > horizon
        }
    moved_on = changed(schedule, facts)
    return ws.store.schedules.update(schedule, **facts, **timing_after(moved_on, horizon, now))


def _admit_occurrence(
    ws: Workspace, schedule: Schedule, planned: datetime, catching_up: bool
) -> bool:
    draft = draft_for(schedule, "schedule", planned, due_at=planned + schedule.delay)
    if schedule.skips and (skipper := schedule.skips.get(format_instant(planned))):
        end_run(ws, ws.store.runs.add(draft), "skipped", f"{SKIPPED_BY} {skipper}")
        return False
    # A one-time schedule has no later occurrence to stand in for a skipped one.
    must_run = catching_up or (schedule.kind != "repeat" and schedule.spec.policy.overlap == "skip")
    return not admit(ws, draft, "queue" if must_run else None).ended
