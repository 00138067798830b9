"""Explains why an occurrence ran or did not, by a single cause."""

from dataclasses import replace
from datetime import datetime, timedelta

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.spec_fields import from_fields
from scheduler_tui.model.pause import pause_at, pauses_of
from scheduler_tui.model.run import FAILURES, UNFINISHED, Run, RunFilter
from scheduler_tui.model.schedule import Schedule, delay_of
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.occurrences import last_between, next_occurrence
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.lookup import Ref, find_schedule
from scheduler_tui.workspace.reports.causes import (
    Cause,
    Finding,
    of_pause,
    of_run,
    of_waiting,
    shown,
)
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.triggers import links_of, waiting_words
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.workspace import Workspace

_MINUTE = timedelta(minutes=1)
_RELEASES = ("edit", "restore", "deploy", "release", "apply")
# Far enough back to find the last 29 February.
_LOOK_BACK = timedelta(days=9 * 366)


@frozen
class Explanation:
    schedule: Schedule
    cause: Cause
    # With times in the display zone.
    message: str
    # None when there is no occurrence to speak of.
    planned_at: datetime | None = None
    run: Run | None = None
    # The occurrences on either side of a time that is not one.
    nearest: tuple[datetime, ...] = ()
    # A newer run that no occurrence caused, such as one started by hand.
    later: Run | None = None


def why(ws: Workspace, ref: Ref, at: datetime | None = None) -> Explanation:
    """By default, of the latest occurrence that has passed."""
    schedule = find_schedule(ws, ref)
    if at is None and schedule.spec.when.kind == "trigger":
        return _of_trigger(ws, schedule)
    found = _explain(ws, schedule, at)
    latest = next(iter(ws.store.runs.find(RunFilter(schedule_id=schedule.id), 1)), None)
    if at or latest is None or latest.cause == "schedule":
        return found
    if latest.state == "queued":
        words = f"Outside its schedule, run {latest.id} is queued: {of_run(ws, latest)[1]}"
        return replace(found, message=f"{found.message} {words}.", later=latest)
    if not latest.started_at or (found.planned_at and latest.started_at < found.planned_at):
        return found
    # A list shows this run's result, so it may well be what is being asked about.
    words = of_run(ws, latest)[1].removeprefix("it ran; ")
    return replace(found, message=f"{found.message} Outside its schedule, {words}.", later=latest)


def _explain(ws: Workspace, schedule: Schedule, at: datetime | None) -> Explanation:
    if fault := schedule.spec.fault:
        return Explanation(schedule, "held", f"{schedule.ref} is held: {fault}.")
    past = _Past(ws, schedule)
    planned = past.latest_occurrence() if at is None else past.occurrence_near(at)
    if planned is None:
        return _none_yet(ws, schedule) if at is None else _no_occurrence(ws, past, at)
    run = past.run_of(planned)
    cause, words = of_run(ws, run) if run else _without_run(ws, past, planned)
    message = f"{schedule.ref} at {shown(ws, planned)}: {words}."
    return Explanation(schedule, cause, message, planned, run)


def _of_trigger(ws: Workspace, schedule: Schedule) -> Explanation:
    """It has no occurrence to speak of, so this says what it waits for now."""
    now, (status, reason) = ws.now(), Lister(ws).status(schedule)
    run = next(iter(ws.store.runs.find(RunFilter(schedule_id=schedule.id), 1)), None)
    cause: Cause = "manual" if schedule.spec.when.manual else "waiting"
    sentences = [f"{schedule.ref} {waiting_words(schedule, links_of(ws, schedule))}"]
    pauses = pauses_of(ws.store.pauses.ending_after(now), schedule.id, schedule.environment)
    if status == "deleted" or status == "off" or status == "held" or status == "stopped":
        cause, sentences = (
            status,
            [": ".join(filter(None, (f"{schedule.ref} is {status}", reason)))],
        )
    elif pause := pause_at(pauses, now):
        cause, words = of_pause(ws, pause)
        sentences.append(words)
    elif schedule.due_at and (run is None or run.ended):
        cause, words = of_waiting(ws, schedule.due_at, schedule.environment)
        sentences.append(words)
    if run:
        sentences.append(f"Its latest run: {of_run(ws, run)[1].removeprefix('it ran; ')}")
    if run and run.state == "skipped":
        # How the run that was in its way has done is what people want to know next.
        others = RunFilter(
            schedule_id=schedule.id, states=(*UNFINISHED, "succeeded", *FAILURES, "cancelled")
        )
        for other in ws.store.runs.find(others, 1):
            sentences.append(f"Before that: {of_run(ws, other)[1].removeprefix('it ran; ')}")
    message = ". ".join([sentences[0], *(each[0].upper() + each[1:] for each in sentences[1:])])
    return Explanation(schedule, cause, f"{message}.", run.planned_at if run else None, run)


class _Past:
    """A schedule as its history says that it was."""

    def __init__(self, ws: Workspace, schedule: Schedule) -> None:
        self._ws = ws
        self.schedule = schedule
        # Newest first.
        self.changes = ws.store.changes.find(ChangeFilter(schedule_id=schedule.id))

    def before(self, instant: datetime) -> list[Change]:
        return [change for change in self.changes if change.at <= instant]

    def spec_at(self, instant: datetime) -> Spec:
        settings = [change.after for change in self.before(instant) if change.after]
        first = [change.after for change in self.changes[-1:] if change.after]
        return from_fields((settings or first)[0]) if settings or first else self.schedule.spec

    def when_at(self, instant: datetime) -> When:
        when, schedule = self.spec_at(instant).when, self.schedule
        if when.from_end:
            # Only the steps that lie ahead are known without a run.
            first = schedule.next_at if when == schedule.spec.when else None
            if first is None or first == schedule.extra_run:
                return When("once", when.zone, at=first)
            return replace(schedule.when, start=first)
        return schedule.when if when == schedule.spec.when else when

    def retimed(self) -> Change | None:
        """The edit that gave it the times that it has now."""
        when = self.schedule.spec.when
        edits = (each for each in self.changes if each.before and each.after)
        return next((each for each in edits if from_fields(each.before or {}).when != when), None)

    def run_of(self, planned: datetime) -> Run | None:
        where = RunFilter(
            schedule_id=self.schedule.id, planned_from=planned, planned_through=planned
        )
        runs = self._ws.store.runs.find(where)
        return next((run for run in runs if run.cause == "schedule"), None)

    def latest_occurrence(self) -> datetime | None:
        schedule, now = self.schedule, self._ws.now()
        when = schedule.spec.when
        if when.at:
            return when.at if when.at <= now else None
        edit = self.retimed()
        since = edit.at if edit else schedule.created_at
        through = min(now, schedule.finished_at or now) - schedule.delay
        if when.from_end:
            # Its earlier times are those of its runs.
            if schedule.next_at and schedule.next_at <= through:
                return schedule.next_at
        elif latest := last_between(schedule.when, since - schedule.delay, through, 1):
            return latest[0]
        runs = self._ws.store.runs.each(RunFilter(schedule_id=schedule.id))
        run = next((run for run in runs if run.cause == "schedule"), None)
        return (run.missed_until or run.planned_at) if run else None

    def occurrence_near(self, at: datetime) -> datetime | None:
        """People name a time to the minute or the second, with or without its jitter."""
        spec = self.spec_at(at)
        width = INSTANT if at.microsecond else timedelta(seconds=1) if at.second else _MINUTE
        for start in (at, at - delay_of(spec)):
            planned = next_occurrence(self.when_at(at), start - INSTANT)
            if planned and planned < start + width:
                return planned
        # A run at boot is on no grid.
        where = RunFilter(
            schedule_id=self.schedule.id, planned_from=at, planned_through=at + width - INSTANT
        )
        runs = self._ws.store.runs.find(where)
        return next(
            (run.planned_at for run in runs if run.cause == "schedule" and run.planned_at >= at),
            None,
        )


def _none_yet(ws: Workspace, schedule: Schedule) -> Explanation:
    listed = Lister(ws).listed(schedule)
    if listed.status == "held":
        return Explanation(schedule, "held", f"{schedule.ref} is held: {listed.status_reason}.")
    words = f"{schedule.ref} has not been due since it was made, {shown(ws, schedule.created_at)}"
    if listed.next_run:
        words += f"; its first run is at {shown(ws, listed.next_run)}"
    elif listed.status != "active":
        words += f", and it is {listed.status}"
    return Explanation(schedule, "not_yet", words + ".")


def _no_occurrence(ws: Workspace, past: _Past, at: datetime) -> Explanation:
    schedule, asked = past.schedule, f"{past.schedule.ref} at {shown(ws, at)}"
    when = past.when_at(at)
    if at < schedule.created_at:
        return Explanation(schedule, "not_made", f"{asked}: {_not_made(ws, schedule)}.")
    earlier = last_between(when, max(schedule.created_at, at - _LOOK_BACK) - INSTANT, at, 1)
    nearest = (*earlier, *filter(None, [next_occurrence(when, at)]))
    hint = " and ".join(shown(ws, each) for each in nearest)
    hint = hint and f"; the nearest {'are' if len(nearest) > 1 else 'is'} {hint}"
    edit = past.retimed()
    if edit and past.spec_at(at).when != schedule.spec.when:
        edited = f"{edit.actor} changed its times afterwards, {shown(ws, edit.at)}"
        message = f"{asked}: that was not one of its times then, and {edited}{hint}."
        return Explanation(schedule, "edited", message, nearest=nearest)
    rule = f" ({describe(schedule.spec.when)})" if schedule.spec.when.from_end else ""
    message = f"{asked}: that is not one of its times{rule}{hint}."
    return Explanation(schedule, "not_an_occurrence", message, nearest=nearest)


def _without_run(ws: Workspace, past: _Past, planned: datetime) -> Finding:
    schedule, spec = past.schedule, past.spec_at(planned)
    due = planned + delay_of(spec)
    if due > ws.now():
        coming = next(preview(ws, schedule.spec, due - INSTANT, schedule), None)
        withheld = coming.withheld if coming and coming.planned_at == planned else "it has ended"
        return "not_yet", "that is still to come" + (
            f", and will not run ({withheld})" if withheld else ""
        )
    if schedule.kind == "repeat" and due < schedule.created_at:
        return "not_made", _not_made(ws, schedule)
    pending = schedule.next_at is not None and schedule.next_at <= planned
    # A one-time schedule may have been booked a little in the past.
    due = max(due, schedule.created_at)
    if not pending and (finding := _unarmed(ws, past, due)):
        return finding
    pauses = pauses_of(ws.store.pauses.ending_after(due), schedule.id, spec.env)
    pause = pause_at(pauses, due) if schedule.kind == "repeat" else None
    if pause := pause or (pause_at(pauses, ws.now()) if pending else None):
        return of_pause(ws, pause)
    if pending:
        return of_waiting(ws, schedule.due_at or due, schedule.environment)
    if due < ws.now() - timedelta(days=(days := days_kept(ws))):
        return "pruned", f"its record is gone, as runs are kept for {days} days"
    if not spec.policy.log:
        return _unlogged(ws, due)
    return "no_record", "there is no record of it; it was pruned, or the clock was changed"


def _unlogged(ws: Workspace, due: datetime) -> Finding:
    """A failure's record goes too, when it is pruned, so a missing one proves no success."""
    for change in ws.store.changes.each(ChangeFilter(search="prune")):
        days = (change.after or {}).get("keep_days") if change.action == "prune" else None
        if days and due < change.at - timedelta(days=days):
            pruned = f"{change.actor} pruned the runs of that time, {shown(ws, change.at)}"
            return "pruned", f"its record is gone, as {pruned}"
    kept = "a success is kept only until the next, and any other result until it is pruned"
    return "not_logged", f"its record is gone; with --no-log, {kept}"


def _unarmed(ws: Workspace, past: _Past, due: datetime) -> Finding | None:
    """What kept the schedule from firing at that time, in the order of its statuses."""
    schedule, changes = past.schedule, past.before(due)
    if changes and changes[0].after is None:
        return "deleted", f"deleted by {changes[0].actor}, {shown(ws, changes[0].at)}"
    if schedule.kind == "repeat" and schedule.finished_at and schedule.finished_at < due:
        return "finished", f"it had reached its end, {shown(ws, schedule.finished_at)}"
    if changes and (changes[0].after or {}).get("off"):
        off = next((each for each in changes if not (each.before or {}).get("off")), changes[-1])
        reason = f" ({off.reason})" if off.reason else ""
        return "off", f"turned off by {off.actor}, {shown(ws, off.at)}{reason}"
    where = EventFilter(schedule_id=schedule.id, kinds=("held", "stopped"))
    event = next((each for each in ws.store.events.each(where) if each.at <= due), None)
    if event:
        mends = ("on", "rearm") if event.kind == "stopped" else _RELEASES
        if not any(each.at >= event.at and each.action in mends for each in changes):
            return "held" if event.kind == "held" else "stopped", event.message
    if schedule.fired_through is None or schedule.fired_through < due:
        status, reason_now = Lister(ws).status(schedule)
        if status == "held" or status == "stopped":
            return status, f"it is {status}: {reason_now}"
    return None


def _not_made(ws: Workspace, schedule: Schedule) -> str:
    return f"that is before it was made, {shown(ws, schedule.created_at)}"
