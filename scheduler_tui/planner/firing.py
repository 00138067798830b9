"""Accounts for a schedule's due occurrences, and moves it on in the same plan."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scheduler_tui.frozen import changed
from scheduler_tui.model.pause import Pause, pause_at, pauses_of
from scheduler_tui.model.run import Reason, Run
from scheduler_tui.model.schedule import Schedule, timing_after, timing_after_boot
from scheduler_tui.model.starts.backlog import Backlog, Stretch, backlog_of
from scheduler_tui.planner.admission import admit, new_run_of
from scheduler_tui.planner.ending import end_run
from scheduler_tui.planner.plan import Plan
from scheduler_tui.planner.triggers import fire_triggered
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.text.instants import format_instant


class Firing(NamedTuple):
    """What a due schedule calls for. It is worked out first, to tell how many ids are needed."""

    schedule: Schedule
    backlog: Backlog = Backlog([], [])
    parked_until: datetime | None = None

    @property
    def runs(self) -> int:
        return len(self.backlog.missed) + len(self.backlog.to_run[: self.schedule.runs_left])


def firing_of(schedule: Schedule, pauses: Sequence[Pause], now: datetime) -> Firing:
    """`pauses` must reach back to the schedule's next occurrence."""
    if schedule.spec.fault:
        return Firing(schedule)
    own = pauses_of(pauses, schedule.id, schedule.environment)
    if pause := pause_at(own, now):
        return Firing(schedule, parked_until=pause.ends_at)
    if schedule.kind != "repeat" and schedule.next_at:
        return Firing(schedule, Backlog([schedule.next_at], []))
    return Firing(schedule, backlog_of(schedule, own, now))


def fire(plan: Plan, firing: Firing, why_late: str) -> None:
    schedule = plan.schedule(firing.schedule.id)
    # A result in this plan may have stopped it, or moved its step.
    if schedule is None or schedule.due_at is None or schedule.next_at != firing.schedule.next_at:
        return
    if schedule.spec.fault:
        hold(plan, schedule, schedule.spec.fault)
    elif firing.parked_until:
        plan.change_schedule(schedule, due_at=firing.parked_until, parked=True)
    elif schedule.spec.when.kind == "trigger":
        fire_triggered(plan, schedule)
    else:
        _account_for(plan, schedule, firing.backlog, "no_loop", why_late)


def settle_before_change(plan: Plan, schedule: Schedule, actor: str, *, run: bool) -> Schedule:
    """A person's change makes nothing up, so what is overdue gets its record first.

    With `run`, the repeat goes on and a loop is running: the change only beat that loop to it.
    """
    own = plan.pauses_of(schedule, schedule.next_at or plan.now)
    backlog = backlog_of(schedule, own, plan.now, run=run and not pause_at(own, plan.now))
    why = f"no loop ran before {actor} changed it"
    return _account_for(plan, schedule, backlog, "no_loop", why)


def pass_over(plan: Plan, schedule: Schedule, why: str) -> None:
    """Records all that is due as missed, and moves the schedule on."""
    if schedule.next_at is None:
        return
    if schedule.kind != "repeat":
        backlog = Backlog([], [Stretch(schedule.next_at, schedule.next_at, 1)])
    else:
        own = plan.pauses_of(schedule, schedule.next_at)
        backlog = backlog_of(schedule, own, plan.now, run=False)
    _account_for(plan, schedule, backlog, "too_late", why)


def fire_at_boot(plan: Plan, schedule: Schedule, host: str, booted: datetime) -> None:
    now, when = plan.now, schedule.spec.when
    if when.after_boot is not None:
        # An occurrence, and no queued run, which would hold up the others while it waits.
        planned = min(booted, now) + when.after_boot
        plan.change_schedule(schedule, **timing_after_boot(schedule, planned, now))
        return
    in_bounds = (when.start or now) <= now and (when.until is None or now < when.until)
    if not schedule.armed or not in_bounds or pause_at(plan.pauses_of(schedule, now), now):
        return
    # Hosts that boot together each get their run.
    run = new_run_of(plan, schedule, "schedule", now)
    admit(plan, run, "queue", due_at=now + schedule.delay, target=host)
    schedule = plan.change_schedule(schedule, executed=schedule.executed + 1)
    if schedule.runs_left == 0:
        plan.change_schedule(schedule, **timing_after(schedule, now, now))


def report_overdue(plan: Plan, schedule: Schedule) -> None:
    """Once for each stretch without a success. Time spent paused is not held against it."""
    now, schedule = plan.now, plan.schedule(schedule.id) or schedule
    if schedule.overdue_at is None or schedule.overdue_at > now:
        return
    if schedule.spec.fault:
        hold(plan, schedule, schedule.spec.fault)
        return
    expect, overdue_at = schedule.spec.policy.expect, None
    if expect and schedule.armed:
        own = plan.pauses_of(schedule, now - expect)
        if begun := [pause.ends_at for pause in own if pause.starts_at <= now]:
            # A pause may end early, so look again before its end.
            overdue_at = (now if pause_at(own, now) else max(begun)) + expect
        else:
            message = f"{schedule.ref} has had no success for {format_duration(expect)}"
            plan.add_event("overdue", message, schedule)
    plan.change_schedule(schedule, overdue_at=overdue_at)


def hold(plan: Plan, schedule: Schedule, why: str, *, tell: bool = True) -> None:
    """Sets aside a schedule that the loop cannot work on, so that the others go on."""
    unarmed = {"next_at": None, "due_at": None, "overdue_at": None, "parked": False}
    # Written back as they were read, so that a damaged one does not outlast a restore.
    tables = {"state": schedule.state, "skips": schedule.skips}
    plan.change_schedule(schedule, held=why, **unarmed, **tables)
    if tell and schedule.held != why:
        plan.add_event("held", held_words(schedule, why), schedule)


def held_words(schedule: Schedule, why: str) -> str:
    return f"{schedule.ref} is held: {why}"


def _account_for(
    plan: Plan, schedule: Schedule, backlog: Backlog, reason: Reason, why_late: str
) -> Schedule:
    if schedule.spec.when.from_end and _is_going(plan, schedule.stepping_run):
        # That was no occurrence: the step begins when the run ends.
        backlog = Backlog([], [])
    plan.snapshot.ids.expect("runs", Firing(schedule, backlog).runs)
    for stretch in backlog.missed:
        run = _run_for(plan, schedule, stretch.first)
        facts = {"missed_count": stretch.count, "missed_until": stretch.last}
        end_run(plan, run, "missed", reason, why_late, at=plan.now, **facts)
    executed, count = schedule.executed, schedule.spec.when.count
    for planned in backlog.to_run:
        if count is None or executed < count:
            executed += _admit_occurrence(plan, schedule, planned, backlog.catching_up)
    # Never backwards: after a small step back of the clock, what has fired stays fired.
    horizon = max(filter(None, (plan.now - schedule.delay, schedule.fired_through)))
    done = {"executed": executed, "fired_through": horizon}
    if schedule.skips:
        done["skips"] = {
            at: by for at, by in schedule.skips.items() if datetime.fromisoformat(at) > horizon
        }
    timing = timing_after(changed(schedule, done), horizon, plan.now)
    return plan.change_schedule(schedule, **done, **timing)


def _is_going(plan: Plan, run_id: int | None) -> bool:
    run = run_id and plan.find_run(run_id)
    return bool(run and not run.ended)


def _admit_occurrence(plan: Plan, schedule: Schedule, planned: datetime, catching_up: bool) -> bool:
    run = _run_for(plan, schedule, planned)
    if schedule.skips and (skipper := schedule.skips.get(format_instant(planned))):
        end_run(plan, run, "skipped", "skipped_by", f"skipped by {skipper}")
        return False
    # A one-time schedule has no later occurrence to stand in for a skipped one.
    must_run = catching_up or (schedule.kind != "repeat" and schedule.spec.policy.overlap == "skip")
    due_at = planned + schedule.delay
    if schedule.spec.when.from_end:
        plan.change_schedule(schedule, stepping_run=run.id)
    return not admit(plan, run, "queue" if must_run else None, due_at=due_at).ended


def _run_for(plan: Plan, schedule: Schedule, planned: datetime) -> Run:
    """The store refuses a second run with the same occurrence."""
    occurrence = f"{schedule.rewinds}/{planned.timestamp():.6f}"
    return new_run_of(plan, schedule, "schedule", planned, occurrence=occurrence)
