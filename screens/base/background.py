"""Work that may take long is done on a thread, so that keys are still answered."""

import threading
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from screens.app import SchedulerApp

Result = TypeVar("Result")


def work_in_background(
    app: "SchedulerApp",
    work: Callable[[Workspace], Result],
    done: Callable[[Result], object],
    failed: Callable[[SchedulerError], object],
) -> None:
    """`done` and `failed` are called on the app's own thread. Quitting does not wait for it."""

    def run() -> None:
        try:
            ws = app.ws.open_another()
            with closing(ws):
                app.call_later(done, work(ws))
        except SchedulerError as error:
            app.call_later(failed, error)
        except OSError as error:
            app.call_later(failed, SchedulerError(str(error)))

    threading.Thread(target=run, daemon=True).start()
