"""`on`, `off` and `delete`. Each changes all the schedules that it names, or none."""

from collections.abc import Callable
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import OptionalRefs, Refs
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.outcome import outlook, report_each
from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.formats.records import window_record
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted, some_of
from scheduler_tui.workspace.lookup import find_schedules
from scheduler_tui.workspace.reports.listings import Listed, Lister
from scheduler_tui.workspace.reports.selections import select_runs
from scheduler_tui.workspace.runs.unfinished import notes_on_followers
from scheduler_tui.workspace.schedules.enable import delete_schedule, turn_off, turn_on
from scheduler_tui.workspace.schedules.pauses import close_open_windows
from scheduler_tui.workspace.schedules.several import change_each
from scheduler_tui.workspace.workspace import Workspace


@command("on", CHANGE, examples=["scheduler on backup report", "scheduler on --all"])
def on(
    call: Call,
    refs: OptionalRefs = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="End every open maintenance window; what is off stays off."),
    ] = False,
) -> None:
    """Turn schedules on. That also ends their own pauses, and restarts stopped ones.

    Times that passed while a schedule was off are not run.
    """
    if everything == bool(refs):
        raise BadInput("name the schedules to turn on, or else give --all", field="schedule")
    if everything:
        _end_open_windows(call)
        return
    changed = _apply(call, turn_on, refs or [])
    report_each(
        call, changed, [f"{each.schedule.ref} is on. {outlook(call, each)}" for each in changed]
    )
    call.warn_if_no_loop()


@command("off", CHANGE, examples=["scheduler off backup --reason 'the disk is being replaced'"])
def off(call: Call, refs: Refs) -> None:
    """Turn schedules off. A run that has started goes on."""
    changed = _apply(call, turn_off, refs)
    report_each(call, changed, [f"{each.schedule.ref} is {each.status}." for each in changed])
    _mention_unfinished(call, changed)


@command("delete", CHANGE, CONFIRM, examples=["scheduler delete backup report --yes"])
def delete(call: Call, refs: Refs) -> None:
    """Delete schedules. Their runs and history stay, and a run that has started goes on.

    Runs that are queued or between attempts are cancelled, and no failure is tried again.
    `scheduler undo` or `scheduler restore` brings one back.
    """
    found = find_schedules(call.ws, refs, finished=True)
    call.confirm(f"Delete {some_of([schedule.ref for schedule in found], 20)}?")
    agreed = {schedule.id for schedule in found}

    def delete_agreed(ws: Workspace, id: int) -> Schedule:
        if id not in agreed:
            raise Conflict("other schedules have taken those names meanwhile; look, and try again")
        return delete_schedule(ws, id)

    changed = _apply(call, delete_agreed, refs, finished=True)
    report_each(call, changed, [f"Deleted {each.schedule.ref}." for each in changed])
    _mention_unfinished(call, changed)
    for each in changed:
        for note in notes_on_followers(call.ws, each.schedule):
            text.warn(note)


def _apply(
    call: Call,
    change: Callable[[Workspace, int], Schedule],
    refs: list[str],
    finished: bool = False,
) -> list[Listed]:
    changed = change_each(call.ws, refs, change, finished=finished)
    return list(map(Lister(call.ws).listed, (after for _, after in changed)))


def _end_open_windows(call: Call) -> None:
    ended = close_open_windows(call.ws)
    count = counted(len(ended), "maintenance window")
    words = f"Ended {count}." if ended else "No maintenance window is open."
    call.report([window_record(window) for window in ended], words)


def _mention_unfinished(call: Call, changed: list[Listed]) -> None:
    for each in changed:
        unfinished = RunFilter(schedule_id=each.schedule.id, unfinished=True)
        for run in select_runs(call.ws, unfinished).first(3):
            text.note(f"Run {run.id} is still {run.state}; `scheduler stop {run.id}` ends it.")
