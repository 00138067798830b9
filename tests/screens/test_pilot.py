"""The checks that the pilot makes in every test can fail."""

from itertools import count

import pytest

from scheduler_tui.workspace.schedules.enable import turn_off
from tests.support.app import pilot
from tests.support.app.seeded import add


async def test_a_screen_that_never_rests_is_a_failure(ws, monkeypatch):
    async with pilot.using(ws) as user:
        frames = count()
        monkeypatch.setattr(pilot, "screen_text", lambda app: str(next(frames)))
        monkeypatch.setattr(pilot, "_PATIENCE", 0)
        with pytest.raises(AssertionError, match="never stopped changing"):
            await user.settle()


async def test_a_write_on_the_drawing_thread_is_a_failure(ws, monkeypatch):
    add(ws, "job", every="1d")
    async with pilot.using(ws) as user:
        with monkeypatch.context() as patched:
            patched.setattr(user.app.home.tab, "tick", lambda: turn_off(ws, "job"))
            with pytest.raises(AssertionError, match="writes on the drawing thread"):
                user.app.home.tick()
