"""Opening and ending maintenance windows."""

from datetime import datetime
from functools import partial

from scheduler_tui.model.pause import Pause
from scheduler_tui.workspace.reports.selections import all_environments
from scheduler_tui.workspace.reversal import reopen_window, withdraw_window
from scheduler_tui.workspace.schedules.pauses import close_window, open_window
from screens.base.changes import perform
from screens.base.dialogs import time_prompt
from screens.base.text import near_time
from screens.runtime.base_app import BaseApp
from screens.widgets.chooser import Chooser
from screens.widgets.options import Option, matching

_TITLE = "Maintenance window"


def plan_window(app: BaseApp) -> None:
    """Asks where, from when, until when, and what happens afterwards."""

    def ask_start(environment: str) -> None:
        prompt = time_prompt(
            app, _TITLE, "No run starts during the window. When does it begin?", blank="now"
        )
        app.ask(prompt, partial(ask_end, environment))

    def ask_end(environment: str, start: datetime) -> None:
        prompt = time_prompt(app, _TITLE, "Until when, or for how long?", after=start)
        app.ask(prompt, partial(ask_catch_up, environment, start))

    def ask_catch_up(environment: str, start: datetime, end: datetime) -> None:
        options = [
            Option(False, "Skip the runs that fall in the window"),
            Option(True, "Afterwards, run each schedule once to catch up"),
        ]
        chooser = Chooser(_TITLE, "skip or catch up?", partial(matching, options))
        app.ask(chooser, partial(save, environment, start, end))

    def save(environment: str, start: datetime, end: datetime, catch_up: bool) -> None:
        perform(
            app,
            lambda ws: open_window(
                ws, end, start, environment=environment or None, catch_up=catch_up
            ),
            lambda window: f"No run starts {window_words(app, window)}.",
            words="opening a maintenance window",
            undo=withdraw_window,
        )

    names = [each.name for each in all_environments(app.ws)]
    if len(names) == 1:
        ask_start("")
        return
    options = [Option("", "All environments"), *(Option(name, name) for name in names)]
    app.ask(Chooser(_TITLE, "Where?", partial(matching, options)), ask_start)


def end_window(app: BaseApp, window: Pause) -> None:
    perform(
        app,
        lambda ws: close_window(ws, window.id),
        lambda _: "The window is over.",
        words="ending a maintenance window",
        undo=reopen_window,
    )


def window_words(app: BaseApp, window: Pause) -> str:
    start, end = (near_time(at, app.now(), app.zone) for at in (window.starts_at, window.ends_at))
    where = f"in {window.environment} " if window.environment else ""
    return where + (
        f"until {end}" if window.starts_at <= app.now() else f"from {start} until {end}"
    )
