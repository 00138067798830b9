"""Opens the app. It does without Typer, which a bare `scheduler` has no need to import."""

import os
import sys
from contextlib import closing

from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import open_named
from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.reports.selections import store_info
from scheduler_tui.workspace.workspace import Clock


def open_app(store: str | None, clock: Clock) -> int:
    require_terminal()
    # Not at the top: commands do without Textual.
    from screens.app import run_app

    ws = open_named(store, clock, may_make=True)
    with closing(ws):
        if (info := store_info(ws)).moved:
            text.warn(str(info.sealed))
        return run_app(ws)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "the app needs a terminal (over SSH, use `ssh -t`);"
            " `scheduler help` lists the commands, which need none"
        )
    if (kind := os.environ.get("TERM", "")).lower() in ("dumb", "unknown"):
        raise BadInput(
            f"the app needs a terminal that can move its cursor, and TERM is {kind}; if yours can,"
            " start it with TERM=xterm. `scheduler help` lists the commands, which work on any"
        )
    if not text.is_utf8(sys.stdout):
        raise BadInput(
            f"the app needs UTF-8, and this locale has {sys.stdout.encoding}; if your terminal"
            " shows UTF-8, start it with PYTHONUTF8=1 or in a UTF-8 locale. `scheduler help`"
            " lists the commands, which work in any"
        )
