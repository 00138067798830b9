"""Shows a trial run as it goes."""

from contextlib import closing, suppress
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.worker import get_current_worker

from scheduler_tui.engine.daemon.tick import wait_for_run
from scheduler_tui.errors import Conflict, SchedulerError
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.reports.selections import kept_run, remote_attempt
from scheduler_tui.workspace.runs.actions import stop_run
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.lines import Lines
from screens.base.page import Dialog
from screens.base.text import line, outcome
from screens.base.theme import BAD, QUIET, WARNING
from screens.widgets.output.view import OutputView


class Trial(Dialog[None]):
    """Leaving it stops the run."""

    CSS_PATH = "dialogs.tcss"
    SCOPED_CSS = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter", "back", "back to the form"),
        Binding("escape", "stop", "stop it and go back"),
    ]

    def __init__(self, run: Run, notes: tuple[str | None, str | None]) -> None:
        """`notes` are its change reference and reason, which stopping needs too."""
        super().__init__(f"Trying {run.spec.flow or run.spec.command}")
        self._run, self._notes = run, notes
        self._trouble: str | None = None
        self._warnings: list[str] = []
        self._open_another = self.ws.open_another
        self._state = Lines()
        self._output = OutputView(OutputReader(self.ws, run.id))

    def body(self) -> ComposeResult:
        yield self._state
        yield self._output

    def on_mount(self) -> None:
        # The app's worker, so that it lives to pass on a stop.
        self.app.run_worker(self._see_through, thread=True)
        self._watch = self.set_interval(0.1, self._look)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {"back": self._run.ended, "stop": not self._run.ended}.get(action, True)

    def action_stop(self) -> None:
        def stop(ws: Workspace) -> None:
            with suppress(Conflict):
                stop_run(ws.noting(*self._notes), self._run.id)

        perform(self.app, stop)
        self.finish(None)

    def _look(self) -> None:
        with self.app.reading():
            run = self._run = kept_run(self.ws, self._run.id) or self._run
            self._output.placeholder = "It printed nothing." if run.ended else ""
            self._output.read_more()
            self._output.redraw()
            self._state.show(Text.assemble(outcome(run, self.ws.now()), "  ", self._note(run)))
            if run.ended and self._output.caught_up:
                self._watch.stop()
                self.refresh_bindings()

    def _note(self, run: Run) -> Text:
        if self._trouble or run.error_beyond_exit_code:
            return line(self._trouble or run.error, BAD)
        if self._warnings and run.state == "queued":
            return line(self._warnings[0], WARNING)
        if remote := remote_attempt(self.ws, run):
            return line(remote.whereabouts, WARNING if remote.waits else QUIET)
        where = f"on {host}" if (host := run.host or run.spec.job.host) else ""
        return line(f"{where} in {run.spec.job.cwd or '~'}".strip(), QUIET)

    def _see_through(self) -> None:
        """Drives a loop for this one run, whenever no other holds the lock."""
        worker = get_current_worker()
        try:
            ws = self._open_another()
            with closing(ws):
                warn = self._warnings.append
                wait_for_run(ws, host_name(), self._run.id, lambda run: worker.is_cancelled, warn)
        except (SchedulerError, OSError) as error:
            self._trouble = str(error)
