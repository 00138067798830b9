"""What will run: the loop's own occurrences, with what will keep each from running."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from scheduler_tui.frozen import frozen
from scheduler_tui.model.pause import FOREVER, Pause, PauseIndex, pause_at, pauses_of
from scheduler_tui.model.schedule import Schedule, delay_of
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.model.status import halting_status
from scheduler_tui.timing.marks import marked
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Coming:
    # When it starts: the planned time and the schedule's jitter.
    at: datetime
    planned_at: datetime
    clock_change: str | None = None
    note: str = ""
    # Why it will not run then: "off", "skipped by …", "maintenance window".
    withheld: str | None = None


def forecast(
    spec: Spec,
    after: datetime,
    display_zone: str,
    pauses: Sequence[Pause] = (),
    schedule: Schedule | None = None,
) -> Iterator[Coming]:
    """Strictly after `after`. With `schedule`, its status, skips and count so far apply."""
    if schedule and (schedule.deleted_at or (schedule.finished_at and spec == schedule.spec)):
        return
    delay = delay_of(spec)
    own = pauses_of(pauses, schedule.id if schedule else None, spec.env)
    same = schedule and schedule.spec.when == spec.when
    when, skips = (schedule.when, schedule.skips) if schedule and same else (spec.when, {})
    unarmed = schedule and halting_status(schedule)
    left = spec.when.count and spec.when.count - (schedule.executed if schedule else 0)
    for each in marked(when, after - delay, display_zone):
        if left is not None and left <= 0:
            return
        at = each.at + delay
        skipper = skips.get(format_instant(each.at)) if skips else None
        pause = pause_at(own, at) if own else None
        passed_over = f"skipped by {skipper}" if skipper else pause.words if pause else None
        if left is not None and not passed_over:
            left -= 1
        yield Coming(at, each.at, each.clock_change, each.note, unarmed or passed_over)


def preview(
    ws: Workspace, spec: Spec, after: datetime | None = None, schedule: Schedule | None = None
) -> Iterator[Coming]:
    after = after or ws.now()
    pauses = ws.store.pauses.ending_after(after)
    return forecast(spec, after, ws.settings.shown_zone, pauses, schedule)


def next_run(schedule: Schedule, pauses: Sequence[Pause], now: datetime) -> datetime | None:
    """When it next starts; in the past if that is overdue. `pauses` are the schedule's own."""
    planned, delay = schedule.next_at, schedule.delay
    if planned and schedule.parked and schedule.kind == "repeat":
        planned = next_occurrence(schedule.when, max(now - delay, planned - INSTANT))
    while planned:
        if schedule.skips and format_instant(planned) in schedule.skips:
            after = planned
        elif pause := pause_at(pauses, max(now, planned + delay)):
            if pause.ends_at == FOREVER:
                return None
            if schedule.kind != "repeat" or pause.catch_up:
                return pause.ends_at
            after = pause.ends_at - delay - INSTANT
        else:
            return planned + delay
        planned = next_occurrence(schedule.when, after)
    return None


def soonest(ws: Workspace) -> tuple[datetime, Schedule] | None:
    """The next run of any schedule. None starts before the loop is to look at it."""
    now = ws.now()
    pauses = PauseIndex(ws.store.pauses.ending_after(now))
    first: tuple[datetime, Schedule] | None = None
    for schedule in _in_order_due(ws):
        if first and schedule.due_at and schedule.due_at >= first[0]:
            break
        at = next_run(schedule, pauses.of(schedule.id, schedule.environment), now)
        if at and (first is None or at < first[0]):
            first = at, schedule
    return first


def _in_order_due(ws: Workspace) -> Iterator[Schedule]:
    """In growing stretches, since the first few nearly always settle what runs next."""
    seen, limit = 0, 20
    while rest := ws.store.schedules.due(FOREVER, limit)[seen:]:
        yield from rest
        if (seen := seen + len(rest)) < limit:
            return
        limit *= 10
