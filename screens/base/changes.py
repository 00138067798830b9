"""The one way in which the app changes the store."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Protocol, TypeVar

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.timing.zone_data import reload_zones
from scheduler_tui.workspace.records import as_one_change
from scheduler_tui.workspace.reports.selections import latest_change_id
from scheduler_tui.workspace.runs.unfinished import notes_on_latest_changes
from scheduler_tui.workspace.workspace import Workspace
from screens.base.dialogs import Prompt
from screens.runtime.actions_taken import Action
from screens.runtime.base_app import BaseApp

Result = TypeVar("Result")

_ASKED_FOR = {"change_ref": "Change reference", "reason": "Reason"}


class Marked(Protocol):
    """A list whose rows can be marked."""

    def take_marks(self) -> Callable[[], None]: ...


def perform(
    app: BaseApp,
    change: Callable[[Workspace], Result],
    done: Callable[[Result], object] | None = None,
    *,
    failed: Callable[[SchedulerError], object] | None = None,
    words: str | None = None,
    undo: Callable[[Workspace, Result], object] | None = None,
    marked: Marked | None = None,
    own_transaction: bool = False,
) -> None:
    """Has the writer run `change` as one transaction, so it must not touch `app.ws` or a widget.

    If `done` returns a string, that is shown. A protected environment's reference and reason are
    asked for, and the change is tried again. Any other refusal is shown, or given to `failed`.

    `u` takes back changes to schedules by itself. Any other change has `words` that name it, and
    an `undo` if it can be taken back. `marked` loses its marks, unless the change is refused.
    With `own_transaction`, `change` does its slow part first and then writes once.
    """
    scope = app.scope
    # Outdated zone data would store a next run that no loop agrees with.
    reload_zones()

    def attempt(noted: Workspace) -> None:
        put_marks_back = marked.take_marks() if marked else lambda: None

        def work(own: Workspace) -> tuple[Result, range, list[str]]:
            own = own.noting(noted.change_ref, noted.reason)
            with nullcontext(own) if own_transaction else as_one_change(own) as ws:
                before = latest_change_id(ws)
                result = change(ws)
                ids = range(before + 1, latest_change_id(ws) + 1)
                return result, ids, notes_on_latest_changes(ws, len(ids))

        def finished(outcome: tuple[Result, range, list[str]]) -> None:
            result, ids, notes = outcome
            take_back = (lambda ws: undo(ws, result)) if undo else None
            app.actions_taken.append(Action(scope, app.now(), words, take_back, ids))
            app.reload()
            with app.reading():
                answer = done(result) if done else None
                said = [answer] if isinstance(answer, str) else []
                # One message, because a second would take the place of the first.
                said += (
                    [*notes[:3], "The same goes for runs of other schedules."]
                    if notes[3:]
                    else notes
                )
                if said:
                    app.notify("\n".join(said), severity="warning" if notes else "information")

        def refused(error: SchedulerError) -> None:
            put_marks_back()
            if not _asks(app, noted, error, attempt):
                (failed or app.complain)(error)

        app.writer.submit(work, finished, refused)

    attempt(app.ws)


def perform_in_background(
    app: BaseApp,
    change: Callable[[Workspace], Result],
    done: Callable[[Result], object],
    busy: Callable[[bool], object],
    *,
    words: str,
) -> None:
    """For long work that makes its own transactions, and holds up no other change.

    It cannot be undone. `busy` hears each try begin and end.
    """
    scope = app.scope

    def attempt(noted: Workspace) -> None:
        def finished(result: Result) -> None:
            app.actions_taken.append(Action(scope, app.now(), words))
            busy(False)
            done(result)

        def refused(error: SchedulerError) -> None:
            busy(False)
            if not _asks(app, noted, error, attempt):
                app.complain(error)

        busy(True)
        notes = noted.change_ref, noted.reason
        app.in_background(lambda ws: change(ws.noting(*notes)), finished, refused)

    attempt(app.ws)


def _asks(
    app: BaseApp, ws: Workspace, error: SchedulerError, again: Callable[[Workspace], None]
) -> bool:
    """Whether the error is for want of a reference or a reason, which is then asked for."""
    field = error.field or ""
    if field not in _ASKED_FOR or getattr(ws, field):
        return False

    def noted(text: str) -> Workspace:
        if not read_text(text, field).strip():
            raise BadInput("It cannot be blank.")
        return (
            ws.noting(text, ws.reason) if field == "change_ref" else ws.noting(ws.change_ref, text)
        )

    app.ask(Prompt(_ASKED_FOR[field], error.message + ".", noted), again)
    return True
