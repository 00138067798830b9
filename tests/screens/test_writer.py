"""Changes are made off the drawing thread. The pilot checks that in every test of the app."""

from contextlib import closing, contextmanager

import pytest

from scheduler_tui.cli import workspace
from scheduler_tui.model.change import ChangeFilter
from screens.runtime import writer
from tests.support.app.pilot import using
from tests.support.app.seeded import add


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(workspace, "LOOP_PATIENCE", 0.05)
    monkeypatch.setattr(writer, "SLOW", 0.02)


@contextmanager
def locked(ws, user):
    user.awaits_changes = False
    with closing(ws.open_another()) as other, other.transaction():
        yield
    user.awaits_changes = True


def history(ws):
    return [(each.action, each.subject) for each in reversed(ws.store.changes.find(ChangeFilter()))]


@pytest.mark.databases("sqlite", "postgres")
async def test_a_locked_store_leaves_the_app_live_and_changes_keep_their_order(ws):
    for name in "ab":
        add(ws, name, every="1d")
    async with using(ws) as user:
        with locked(ws, user):
            await user.press("o", "o", "s", "u", "j", "o")
            await user.until(lambda: "another process has locked" in user.toast)
            assert "› b" in user.text
            await user.press("E")
            assert "Events" in user.text
            assert len(history(ws)) == 2
        await user.settle()
        assert user.toast == "Turned b off."
    made = [("off", "a"), ("on", "a"), ("skip", "a"), ("unskip", "a"), ("off", "b")]
    assert history(ws)[2:] == made


async def test_keys_after_a_save_are_for_the_screen_that_follows(ws):
    add(ws, "a", every="1d")
    async with using(ws) as user:
        await user.press("e", "2")
        with locked(ws, user):
            user.send("ctrl+s", "ctrl+s", "o")
            await user.until(lambda: "another process has locked" in user.toast)
        await user.settle()
    assert history(ws)[1:] == [("edit", "a2"), ("off", "a2")]


async def test_a_change_is_given_up_in_the_end_and_its_marks_return(ws, monkeypatch):
    monkeypatch.setattr(writer, "PATIENCE", 0)
    add(ws, "a", every="1d")
    async with using(ws) as user:
        with locked(ws, user):
            await user.press("space", "o")
            await user.until(lambda: "Your change was not made" in user.toast)
        await user.until("1 marked")
    assert len(history(ws)) == 1


@pytest.mark.parametrize("keys", [["o"], ["e", "2", "ctrl+s"]])
async def test_quitting_asks_while_a_change_waits(ws, keys):
    add(ws, "a", every="1d")
    async with using(ws) as user:
        with locked(ws, user):
            user.send(*keys)
            await user.until(lambda: "another process has locked" in user.toast)
            user.send("ctrl+c")
            await user.until("A change still waits")
            user.send("n")
            await user.until(lambda: "A change still waits" not in user.text)
        await user.settle()
        assert user.app.return_code is None
    assert len(history(ws)) == 2
