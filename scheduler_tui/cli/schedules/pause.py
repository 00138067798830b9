"""`pause` and `skip`."""

from datetime import datetime
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import OptionalRefs, Ref
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING, Flag
from scheduler_tui.cli.output.columns import time_from_now
from scheduler_tui.cli.output.outcome import outlook, report_each
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import WINDOW_FIELDS, instant, schedule_record, window_record
from scheduler_tui.model import limits
from scheduler_tui.model.fields.values import read_label, read_number, read_text
from scheduler_tui.model.fields.when_input import read_duration, read_time
from scheduler_tui.model.pause import FOREVER, Pause
from scheduler_tui.timing.text.typed_times import parse_end
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.schedules.enable import skip_occurrence
from scheduler_tui.workspace.schedules.pauses import (
    close_window,
    open_window,
    pause_schedule,
    windows,
)
from scheduler_tui.workspace.schedules.several import change_each

_PAUSE = (
    Flag("all", None, "Open a maintenance window over everything."),
    Flag("env", "NAME", "With --all: over this environment only."),
    Flag("from", "TIME", "When it begins (default: now)."),
    Flag("until", "TIME", "When it ends; a bare date includes its day."),
    Flag("for", "DURATION", "How long it lasts, in place of --until."),
    Flag("catch_up", None, "Afterwards, run the latest occurrence that it covered."),
    Flag("list", None, "List the maintenance windows that are open or to come."),
    Flag("end", "ID", "End a maintenance window, or call it off."),
)


@command(
    "pause",
    _PAUSE,
    LISTING,
    CHANGE,
    examples=[
        "scheduler pause backup --until 'monday 08:00'",
        "scheduler pause --all --from 22:00 --for 2h --catch-up",
        "scheduler pause --list",
        "scheduler pause --end 3",
    ],
)
def pause(call: Call, refs: OptionalRefs = None) -> None:
    """Pause schedules until a set time, or open a maintenance window.

    Times are read in the display zone. `scheduler on` ends a pause early.
    """
    given = call.given(_PAUSE)
    if alone := next((name for name in ("list", "end") if name in given), None):
        if refs or len(given) > 1:
            raise BadInput("goes alone; leave out the other options and names", field=alone)
        return _list_windows(call) if alone == "list" else _end_window(call, given["end"])
    if ("all" in given) == bool(refs):
        raise BadInput("name the schedules to pause, or else give --all", field="schedule")
    if "env" in given and refs:
        raise BadInput("goes with --all", field="env")
    ws, catch_up = call.ws, "catch_up" in given
    start, until = _span(call, given)
    if not refs:
        environment = read_label(given["env"], "env") if "env" in given else None
        window = open_window(ws, until, start, environment=environment, catch_up=catch_up)
        words = (
            f"Maintenance window {window.id} pauses {_scope(window)} {_span_words(call, window)}."
        )
        return call.report(window_record(window), words)
    made = change_each(
        ws, refs, lambda ws, id: pause_schedule(ws, id, until, start, catch_up=catch_up)
    )
    found, span = [each for each, _ in made], _span_words(call, made[0][1])
    sentences = [f"{each.ref} is paused {span}." for each in found]
    return report_each(call, list(map(Lister(ws).listed, found)), sentences)


@command(
    "skip",
    CHANGE,
    examples=[
        "scheduler skip backup",
        "scheduler skip backup --at 'friday 02:30'",
        "scheduler skip backup --undo",
    ],
)
def skip(
    call: Call,
    ref: Ref,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Which run, in the schedule's zone (default: the next)."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let a skipped run go ahead.")] = False,
) -> None:
    """Skip one coming run. The repeat goes on after it."""
    ws = call.ws
    schedule = find_schedule(ws, ref)
    named = None if at is None else read_time(at, "at", schedule.spec.when.zone, ws.now())
    starts = skip_occurrence(ws, schedule.id, named, undo=undo) + schedule.delay
    listed = Lister(ws).listed(find_schedule(ws, schedule.id))
    verb = "no longer skips" if undo else "skips"
    words = f"{schedule.ref} {verb} {time_from_now(call, starts)}.\n{outlook(call, listed)}"
    call.report(schedule_record(listed) | {"occurrence": instant(starts)}, words)


def _span(call: Call, given: dict[str, str]) -> tuple[datetime | None, datetime]:
    now = call.ws.now()
    start = read_time(given["from"], "from", call.zone, now) if "from" in given else None
    if ("until" in given) == ("for" in given):
        raise BadInput("give either this or --for; for no end, use `scheduler off`", field="until")
    if "for" in given:
        return start, min(start or now, FOREVER) + read_duration(given["for"], "for")
    until = read_text(given["until"], "until")
    end = parse_end(until, call.zone, now)
    # In `--from 'saturday 22:00' --until 02:00`, the end is the first such time after the start.
    return start, parse_end(until, call.zone, start) if start and end <= start else end


def _span_words(call: Call, pause: Pause) -> str:
    start = f"from {call.time(pause.starts_at)} " if pause.starts_at > call.ws.now() else ""
    return f"{start}until {time_from_now(call, pause.ends_at)}"


def _scope(window: Pause) -> str:
    return f"environment {window.environment}" if window.environment else "everything"


def _list_windows(call: Call) -> None:
    columns: list[Column[Pause]] = [
        Column("Id", lambda window: window.id),
        Column("Pauses", _scope, least=10),
        Column("From", lambda window: call.time(window.starts_at)),
        Column("Until", lambda window: call.time(window.ends_at)),
        Column("By", lambda window: window.actor, least=8),
        Column("Reason", lambda window: window.reason, least=10),
        Column("Catch up", lambda window: "yes" if window.catch_up else None, optional=True),
    ]
    empty = "No maintenance window is open or to come."
    call.listing(windows(call.ws), window_record, columns, empty=empty, header=WINDOW_FIELDS)


def _end_window(call: Call, typed_id: str) -> None:
    window = close_window(call.ws, read_number(typed_id, "end", most=limits.LARGEST_NUMBER))
    call.report(window_record(window), f"Ended maintenance window {window.id}.")
