"""Opens the app. It does without Typer, which a bare `scheduler` has no need to import."""

import sys
from contextlib import closing

from scheduler_tui.cli import text
from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.workspace import Clock


def open_app(store: str | None, clock: Clock) -> int:
    require_terminal()
    from scheduler_tui.cli.wiring import open_named
    from screens.app import run_app

    ws = open_named(store, clock, may_make=True)
    with closing(ws.store):
        if (info := ws.store.info()).moved:
            text.warn(str(info.sealed))
        return run_app(ws)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "the app needs a terminal (over SSH, use `ssh -t`);"
            " `scheduler --help` lists the commands, which need none"
        )
