"""The one way in which the app changes the store."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.values import read_text
from scheduler_tui.workspace.unfinished import notes_on_latest_changes
from scheduler_tui.workspace.workspace import Workspace
from screens.aside import work_aside

if TYPE_CHECKING:
    from screens.app import SchedulerApp

Result = TypeVar("Result")

_ASKED_FOR = {"change_ref": "Change reference", "reason": "Reason"}


def perform(
    app: "SchedulerApp",
    change: Callable[[Workspace], Result],
    done: Callable[[Result], object] | None = None,
    *,
    failed: Callable[[SchedulerError], object] | None = None,
) -> None:
    """Runs `change` as one transaction. If `done` returns a string, that is shown.

    A protected environment's reference and reason are asked for, and the change is tried again.
    Any other refusal is shown, or given to `failed`.
    """

    def attempt(ws: Workspace) -> None:
        try:
            with ws.writing():
                before = _latest_change(ws)
                result = change(ws)
                batch = range(before + 1, _latest_change(ws) + 1)
                notes = notes_on_latest_changes(ws, len(batch))
        except SchedulerError as error:
            if not _asks(app, ws, error, attempt):
                (failed or app.complain)(error)
            return
        app.batches.append(batch)
        app.reload()
        with app.reading():
            words = done(result) if done else None
            said = [words] if isinstance(words, str) else []
            # One message, because a second would take the place of the first.
            said += [*notes[:3], "So do runs of other schedules."] if notes[3:] else notes
            if said:
                app.notify("\n".join(said), severity="warning" if notes else "information")

    attempt(app.ws)


def perform_aside(
    app: "SchedulerApp",
    change: Callable[[Workspace], Result],
    done: Callable[[Result], object],
    busy: Callable[[bool], object],
    *,
    failed: Callable[[SchedulerError], object] | None = None,
) -> None:
    """For a slow change that makes its own transactions. `busy` hears each try begin and end."""

    def attempt(noted: Workspace) -> None:
        def finished(result: Result) -> None:
            busy(False)
            done(result)

        def refused(error: SchedulerError) -> None:
            busy(False)
            if not _asks(app, noted, error, attempt):
                (failed or app.complain)(error)

        busy(True)
        notes = noted.change_ref, noted.reason
        work_aside(app, lambda ws: change(ws.noting(*notes)), finished, refused)

    attempt(app.ws)


def _latest_change(ws: Workspace) -> int:
    return next((change.id for change in ws.store.changes.find(ChangeFilter(), 1)), 0)


def _asks(
    app: "SchedulerApp", ws: Workspace, error: SchedulerError, again: Callable[[Workspace], None]
) -> bool:
    """Whether the error is for want of a reference or a reason, which is then asked for."""
    from screens.dialogs import Prompt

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
