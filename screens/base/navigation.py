"""Opens the routes that take arguments, so that their types are checked."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec
from screens.runtime.base_app import BaseApp


def open_form(
    app: BaseApp,
    mode: Literal["new", "edit", "duplicate"],
    schedule: Schedule | None = None,
    spec: Spec | None = None,
    kind: Literal["once", "repeat"] | None = None,
    saved: Callable[[Schedule], object] | None = None,
) -> None:
    """Without `saved`, the cursor of the main screen goes to what was saved."""
    app.ask(app.route("form")(mode, schedule, spec, kind), saved or app.reveal)


def open_schedule(app: BaseApp, schedule_id: int) -> None:
    app.open("schedule", schedule_id)


def open_run(app: BaseApp, run_id: int, search: str = "") -> None:
    """With `search`, at the first line that has it."""
    app.open("run", run_id, search)


def open_history(app: BaseApp, schedule_id: int) -> None:
    app.open("history", schedule_id)


def open_why(app: BaseApp, schedule_id: int, at: datetime | None = None) -> None:
    app.open("why", schedule_id, at)
