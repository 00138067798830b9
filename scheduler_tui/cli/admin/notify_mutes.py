"""`notify mute` and `notify unmute`."""

from collections.abc import Iterator
from datetime import datetime

from scheduler_tui.cli.arguments import OptionalRefs
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import time_from_now
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.records import MUTE_FIELDS, mute_record
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.fields.when_input import read_duration
from scheduler_tui.timing.text.typed_times import parse_end
from scheduler_tui.workspace.alerts.mutes import (
    ListedMute,
    list_mutes,
    mute_everything,
    mute_schedules,
    muted_words,
    unmute_everything,
    unmute_schedules,
)

_MUTE = (
    Flag("until", "TIME", "When it ends; a bare date includes its day."),
    Flag("for", "DURATION", "How long it lasts, in place of --until."),
    Flag("list", None, "List the mutes."),
)
_UNMUTE = (Flag("all", None, "End every mute, those of single schedules too."),)


@command(
    "notify mute",
    _MUTE,
    LISTING,
    CHANGE,
    examples=[
        "scheduler notify mute backup --until 'monday 08:00'",
        "scheduler notify mute --for 2h --reason 'database upgrade'",
        "scheduler notify mute --list",
    ],
)
def mute(call: Call, refs: OptionalRefs = None) -> None:
    """Send no messages about some schedules, or about anything, for a time.

    Failures still go to the inbox, and rules still start their commands, flows and schedules.
    """
    ws, given = call.ws, call.given(_MUTE)
    if "list" in given:
        if refs or len(given) > 1:
            raise BadInput("goes alone; leave out the other options and names", field="list")
        return _list(call)
    until = _end(call, given)
    made = mute_schedules(ws, refs, until) if refs else [mute_everything(ws, until)]
    words = f"Muted {muted_words(made)} until {time_from_now(call, until)}."
    return call.report([mute_record(each) for each in made], words)


@command(
    "notify unmute",
    _UNMUTE,
    CHANGE,
    examples=["scheduler notify unmute backup", "scheduler notify unmute --all"],
)
def unmute(call: Call, refs: OptionalRefs = None) -> None:
    """End the mutes of some schedules, or else the mute of everything."""
    ws, every = call.ws, bool(call.given(_UNMUTE))
    if every and refs:
        raise BadInput("cannot go with names; give one or the other", field="all")
    with ws.transaction():
        ended = unmute_schedules(ws, refs) if refs else unmute_everything(ws)
        if every:
            ended += unmute_schedules(ws, [e.schedule.id for e in list_mutes(ws) if e.schedule])
    words = f"Ended the mute of {muted_words(ended)}." if ended else "There is no such mute to end."
    call.report([mute_record(each) for each in ended], words)
    for note in mute_notes(call):
        text.warn(note)


def mute_notes(call: Call) -> Iterator[str]:
    """For whoever looks at the rules, and expects their messages."""
    if mutes := list_mutes(call.ws):
        yield f"muted: {muted_words(mutes)}; see `scheduler notify mute --list`"


def _end(call: Call, given: dict[str, str]) -> datetime:
    if ("until" in given) == ("for" in given):
        raise BadInput("give either this or --for; a mute always ends", field="until")
    if "for" in given:
        return call.ws.now() + read_duration(given["for"], "for")
    return parse_end(read_text(given["until"], "until"), call.zone, call.ws.now())


def _list(call: Call) -> None:
    columns: list[Column[ListedMute]] = [
        Column("Muted", lambda each: each.subject, least=20),
        Column("Until", lambda each: time_from_now(call, each.mute.ends_at)),
        Column("By", lambda each: each.mute.actor, least=8),
        Column("Reason", lambda each: each.mute.reason, least=10, optional=True),
    ]
    mutes = list_mutes(call.ws)
    call.listing(mutes, mute_record, columns, empty="Nothing is muted.", header=MUTE_FIELDS)
