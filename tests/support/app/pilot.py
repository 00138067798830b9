"""Drives the real app by its keys, and compares what it shows with the files in snapshots/."""

import asyncio
import os
import re
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from traceback import walk_stack
from unittest.mock import patch

from textual.events import Key
from textual.keys import _character_to_key, key_to_character

from screens.app import SchedulerApp
from tests.support.app.svg import screen_svg, screen_text

SNAPSHOTS = Path(__file__).parents[3] / "snapshots"
SMALL, LARGE = SIZES = (80, 24), (120, 40)
_PATIENCE = 60
HOSTILE = [
    "[/] [red]x[/red] [/var/log]",
    "\x1b[31mred\x1b]0;title\x07\x1b[2J\x9b\r\x08",
    "日本語のバックアップ 🎉",
    "long " * 2000,
]


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        # False while a test keeps the store locked.
        self.awaits_changes = True

    @property
    def text(self):
        text = screen_text(self.app)
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text), "a control code is on screen"
        return text

    @property
    def toast(self):
        """The latest message. Toasts come and go with time, so they are not drawn in tests."""
        return "".join(each.message for each in self.app._notifications)

    def line_with(self, words):
        found = [line for line in self.text.splitlines() if words in line]
        assert found, f"{words!r} is not on the screen:\n{self.text}"
        return found[0]

    def send(self, *keys):
        """In a burst, without waiting for any."""
        for key in keys:
            self.app.key_queue.add(_key_event(key).set_sender(self.app))

    async def press(self, *keys):
        """Each key is dealt with before the next is sent."""
        for key in keys:
            self.send(key)
            await self.until(self._keys_are_done, pause=0.002)
            if self.app.return_code is not None:
                return
            await self.pilot.pause(0)
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def open(self, screen, callback=None):
        await self.app.push_screen(screen, callback)
        await self.settle()

    async def resize(self, size):
        await self.pilot.resize_terminal(*size)
        await self.settle()

    async def refresh(self):
        """After the test has written through the app's own connection, or moved the clock."""
        self.app.reload()
        self.app.tick()
        await self.settle()

    async def settle(self):
        """Until the screen has stopped changing."""
        await self.until(self._keys_are_done, pause=0.002)
        before, deadline = None, time.monotonic() + _PATIENCE
        while True:
            await self.pilot.pause()
            if before == (before := screen_text(self.app)) and self._keys_are_done():
                return
            assert time.monotonic() < deadline, f"the screen never stopped changing:\n{before}"

    async def until(self, condition, seconds=_PATIENCE, pause=0.05):
        """`condition` is words to see on the screen, or a function."""
        holds = condition if callable(condition) else lambda: condition in self.text
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, f"gave up waiting for {condition}:\n{self.text}"
            await asyncio.sleep(pause)

    def _keys_are_done(self):
        app = self.app
        busy = app.key_queue.waiting._unfinished_tasks or (self.awaits_changes and app.writer.busy)
        return app.return_code is not None or not busy

    async def snapshot(self, name):
        """With UPDATE_SNAPSHOTS=1, writes the file instead."""
        await self.settle()
        path = SNAPSHOTS / f"{name}-{self.app.size.width}x{self.app.size.height}.svg"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(screen_svg(self.app), encoding="utf-8")
        kept, deadline = path.read_text(encoding="utf-8"), time.monotonic() + 5
        # A loaded machine may not have drawn it all yet.
        while (drawn := screen_svg(self.app)) != kept and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        changes = "\n".join(unified_diff(kept.splitlines(), drawn.splitlines(), n=0, lineterm=""))
        assert not changes, f"{path.name} differs; UPDATE_SNAPSHOTS=1 accepts:\n{self.text}"


def _key_event(key):
    """`key` is a character, or Textual's name for a key."""
    if len(key) == 1:
        return Key(key if key.isalnum() else _character_to_key(key), key)
    return Key(key, key_to_character(key))


def _no_writes_by_screens(ws):
    """The connection that the app draws from is written through only by the test itself."""
    transaction = ws.store.transaction

    def checked(*arguments, **options):
        callers = [frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe())]
        screens = [name for name in callers if name.startswith("screens.")]
        assert not screens, f"{screens[0]} writes on the drawing thread"
        return transaction(*arguments, **options)

    return patch.object(ws.store, "transaction", checked)


@asynccontextmanager
async def using(ws, size=SMALL, *, zone="Europe/Rome", run_loop=False):
    ws.settings = replace(ws.settings, display_zone=zone)
    app = SchedulerApp(ws, run_loop=run_loop)
    try:
        with _no_writes_by_screens(ws):
            async with app.run_test(size=size) as pilot:
                user = User(pilot)
                await user.settle()
                yield user
    finally:
        if app.own_loop:
            app.own_loop.stop()
