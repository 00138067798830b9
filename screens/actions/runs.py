"""What a person can do with runs, wherever they are listed."""

from collections.abc import Sequence

from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.flows.progress import cleanup_left, flow_followed
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.runs.actions import resume_run, stop_run
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.runtime.base_app import BaseApp


def stop_runs(app: BaseApp, runs: Sequence[Run]) -> None:
    def stop(ws: Workspace) -> list[Run]:
        # Some may have ended while the question stood.
        return [stop_run(ws, run.id) for run in runs if not find_run(ws, run.id).ended]

    def said(stopped: list[Run]) -> str:
        return f"Stopping {_named(stopped)}." if stopped else "It has already ended."

    if not runs:
        app.notify("There is no run to stop.")
        return
    how = " Its processes get TERM, and then KILL." if any(run.executing for run in runs) else ""
    with app.reading():
        how += _about_cleanup(app.ws, runs)
    question = Confirm("Stop", f"Stop {_named(runs)}?{how}", "stop")
    app.ask(question, lambda _: perform(app, stop, said, words=f"stopping {_named(runs)}"))


def resume_runs(app: BaseApp, runs: Sequence[Run]) -> None:
    perform(
        app,
        lambda ws: [resume_run(ws, run.id) for run in runs],
        lambda resumed: f"Resuming {_named(resumed)}.",
        words=f"resuming {_named(runs)}",
    )


def _about_cleanup(ws: Workspace, runs: Sequence[Run]) -> str:
    if any(cleanup_left(ws, run) for run in runs):
        return " This second stop ends the cleanup too."
    flows = filter(None, (flow_followed(ws, run) for run in runs))
    has_cleanup = any(step.when == "always" for flow in flows for step in flow.steps)
    return " Cleanup steps still run, until a second stop." if has_cleanup else ""


def _named(runs: Sequence[Run]) -> str:
    return f"run {runs[0].id} of {runs[0].ref}" if len(runs) == 1 else counted(len(runs), "run")
