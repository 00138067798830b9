"""All that a screen may ask of the app. It knows no screen, so that every screen can import it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pkgutil import resolve_name
from typing import Any, Literal, TypeVar

from textual.screen import Screen

from scheduler_tui.errors import SchedulerError, StoreUnavailable
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.access import may_change
from scheduler_tui.workspace.reports.selections import store_info
from scheduler_tui.workspace.workspace import Workspace
from screens.runtime.actions_taken import Action, Scope
from screens.runtime.deferred_calls import DeferredCalls
from screens.runtime.own_loop import OwnLoop
from screens.runtime.stall_monitor import StallMonitor
from screens.runtime.textual_private import PatchedApp
from screens.runtime.writer import Writer

Result = TypeVar("Result")
Route = Literal[
    "form", "schedule", "history", "why", "import", "import_offer", "run", "approval", "inbox",
    "health", "events", "alerts", "flows", "hosts", "quiet", "runs", "search", "help",
    "machine", "palette", "undo", "backfill",
]  # fmt: skip

# Seconds between tries to reach a store that is away.
_TRY_AGAIN = 1.0


class BaseApp(PatchedApp):
    def __init__(
        self, ws: Workspace, routes: Mapping[Route, str], *, run_loop: bool, is_demo: bool
    ) -> None:
        super().__init__(ansi_color=True)
        self.is_demo = is_demo
        self.ws = ws
        self.zone = ws.settings.shown_zone
        self.read_only = not may_change(ws)
        self.store_trouble: str | None = None
        self.store_is_away = False
        self.own_loop = OwnLoop(ws) if run_loop and not self.read_only else None
        self.stalls = StallMonitor(ws)
        self.after_drawing = DeferredCalls()
        self.writer = Writer(self)
        self.actions_taken: list[Action] = []
        self._routes = routes
        self._now = ws.now()

    @property
    def page(self) -> Screen[Any]:
        """The page in view, which may lie under a dialog."""
        raise NotImplementedError

    @property
    def scope(self) -> Scope:
        """What `u` would undo from here."""
        raise NotImplementedError

    @property
    def has_keys_waiting(self) -> bool:
        raise NotImplementedError

    def reload(self) -> None:
        """Has everything in view read the store again."""
        raise NotImplementedError

    def reveal(self, schedule: Schedule) -> None:
        """Puts the main screen's cursor on it."""
        raise NotImplementedError

    def route(self, name: Route) -> Callable[..., Any]:
        """The class or function that has this name in the table of routes."""
        found: Callable[..., Any] = resolve_name(self._routes[name])
        return found

    def open(self, name: Route, *arguments: object) -> None:
        self.push_screen(self.route(name)(*arguments))

    def now(self) -> datetime:
        """Never fails: on PostgreSQL even the time comes from the store."""
        with self.reading():
            self._now = self.ws.now()
        return self._now

    @contextmanager
    def reading(self) -> Iterator[None]:
        """If the store fails, the header says so, and what was last read stays in view."""
        try:
            yield
        except SchedulerError as error:
            self.store_trouble = str(error)
            if isinstance(error, StoreUnavailable) and not self.store_is_away:
                self.store_is_away = True
                self._await_store()

    def ask(self, screen: Screen[Result | None], then: Callable[[Result], object]) -> None:
        """`then` gets the screen's answer, unless the person backed out."""

        def answered(answer: Result | None) -> None:
            try:
                if answer is not None:
                    then(answer)
            except SchedulerError as error:
                self.complain(error)

        self.push_screen(screen, answered)

    def complain(self, error: SchedulerError) -> None:
        self.notify(str(error), severity="error")

    def in_background(
        self,
        work: Callable[[Workspace], Result],
        done: Callable[[Result], object],
        failed: Callable[[SchedulerError], object],
    ) -> None:
        """Does slow `work` on a thread, so that keys are still answered.

        `done` and `failed` are called on the app's own thread. Quitting does not wait for it.
        """

        def run() -> None:
            try:
                with closing(self.ws.open_another()) as ws:
                    self.call_later(done, work(ws))
            except SchedulerError as error:
                self.call_later(failed, error)
            except OSError as error:
                self.call_later(failed, SchedulerError(str(error)))

        threading.Thread(target=run, daemon=True).start()

    def _await_store(self, error: SchedulerError | None = None) -> None:
        def is_back(info: object) -> None:
            self.store_is_away = False
            self.reload()

        probe = partial(self.in_background, store_info, is_back, self._await_store)
        self.call_later(self.set_timer, _TRY_AGAIN, probe)
