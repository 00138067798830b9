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

from screens.widgets.row_list import RowList

# A widget that is being removed may never answer.
_PATIENCE = 2.0
# The commonest keys go straight to their list, and not up through every widget above it.
_MOVES = {"j": 1, "down": 1, "k": -1, "up": -1}


class KeyQueue:
    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self.waiting: asyncio.Queue[Event] = asyncio.Queue()
        self._app = app
        self._deliver = deliver
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._serve())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _serve(self) -> None:
        app = self._app
        while True:
            event = await self.waiting.get()
            if isinstance(app.focused, RowList) and isinstance(event, Key) and event.key in _MOVES:
                app.focused.action_move(_MOVES[event.key])
                self.waiting.task_done()
                continue
            shown = app.screen
            way_up = (app.focused or shown).ancestors_with_self
            app.call_later(self._deliver, event)
            for node in (app, *way_up):
                await _caught_up(node)
            # A screen that closes may open another, which then has to be built.
            while app.screen_stack and shown is not (shown := app.screen):
                await _caught_up(shown)
                await _caught_up(app)
            self.waiting.task_done()


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await reached.wait()
