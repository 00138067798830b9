"""Hands on keys one at a time.

Over a slow link, keys arrive in bursts. Textual would send a whole burst to the widget that has
the focus as it arrives, although its first key may open a dialog or move to another field.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.events import Event, Key
from textual.message_pump import MessagePump

from screens.live import Live

# A widget that is being removed may never answer.
_PATIENCE = 2.0


class KeyQueue:
    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self.waiting: asyncio.Queue[Event] = asyncio.Queue()
        self._app = app
        self._deliver = deliver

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
        while app.screen_stack and shown is not (shown := app.screen):
            await _caught_up(shown)
            await _caught_up(app)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await reached.wait()
