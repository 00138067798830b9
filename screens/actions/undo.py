"""`u`: takes back what the person did on the page in view, the latest first."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Literal

from scheduler_tui.errors import NotFound, SchedulerError, StoreUnavailable
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.workspace.reports.selections import schedule_changes, select_changes
from scheduler_tui.workspace.schedules.history import last_own_change, undo_together
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.text import relative
from screens.runtime.actions_taken import SCHEDULES, Action, Scope
from screens.runtime.base_app import BaseApp

# Past this many changes, each id is taken for one, unread.
_COUNTED = 100
_NOUNS = {
    "create": "adding",
    "edit": "editing",
    "delete": "deleting",
    "restore": "restoring",
    "on": "turning on",
    "off": "turning off",
    "pause": "pausing",
    "mute": "muting",
    "unmute": "unmuting",
    "skip": "skipping a run of",
    "unskip": "taking back a skip of",
}


def undo_last(app: BaseApp, scope: Scope) -> None:
    """What one key did is undone together. Unless it is the very last thing done, it asks first."""
    standing = [each for each in app.actions_taken if each.state != "undone"]
    action = next((each for each in reversed(standing) if _is_open(app, each, scope)), None)
    change = _outside_change(app, scope)
    if change and not (action and _is_later(action, change)):
        action = Action(scope, change.at, change_ids=_ids_with(app, change, scope))
    if action is None:
        app.notify("Nothing that you did on this page is left to undo.")
        return
    take_back: Callable[[Workspace], object] | None = action.undo
    words = action.words
    if words is None:
        words, take_back = _words(app, action.change_ids), partial(_undo_all, action.change_ids)
    if take_back is None:
        action.state = "kept"
        app.notify(f"{words[0].upper()}{words[1:]} cannot be undone.", severity="warning")
        return
    start = partial(_start, app, action, words, take_back)
    if standing and action is standing[-1]:
        start()
    else:
        question = f"Undo {words}, which you did {relative(action.at, app.now())}?"
        app.ask(Confirm("Undo", question, "undo"), lambda _: start())


def _start(
    app: BaseApp, action: Action, words: str, take_back: Callable[[Workspace], object]
) -> None:
    def mark(state: Literal["undone", "kept"]) -> None:
        action.state = state
        if action not in app.actions_taken:
            app.actions_taken.append(action)

    def done(note: object) -> str:
        # Undoing is an action too, which the next `u` must pass over.
        app.actions_taken[-1].state = "undone"
        mark("undone")
        return f"Undid {words}." + (f" {note}" if isinstance(note, str) else "")

    def failed(error: SchedulerError) -> None:
        if not isinstance(error, StoreUnavailable):
            mark("kept")
        app.complain(error)

    perform(app, take_back, done, failed=failed, own_transaction=action.undo is not None)


def _undo_all(ids: range, ws: Workspace) -> None:
    undo_together(ws, list(schedule_changes(ws, ids)))


def _ids_with(app: BaseApp, change: Change, scope: Scope) -> range:
    """Of all that was changed as one with it; on a schedule's own page, only its own."""
    if change.batch is None or scope.schedule_id:
        return range(change.id, change.id + 1)
    return range(min(select_changes(app.ws, ChangeFilter(batch=change.batch)).ids()), change.id + 1)


def _is_open(app: BaseApp, action: Action, scope: Scope) -> bool:
    """Whether it belongs to the page, and has done something that `u` has not yet dealt with."""
    if action.state != "done" or action.scope.topic != scope.topic:
        return False
    if action.words:
        return scope.schedule_id in (None, action.scope.schedule_id)
    changes = schedule_changes(app.ws, action.change_ids)
    return any(scope.schedule_id in (None, each.schedule_id) for each in changes)


def _is_later(action: Action, change: Change) -> bool:
    return action.change_ids.stop > change.id or action.at > change.at


def _outside_change(app: BaseApp, scope: Scope) -> Change | None:
    """The latest that the person made to a schedule by a command, or before the app opened."""
    before = None
    while scope.topic == SCHEDULES:
        try:
            change = last_own_change(app.ws, before, scope.schedule_id)
        except NotFound:
            break
        known = next((each for each in app.actions_taken if change.id in each.change_ids), None)
        if known is None:
            return change
        before = known.change_ids.start
    return None


def _words(app: BaseApp, ids: range) -> str:
    first, *rest = islice(schedule_changes(app.ws, ids), _COUNTED)
    more = len(rest) if len(rest) + 1 < _COUNTED else len(ids) - 1
    others = f" and {more:,} more" if more else ""
    return f"{_NOUNS.get(first.action, first.action)} {first.ref}{others}"
