"""`store review`: putting a sealed copy of a store to use."""

import sys
from typing import Annotated, Any

import typer

from scheduler_tui.cli.admin import store_copy  # noqa: F401 (it declares `store copy`)
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column, print_table
from scheduler_tui.errors import Conflict
from scheduler_tui.formats.records import instant, run_record
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.selections import store_info
from scheduler_tui.workspace.upkeep.sealed_stores import Owed, Review, review_store, unseal


@command(
    "store review",
    CHANGE,
    CONFIRM,
    examples=["scheduler store review", "scheduler store review --skip-past --yes"],
)
def review(
    call: Call,
    skip_past: Annotated[
        bool, typer.Option("--skip-past", help="Run nothing that is already due, and record that.")
    ] = False,
) -> None:
    """List the runs that a backup would repeat, then put it to use.

    It stays sealed unless you confirm, or give --yes. First stop the loops of the store that it
    was copied from, or each schedule runs on both.
    """
    found = review_store(call.ws)
    if found.sealed is None:
        call.report(_record(found, False), "This store is not sealed; there is nothing to review.")
        return
    if store_info(call.ws).moved:
        raise Conflict(found.sealed, field="store")
    if call.for_people:
        _show(call, found)
    agreed = bool(call.given(CONFIRM))
    if not agreed and call.for_people and sys.stdin.isatty() and sys.stderr.isatty():
        how = "passing over all that is due" if skip_past else "running all that is due"
        call.confirm(f"Unseal it, {how}?" + ("" if skip_past else " (--skip-past would not.)"))
        agreed = True
    if not agreed:
        words = "It is still sealed. --yes unseals it; --skip-past --yes runs nothing that is due."
        call.report(_record(found, False), words)
        return
    found = unseal(call.ws, skip_past=skip_past)
    words = "Unsealed; " + ("it goes on from now." if skip_past else "the next loop catches up.")
    call.report(_record(found, True), words)
    call.warn_if_no_loop()


def _record(found: Review, unsealed: bool) -> dict[str, Any]:
    return {
        "sealed": None if unsealed else found.sealed,
        "unsealed": unsealed,
        "schedules": [
            {
                "schedule": owed.schedule.name,
                "ref": owed.schedule.ref,
                "would_run": [instant(planned) for planned in owed.to_run],
                "missed": owed.missed,
            }
            for owed in found.owed
        ],
        "due_runs": [run_record(run) for run in found.due_runs],
        "later_runs": [run_record(run) for run in found.later_runs],
        "running": [run_record(run) for run in found.running],
        "messages": found.messages,
    }


def _show(call: Call, found: Review) -> None:
    text.say(f"Sealed: {(found.sealed or '').partition(';')[0]}.")
    if found.owed:
        text.say("\nThese have come due since, and the original may have run them:", "bold")
        columns: list[Column[Owed]] = [
            Column("Schedule", lambda owed: owed.schedule.ref, least=16),
            Column("Would run", lambda owed: len(owed.to_run)),
            Column("Planned from", lambda owed: call.time(min(owed.to_run, default=None))),
            Column("Missed", lambda owed: owed.missed or None),
        ]
        print_table(found.owed, columns)
    run_columns: list[Column[Run]] = [
        Column("Run", lambda run: run.id),
        Column("Schedule", lambda run: run.ref, least=16),
        Column("State", lambda run: run.state, state=True),
        Column("Planned", lambda run: call.time(run.planned_at)),
        Column("Goes on", lambda run: call.time(run.wake_at)),
    ]
    for title, runs in (
        ("These runs would start or go on at once:", found.due_runs),
        ("These runs would go on later:", found.later_runs),
        ("These were running, and will be marked lost, not run again:", found.running),
    ):
        if runs:
            text.say(f"\n{title}", "bold")
            print_table(runs, run_columns)
    if found.messages:
        text.say(f"\n{counted(found.messages, 'message')} would be sent.")
    if not (found.owed or found.due_runs or found.messages):
        text.say("Nothing would fire again at once.")
    text.say()
