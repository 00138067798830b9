"""Hands on keys one at a time.

Over a slow link, keys arrive in bursts. Textual would send a whole burst to the widget that has
the focus as it arrives, although its first key may open a dialog or move to another field.

A key also waits for the change that the one before it asked for, unless that is slow.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual.events import Event, Key
from textual.message_pump import MessagePump

from screens.base.live import Live
from screens.base.page import Page
from screens.runtime.base_app import BaseApp

# A widget that is being removed may never answer.
_PATIENCE = 2.0
_GLANCE = 0.002


class KeyQueue:
    def __init__(
        self, app: BaseApp, deliver: Callable[[Event], Awaitable[None]], leave: Callable[[], None]
    ) -> None:
        self.waiting: asyncio.Queue[Event] = asyncio.Queue()
        self._app = app
        self._deliver = deliver
        self._leave = leave

    def add(self, event: Event) -> None:
        if isinstance(event, Key) and event.key == "ctrl+c" and self._is_saving_form():
            # Drops the waiting keys, which would otherwise answer the question about quitting.
            while not self.waiting.empty():
                self.waiting.get_nowait()
                self.waiting.task_done()
            self._leave()
        else:
            self.waiting.put_nowait(event)

    async def serve(self) -> None:
        while True:
            event, focused = await self.waiting.get(), self._app.focused
            if not (
                isinstance(focused, Live) and isinstance(event, Key) and focused.take_key(event)
            ):
                await self._hand_on(event)
            self.waiting.task_done()

    async def _hand_on(self, event: Event) -> None:
        app = self._app
        shown = app.screen
        way_up = (app.focused or shown).ancestors_with_self
        app.call_later(self._deliver, event)
        for node in (app, *way_up):
            await _caught_up(node)
        # A screen that closes may open another, which then has to be built.
        while app.screen_stack:
            if (app.writer.busy and not app.writer.slow) or self._is_saving_form():
                await asyncio.sleep(_GLANCE)
                await _caught_up(app)
            elif shown is not (shown := app.screen):
                await _caught_up(shown)
                await _caught_up(app)
            else:
                return

    def _is_saving_form(self) -> bool:
        """Keys typed meanwhile are meant for the screen that follows, however long it takes."""
        screen, writer = self._app.screen, self._app.writer
        is_form = isinstance(screen, Page) and not screen.EVERYDAY_KEYS
        return is_form and writer.slow and writer.works_for(screen)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await reached.wait()
