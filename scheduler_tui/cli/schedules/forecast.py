"""`preview` and `upcoming`."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import OptionalRef
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING, Flag
from scheduler_tui.cli.imports.options import MACHINE, outside_jobs
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column, Item
from scheduler_tui.cli.schedules.flags import WHEN
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import OCCURRENCE_FIELDS, Record, occurrence_record
from scheduler_tui.model.fields.values import read_label, read_number
from scheduler_tui.model.fields.when_input import build_when, read_time
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.occurrences import check_when
from scheduler_tui.timing.text.phrases import WEEKDAYS, counted
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports import forecast
from scheduler_tui.workspace.reports.forecast import Coming
from scheduler_tui.workspace.reports.upcoming import Upcoming, upcoming
from scheduler_tui.workspace.schedules.advice import advice_for, when_advice

_PREVIEWED = 5
_MOST_DAYS = 3660
_MOST_LINES = 100_000
_IN_PARTS = "ask for fewer, and go on with --after"
_NAME = Flag("name", "NAME", "The name that it will have, which fixes its jitter.", section="When")


@command(
    "preview",
    WHEN,
    [_NAME],
    LISTING,
    everyday=["--cron", "--calendar", "--every", "--daily", "--zone", "--after", "--limit"],
    examples=[
        "scheduler preview backup",
        "scheduler preview --cron '0 6 * * 1#1' --zone Europe/Rome --limit 12",
        "scheduler preview --daily 02:30 --after 2027-03-26",
    ],
)
def preview(
    call: Call,
    ref: OptionalRef = None,
    after: Annotated[
        str | None, typer.Option(metavar="TIME", help="Show the times after this (default: now).")
    ] = None,
) -> None:
    """Show the next five times of a schedule, or of times given as options.

    Given both, it shows what that edit would do. Nothing is changed.
    """
    ws, typed = call.ws, call.given(WHEN)
    schedule = None if ref is None else find_schedule(ws, ref)
    spec = _spec(call, schedule)
    when, since = spec.when, ws.now()
    if after is not None:
        since = read_time(after, "after", when.zone, since)
        if schedule is None and when.anchor:
            spec = replace(spec, when=(when := replace(when, anchor=since)))
    elif typed and when.at:
        since = min(since, when.at - INSTANT)
    if typed:
        check_when(when, since)
    limit, ends = (
        call.limit(_PREVIEWED),
        when.at or when.until or when.count or when.kind == "trigger",
    )
    if limit is None and not ends:
        raise BadInput("cannot be 0 for a repeat that never ends; give a number", field="limit")
    if limit and limit > _MOST_LINES and not ends:
        raise _too_many(_IN_PARTS)
    times = _within_limit(call, forecast.preview(ws, spec, since, schedule), _PREVIEWED, _IN_PARTS)
    if call.for_people:
        text.say(f"{describe(when)} ({when.zone})")
    call.listing(
        times,
        lambda coming: occurrence_record(coming, when.zone),
        _preview_columns(call, when.zone),
        empty=_no_times(when),
        header=OCCURRENCE_FIELDS,
        default_limit=_PREVIEWED,
    )
    if when.from_end and call.for_people:
        text.note("These are the earliest times: each moves on by as long as the runs take.", "dim")
    for advice in advice_for(ws, spec, schedule) if schedule else when_advice(ws, spec, since):
        text.warn(advice)


@command(
    "upcoming",
    [MACHINE],
    LISTING,
    examples=["scheduler upcoming", "scheduler upcoming --days 30 --csv"],
)
def show_upcoming(
    call: Call,
    days: Annotated[str, typer.Option(metavar="N", help="How far ahead (default 7).")] = "7",
) -> None:
    """Show every coming run, reminder and end of a wait, in order.

    One that will not run, because it is off, paused or skipped, says so. The table gives a
    frequent schedule one line a day; JSON and CSV hold every run.
    """
    ahead = read_number(days, "days", least=1, most=_MOST_DAYS)
    columns: list[Column[Upcoming]] = [
        Column(call.zone, lambda entry: _moment(entry.coming.at, call.zone)),
        Column("Schedule", lambda entry: entry.ref, least=20),
        Column("Run by", lambda entry: entry.outside and entry.outside.kind),
        Column("Note", _upcoming_note, least=16, wraps=True),
    ]
    entries: Iterable[Upcoming] = upcoming(
        call.ws, timedelta(days=ahead), folded=call.for_people, outside=outside_jobs(call)
    )
    if call.for_people:
        entries = _within_limit(call, entries, None, "use fewer --days, or --csv for all")
    call.listing(
        entries,
        _upcoming_record,
        columns,
        empty=f"Nothing will run in the next {counted(ahead, 'day')}.",
        header=("schedule", *OCCURRENCE_FIELDS, "counted", "run", "machine", "ref"),
    )


def _within_limit(call: Call, items: Iterable[Item], default: int | None, fix: str) -> list[Item]:
    """One more than is shown, which tells the listing that there are more."""
    limit = min(call.limit(default) or _MOST_LINES + 1, _MOST_LINES + 1)
    taken = list(islice(items, min(limit + 1, _MOST_LINES + 1)))
    if min(limit, len(taken)) > _MOST_LINES:
        raise _too_many(fix)
    return taken


def _too_many(fix: str) -> BadInput:
    return BadInput(f"it shows at most {_MOST_LINES:,} lines; {fix}", field="limit")


def _spec(call: Call, schedule: Schedule | None) -> Spec:
    typed = call.given(WHEN)
    if schedule and not typed:
        return schedule.spec
    when = build_when(typed, call.ws.now(), schedule.spec.when if schedule else None)
    spec = replace(schedule.spec, when=when) if schedule else Spec("", when)
    name = call.given([_NAME]).get("name")
    return replace(spec, name=read_label(name, "name")) if name else spec


def _no_times(when: When) -> str:
    if when.kind == "trigger":
        return "It does not run by the clock."
    if when.after_boot:
        return "It runs after each boot."
    return "It runs at each boot." if when.at_boot else "No run is coming."


def _preview_columns(call: Call, zone: str) -> list[Column[Coming]]:
    zones = dict.fromkeys((zone, call.zone))
    return [*map(_time_column, zones), Column("Note", _note, least=20, wraps=True)]


def _time_column(zone: str) -> Column[Coming]:
    return Column(zone, lambda coming: _moment(coming.at, zone))


def _moment(instant: datetime, zone: str) -> str:
    wall = wall_time(instant, zone)
    exact = wall.isoformat(" ", "seconds" if wall.second else "minutes")
    return f"{WEEKDAYS[wall.weekday()][:3]} {exact}"


def _note(coming: Coming) -> str:
    withheld = coming.withheld and f"will not run: {coming.withheld}"
    return "; ".join(filter(None, (withheld, coming.note)))


def _upcoming_note(entry: Upcoming) -> str:
    return f"run {entry.run.id} goes on" if entry.run else _note(entry.coming)


def _upcoming_record(entry: Upcoming) -> Record:
    source = entry.schedule or entry.run
    when = source.spec.when if source else entry.outside and entry.outside.when
    return {
        "schedule": entry.name,
        **occurrence_record(entry.coming, when.zone if when else "UTC"),
        "counted": entry.coming.withheld is None,
        "run": entry.run and entry.run.id,
        "machine": entry.outside and entry.outside.kind,
        "ref": None if entry.outside else entry.ref,
    }
