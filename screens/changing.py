"""The one way in which the app changes the store."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.values import read_text
from scheduler_tui.workspace.workspace import Workspace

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
        except SchedulerError as error:
            if error.field in _ASKED_FOR and not getattr(ws, error.field):
                _ask(app, ws, error, attempt)
            else:
                (failed or app.complain)(error)
            return
        app.batches.append(batch)
        app.reload()
        with app.reading():
            if done and isinstance(words := done(result), str):
                app.notify(words)

    attempt(app.ws)


def _latest_change(ws: Workspace) -> int:
    return next((change.id for change in ws.store.changes.find(ChangeFilter(), 1)), 0)


def _ask(
    app: "SchedulerApp", ws: Workspace, error: SchedulerError, again: Callable[[Workspace], None]
) -> None:
    from screens.dialogs import Prompt

    field = error.field or ""

    def noted(text: str) -> Workspace:
        if not read_text(text, field).strip():
            raise BadInput("It cannot be blank.")
        return (
            ws.noting(text, ws.reason) if field == "change_ref" else ws.noting(ws.change_ref, text)
        )

    app.ask(Prompt(_ASKED_FOR[field], error.message + ".", noted), again)
