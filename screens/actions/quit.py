"""Quitting, which first warns of typing that would be lost, and of work that would not fire."""

from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.access import is_shared
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.reports.selections import next_work
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace
from screens.base.dialogs import Confirm
from screens.base.page import Dialog, Framed
from screens.base.text import block, near_time, relative
from screens.base.theme import BAD, QUIET
from screens.runtime.base_app import BaseApp


def leave(app: BaseApp) -> None:
    """Quits, after any warning. Asking again while a warning shows quits at once."""
    if isinstance(app.screen, _LoseWork | NothingWillFire):
        app.exit()
    elif app.writer.busy:
        question = _LoseWork("Quit", "A change still waits for the store. Quit anyway?", "quit")
        app.ask(question, lambda _: _leave_the_loop(app))
    elif any(isinstance(screen, Framed) and screen.unsaved for screen in app.screen_stack):
        question = _LoseWork("Quit", "What you have typed is not saved. Quit anyway?", "quit")
        app.ask(question, lambda _: _leave_the_loop(app))
    else:
        _leave_the_loop(app)


def _leave_the_loop(app: BaseApp) -> None:
    due = None
    with app.reading():
        if app.own_loop and not (app.is_demo or app.store_is_away or is_shared(app.ws)):
            others = [host for host in running_loops(app.ws) if not app.own_loop.leads(host)]
            due = None if others else next_work(app.ws, host_name())
    if due:
        app.push_screen(NothingWillFire(due))
    else:
        app.exit()


def start_daemon(ws: Workspace) -> int:
    # Not at the top: the first screen does not wait for the engine.
    from scheduler_tui.engine.daemon.options import Options, recall
    from scheduler_tui.engine.daemon.process import start_detached

    return start_detached(ws, recall(ws.spool, Options()))


class _LoseWork(Confirm):
    pass


class NothingWillFire(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "daemon", "leave a daemon running"),
        Binding("q", "app.quit", "quit anyway"),
        Binding("escape", "back", "stay"),
    ]

    def __init__(self, due: datetime) -> None:
        super().__init__("Quit")
        self._due = due
        self._starting = False
        self._note = Static(classes="note")

    def body(self) -> ComposeResult:
        now, due = self.app.now(), max(self._due, self.app.now())
        when = f"{relative(due, now)} ({near_time(due, now, self.zone)})"
        yield Static(
            Text.assemble(
                ("No run will start once you quit.", "bold"),
                f"\nNo daemon is running.\nThe next work is due {when}.",
            ),
            classes="question",
        )
        self._note.update(Text("Jobs that are running go on either way.", QUIET))
        yield self._note

    def action_daemon(self) -> None:
        if not self._starting:
            self._starting = True
            self._note.update("Starting a daemon…")
            self.app.in_background(start_daemon, self._started, self._failed)

    def _started(self, pid: int) -> None:
        self.app.exit(
            message=f"A daemon is running, as process {pid}, until the machine restarts.\n"
            "`scheduler daemon --stop` ends it; `scheduler service install` keeps one."
        )

    def _failed(self, error: SchedulerError) -> None:
        self._starting = False
        self._note.update(block(f"✗ {error}", BAD, 400))
