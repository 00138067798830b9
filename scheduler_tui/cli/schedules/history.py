"""`history`, `restore` and `undo`."""

import sys
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import OptionalRef
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import difference_words
from scheduler_tui.cli.output.outcome import report_saved
from scheduler_tui.formats.records import CHANGE_FIELDS, change_record, schedule_record
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.fields.values import read_label, read_text
from scheduler_tui.timing.text.phrases import some_of
from scheduler_tui.workspace.lookup import change_or_deletion, find_change, find_schedule
from scheduler_tui.workspace.records import as_one_change
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.selections import kept_schedule, select_changes
from scheduler_tui.workspace.schedules import history as past

# Every new schedule has these, and nobody chose them.
_INHERITED = ("name:", "path:", "lang:", "owner:", "anchor:")


@command("history", LISTING, examples=["scheduler history", "scheduler history backup --json"])
def history(
    call: Call,
    ref: OptionalRef = None,
    by: Annotated[str | None, typer.Option(metavar="USER", help="Only this person's.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only those since: 12h, monday, 09:00.")
    ] = None,
    search: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="In the name, action, person, change ref or reason."),
    ] = None,
) -> None:
    """Show who changed what, when and why, newest first."""
    where = ChangeFilter(
        schedule_id=None if ref is None else find_schedule(call.ws, ref).id,
        with_answers=True,
        actor=read_label(by, "by") if by else None,
        since=call.since(since),
        search=search and read_text(search, "search"),
    )
    call.listing(
        call.rows(select_changes(call.ws, where)),
        change_record,
        lambda change: _print_change(call, change),
        empty="There are no changes to show.",
        header=CHANGE_FIELDS,
    )


@command(
    "restore", CHANGE, examples=["scheduler restore 41", "scheduler restore 41 --as backup-old"]
)
def restore(
    call: Call,
    change: Annotated[
        str,
        typer.Argument(
            help="A change's id, from `scheduler history`, or a deleted schedule's name."
        ),
    ],
    name: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Make a new schedule of it instead.")
    ] = None,
) -> None:
    """Put a schedule's settings back as they were after a change.

    For a deletion, as they were just before it.
    """
    ws = call.ws
    found = change_or_deletion(ws, change)
    if name is not None:
        report_saved(call, "Added", past.restore_as(ws, found.id, name))
        return
    with ws.transaction():
        before = kept_schedule(ws, found.schedule_id)
        schedule = past.restore(ws, found.id)
    report_saved(call, "Restored", schedule, before)


@command("undo", CHANGE, examples=["scheduler undo", "scheduler undo 41"])
def undo(
    call: Call,
    change: Annotated[
        str | None, typer.Argument(help="A change's id (default: your latest).")
    ] = None,
) -> None:
    """Take back a change to a schedule, or one that was made to several at once.

    Undoing is a change too, so a second `undo` puts it back. It is refused if somebody else has
    changed the schedule since.
    """
    with as_one_change(call.ws) as ws:
        undone = past.last_own_change(ws) if change is None else find_change(ws, change)
        # A mute is kept beside its schedule, which would seem not to have changed.
        is_mute = undone.action in ("mute", "unmute")
        before = None if is_mute else kept_schedule(ws, undone.schedule_id)
        passed_over = past.other_change_since(ws, undone) if change is None else None
        changes = past.made_with(ws, undone) if change is None else [undone]
        schedules = past.undo_together(ws, changes)
    if len(changes) == 1:
        report_saved(call, f"Undid change {undone.id} ({undone.action}) of", schedules[0], before)
    else:
        latest = {each.id: each for each in schedules}
        names = some_of([each.ref for each in reversed(latest.values())], 3)
        lister = Lister(ws)
        records = [schedule_record(lister.listed(each)) for each in latest.values() if call.json]
        call.report(
            records, text.one_line(f"Undid {len(changes):,} changes ({undone.action}) of {names}.")
        )
    if passed_over:
        text.warn(
            f"your {'later ' * (passed_over.id > undone.id)}change {passed_over.id}"
            f" ({passed_over.action} {passed_over.ref})"
            " stands, because undo takes back only changes to schedules."
            " `scheduler undo` again puts this one back."
        )


def _print_change(call: Call, change: Change) -> None:
    heading = f"{change.id}  {call.time(change.at)}  {change.action} {change.ref}"
    text.say(text.one_line(f"{heading}, by {change.actor}"), "bold")
    lines = difference_words(call, change.before, change.after)
    if change.alters_schedule and not (change.before and change.after):
        lines = [line for line in lines if not line.startswith(_INHERITED)]
    elif change.action in ("on", "off"):
        lines = [line for line in lines if not line.startswith("off:")]
    notes = {"change-ref": change.change_ref, "reason": change.reason}
    for line in (*lines, *(f"{name}: {note}" for name, note in notes.items() if note)):
        room = text.columns(sys.stdout)
        for part in text.wrapped(text.shortened(text.one_line(line), 400), room and room - 4, "  "):
            print("    " + part)
