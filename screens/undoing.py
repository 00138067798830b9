"""`u`: takes back the person's changes, the latest first."""

from typing import TYPE_CHECKING

from scheduler_tui.model.change import Change
from scheduler_tui.workspace.history import last_own_change, undo
from scheduler_tui.workspace.workspace import Workspace
from screens.changing import perform
from screens.dialogs import Confirm
from screens.text import relative

if TYPE_CHECKING:
    from screens.app import SchedulerApp

_NOUNS = {
    "create": "adding",
    "edit": "editing",
    "delete": "deleting",
    "restore": "restoring",
    "on": "turning on",
    "off": "turning off",
    "pause": "pausing",
    "skip": "skipping a run of",
    "unskip": "taking back a skip of",
}


def undo_last(app: "SchedulerApp") -> None:
    """What one key did is undone together. A change that was not made in this app asks first."""
    change = last_own_change(app.ws)
    while change.id in app.undone:
        change = last_own_change(app.ws, change.id)
    batch = next((each for each in app.batches if change.id in each), None)
    found = map(app.ws.store.changes.get, reversed(batch or [change.id]))
    changes = [each for each in found if each and each.schedule_id]

    def take_back(ws: Workspace) -> None:
        for each in changes:
            undo(ws, each)

    def done(nothing: None) -> str:
        # Or the next `u` would undo the undoing.
        app.undone.update(app.batches[-1], (each.id for each in changes))
        return f"Undid {_words(changes)}."

    if batch:
        perform(app, take_back, done)
    else:
        question = f"Undo {_words(changes)}, which you did {relative(change.at, app.now())}?"
        app.ask(Confirm("Undo", question, "undo"), lambda _: perform(app, take_back, done))


def _words(changes: list[Change]) -> str:
    first = changes[0]
    others = f" and {len(changes) - 1} more" if len(changes) > 1 else ""
    return f"{_NOUNS.get(first.action, first.action)} {first.subject}{others}"
