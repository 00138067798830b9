"""`edit`, of one schedule or of several."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from scheduler_tui.cli.arguments import Refs
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import wording
from scheduler_tui.cli.output.outcome import report_saved
from scheduler_tui.cli.schedules.flags import OFF, OPTIONS, RENAME, UNSET, WHAT, WHEN, typed_fields
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.edit_summary import edit_lines, edit_record
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.lookup import find_schedule, find_schedules, is_pattern
from scheduler_tui.workspace.records import as_one_change
from scheduler_tui.workspace.runs.unfinished import notes_on_latest_changes
from scheduler_tui.workspace.schedules.advice import advice_for, source_advice
from scheduler_tui.workspace.schedules.edits import edit_schedule, environment_in
from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.schedules.several import Edit, make_edits, plan_edits

_EDITED = (*RENAME, *WHAT, *WHEN, *OPTIONS, *UNSET)


@command(
    "edit",
    _EDITED,
    OFF,
    CHANGE,
    CONFIRM,
    everyday=[
        "--name",
        "--command",
        "--at",
        "--every",
        "--daily",
        "--cron",
        "--timeout",
        "--retries",
        "--dry-run",
    ],
    hidden=["--off"],
    examples=[
        "scheduler edit backup --daily 03:00 --timeout 2h",
        "scheduler edit backup --timeout none --no-weekdays --unset-var DEBUG",
        "scheduler edit 'etl-*' report --tag nightly --retries 2 --dry-run",
    ],
)
def edit(
    call: Call,
    refs: Refs,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
) -> None:
    """Change schedules. Only what you name changes.

    An empty value resets a setting to its default, and `none` removes one that is optional.
    --var, --set and --tag add to what is there. Name several schedules before the first option.
    """
    # A word after an option is likelier the rest of an unquoted value, such as a cron's `*`.
    count = max(1, call.leading_words)
    ws, refs, typed = call.ws, refs[:count], typed_fields(call, _EDITED, refs[count:])
    off = bool(call.given(OFF))
    if not (typed or off):
        raise BadInput("name what to change, such as --daily 03:00; see `scheduler edit -h`")
    if dry_run or len(refs) > 1 or is_pattern(ws, refs[0]):
        edits = plan_edits(
            ws, find_schedules(ws, refs, environment_in(typed)), typed, Origin.here(), off=off
        )
        return _try(call, edits) if dry_run else _make(call, edits)
    with ws.transaction():
        before = find_schedule(ws, refs[0], environment_in(typed))
        schedule = edit_schedule(ws, before.id, typed, Origin.here()) if typed else before
        if off:
            schedule = turn_off(ws, before.id)
    report_saved(call, "Changed", schedule, before)
    for advice in source_advice(schedule) if schedule.spec != before.spec else ():
        text.warn(advice)
    return None


def _try(call: Call, edits: Sequence[Edit]) -> None:
    with call.ws.dry_run():
        make_edits(call.ws, edits)
    _report(call, "Would change", edits)


def _make(call: Call, edits: Sequence[Edit]) -> None:
    ws, changing = call.ws, [each for each in edits if each.changes]
    asks = bool(changing) and call.asks
    if asks:
        text.note(_lines(call, edits))
        call.confirm(f"Change {counted(len(changing), 'schedule')}?")
    with as_one_change(ws) as together:
        made = make_edits(together, edits)
        notes = notes_on_latest_changes(ws, len(changing))
    _report(call, "Changed", edits, brief=asks)
    if changing and call.for_people:
        text.note("`scheduler undo` takes it all back.", "dim")
    for note in (*notes[:5], *_advice(call, edits, made)):
        text.warn(note)


def _advice(call: Call, edits: Sequence[Edit], made: Sequence[Schedule]) -> list[str]:
    """For the first that changed: the others were given the same."""
    first = next((new for each, new in zip(edits, made, strict=True) if each.changes), None)
    return (
        [f"{first.ref}: {each}" for each in advice_for(call.ws, first.spec, first)] if first else []
    )


def _report(call: Call, done: str, edits: Sequence[Edit], *, brief: bool = False) -> None:
    def words() -> None:
        count, total = sum(each.changes for each in edits), counted(len(edits), "schedule")
        if not count:
            text.say(f"Nothing to change in {total}.")
            return
        heading = f"{done} {total if count == len(edits) else f'{count} of {total}'}"
        text.say(f"{heading}." if brief else f"{heading}:\n{_lines(call, edits)}")

    records: list[dict[str, Any]] = list(map(edit_record, edits)) if call.json else []
    call.report(records, words)


def _lines(call: Call, edits: Sequence[Edit]) -> str:
    room = (text.columns(sys.stdout) or 1000) - 4
    return "\n".join(
        f"  {text.shortened(text.one_line(change), 400)}\n"
        f"    {text.shortened(text.one_line(names), room)}"
        for change, names in edit_lines(edits, wording(call))
    )
