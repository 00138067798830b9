"""The palette's "Run all that is due now", which is `scheduler tick`."""

from collections import Counter

from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import listed
from scheduler_tui.workspace.access import is_shared
from scheduler_tui.workspace.spool import host_name
from screens.base.dialogs import Confirm
from screens.runtime.actions_taken import Action
from screens.runtime.base_app import BaseApp


def run_all_due(app: BaseApp) -> None:
    # Not at the top: the first screen does not wait for the engine.
    from scheduler_tui.engine.daemon.tick import tick

    def done(runs: list[Run]) -> None:
        states = Counter(run.state.replace("_", " ") for run in runs)
        counts = [f"{count} {state}" for state, count in states.items()]
        app.notify(f"Ran what was due: {listed(counts)}." if runs else "Nothing was due.")

    def start(agreed: bool = True) -> None:
        app.notify("Running what is due…")
        app.actions_taken.append(Action(app.scope, app.now(), "running what was due"))
        app.in_background(lambda ws: tick(ws, host_name()), done, app.complain)

    if is_shared(app.ws):
        question = f"This store is shared. Run what is due here, on {host_name()}, as you?"
        app.ask(Confirm("Run all that is due", question, "run"), start)
    else:
        start()
