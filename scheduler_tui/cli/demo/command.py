"""`demo`: the app on a store that is thrown away afterwards."""

from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from scheduler_tui.cli.app import require_terminal
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.demo.night import stage_night
from scheduler_tui.cli.demo.seed import seed
from scheduler_tui.cli.flags import Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.children import eventually
from scheduler_tui.keeper.journal import Journal, journal_names
from scheduler_tui.workspace.reports.selections import open_attempts
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

# A job that ignores TERM is killed after ten seconds.
_PATIENCE = 15.0
NIGHT = (Flag("night", None, "Begin after a bad night, with 200 failures to sort out."),)


@command("demo", NIGHT, hidden=["--store"], examples=["scheduler demo", "scheduler demo --night"])
def demo(call: Call) -> int:
    """Try the app on a throwaway store.

    Its schedules are harmless, and they really run. Your own store and settings are not
    touched. When you quit, its jobs are stopped and all of it is removed.
    """
    require_terminal()
    # Not at the top: `demo --help` does without Textual.
    from screens.app import run_app

    with TemporaryDirectory(prefix="scheduler-demo-") as folder:
        ws = open_workspace(home=Path(folder))
        with closing(ws):
            try:
                (stage_night if call.given(NIGHT) else seed)(ws, folder)
                code = run_app(ws, is_demo=True)
            finally:
                _end_jobs(ws)
    # The terminal may have gone.
    with suppress(OSError):
        text.note("The demo is over, and nothing of it is left. `scheduler` opens your own store.")
    return code


def _end_jobs(ws: Workspace) -> None:
    """They would outlive the app, as real ones are meant to."""
    folder = ws.spool.host(host_name()).keepers
    journals = {name: Journal(folder, name) for name in journal_names(folder)}
    for attempt in open_attempts(ws, host_name()):
        if journal := journals.get(attempt.keeper):
            journal.request_stop(attempt.id)
    eventually(lambda: not any(each.keeper_alive() for each in journals.values()), _PATIENCE)
