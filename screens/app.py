"""The app: its keys that work everywhere, and keeping whatever is in view up to date."""

import asyncio
import signal
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.events import Event, Key, Paste
from textual.notifications import SeverityLevel
from textual.screen import Screen

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.access import may_change
from scheduler_tui.workspace.reports.selections import (
    select_schedules,
    store_generation,
)
from scheduler_tui.workspace.runs.news import note_looked
from scheduler_tui.workspace.workspace import Workspace
from screens.actions.quit import leave
from screens.base.header import Header
from screens.base.page import Framed, Page
from screens.base.text import clean
from screens.base.theme import TERMINAL
from screens.home import Home
from screens.key_queue import KeyQueue
from screens.routes import ROUTES, import_ahead
from screens.runtime.actions_taken import Scope
from screens.runtime.base_app import BaseApp
from screens.widgets.row_list import RowList

_LOOK_EVERY = 0.5
# Seconds that the first screen has to itself before the loop is imported.
_FIRST_SCREEN = 0.25
_LONGEST_TOAST = 400


def run_app(ws: Workspace, *, is_demo: bool = False) -> int:
    """Returns the exit code."""
    # A connection of its own, which gives up on a locked store sooner than a command's does.
    own = ws.open_another()
    with closing(own):
        app = SchedulerApp(own, is_demo=is_demo)
        try:
            app.run()
        finally:
            if app.own_loop:
                app.own_loop.stop()
            if not app.store_is_away:
                with suppress(SchedulerError):
                    note_looked(own)
    return app.return_code or 0


class SchedulerApp(BaseApp):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "undo", "undo last change here", show=False),
        Binding("ctrl+p,colon", "palette", "find action or schedule", show=False),
        Binding("q", "leave", "quit", show=False),
        Binding("ctrl+c", "quit", "quit, from anywhere", show=False, priority=True),
    ]

    def __init__(self, ws: Workspace, *, run_loop: bool = True, is_demo: bool = False) -> None:
        super().__init__(ws, ROUTES, run_loop=run_loop, is_demo=is_demo)
        self.register_theme(TERMINAL)
        # Assigning the theme would have every style parsed and applied twice.
        self.set_reactive(App.theme, TERMINAL.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"
        self.title = "scheduler demo" if is_demo else "scheduler"
        self.home = Home()
        self.key_queue = KeyQueue(self, super().on_event, self.action_leave)
        self._seen: tuple[int, int] | None = None
        self._looks = 0

    @property
    def pages(self) -> list[Page[Any]]:
        """The one in view is last."""
        return [each for each in self.screen_stack if isinstance(each, Page)]

    @property
    def scope(self) -> Scope:
        """Of the page in view. A form or a dialog has that of the page that opened it."""
        page: Page[Any] = next(each for each in reversed(self.pages) if each.EVERYDAY_KEYS)
        return page.scope

    @property
    def has_keys_waiting(self) -> bool:
        return not self.key_queue.waiting.empty()

    @property
    def page(self) -> Page[Any]:
        return self.pages[-1]

    def reveal(self, schedule: Schedule) -> None:
        self.home.reveal(schedule)

    def get_default_screen(self) -> Screen[Any]:
        return self.home

    def on_mount(self) -> None:
        # Workers, so that a fault in one ends the app and does not leave it deaf.
        self.run_worker(self.key_queue.serve())
        self.run_worker(self.writer.serve())
        self.set_interval(_LOOK_EVERY, self.look)
        if self.own_loop:
            self.home.call_after_refresh(self.set_timer, _FIRST_SCREEN, self.own_loop.start)
        self.home.call_after_refresh(self.set_timer, _FIRST_SCREEN, self.stalls.start)
        self.home.call_after_refresh(self._offer_import)
        if not self.is_headless:
            self.home.call_after_refresh(lambda: self.run_worker(import_ahead()))
            handle = asyncio.get_running_loop().add_signal_handler
            handle(signal.SIGTERM, self.exit)
            handle(signal.SIGHUP, self.exit)
            # Ctrl+C is a signal only while an editor has the terminal.
            handle(signal.SIGINT, self.call_later, self.action_leave)

    def on_unmount(self) -> None:
        self.stalls.stop()

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key | Paste) and not event.is_forwarded:
            self.key_queue.add(event)
        else:
            await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("undo", "palette", "leave"):
            everyday = isinstance(self.screen, Page) and self.screen.EVERYDAY_KEYS
            return everyday and not (action == "undo" and self.read_only)
        return True

    def action_undo(self) -> None:
        self.writer.afterwards(partial(self.route("undo"), self, self.scope))

    def action_palette(self) -> None:
        self.route("palette")(self, self.home)

    def action_leave(self) -> None:
        leave(self)

    async def action_quit(self) -> None:
        self.action_leave()

    def look(self) -> None:
        self._looks += 1
        before = self._seen
        self._read(self._note_seen)
        if self._seen != before:
            self.reload()
        elif self._looks % 2:
            self.tick()

    def reload(self) -> None:
        self.stalls.look_soon()
        if not self.store_is_away:
            self.store_trouble = None
        self._read(self._note_seen, self._note_role)
        for screen in self._in_view():
            self._read(screen.reload)
            for header in screen.query_children(Header):
                self._read(header.reload)
                header.draw()

    def tick(self) -> None:
        for screen in self._in_view():
            parts = [each for each in screen.walk_children() if isinstance(each, Header | RowList)]
            self._read(screen.tick, *(part.tick for part in parts if part.size))
            for header in screen.query_children(Header):
                header.draw()

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """One at a time, and never as markup."""
        self.clear_notifications()
        mark, seconds = {"error": ("✗ ", 8), "warning": ("! ", 6)}.get(severity, ("", 3))
        words = mark + clean(message, _LONGEST_TOAST)
        super().notify(words, severity=severity, timeout=timeout or seconds, markup=False)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except SchedulerError as error:
            self.complain(error)
            return True

    def report_crash(self) -> None:
        """Textual's own report prints every local variable, and so any secret among them."""
        self.panic(Text(clean(traceback.format_exc(), 20_000)))

    def _offer_import(self) -> None:
        """Only into a store that nobody has used. The demo never looks at the real crontab."""
        with self.reading():
            ever_made = select_schedules(self.ws, ScheduleFilter(deleted=None, newest_first=True))
            if not (self.is_demo or self.read_only or ever_made.first(1)):
                self.route("import_offer")(self)

    def _read(self, *steps: Callable[[], None]) -> None:
        """Skips the steps while the store is away: each would block the keys for seconds."""
        for step in steps:
            if not self.store_is_away:
                with self.reading():
                    step()

    def _note_seen(self) -> None:
        """Statuses also change with the time, so each new minute counts as a change."""
        self._seen = (store_generation(self.ws), self.ws.now().minute)

    def _note_role(self) -> None:
        self.read_only = not may_change(self.ws)

    def _in_view(self) -> Iterator[Framed[Any]]:
        for screen in reversed(self.screen_stack):
            if isinstance(screen, Framed) and screen.ready and screen.is_running:
                yield screen
            if not screen.is_modal:
                return
