import pytest

from screens.base.drawn import Drawn
from tests.support.app.pilot import SIZES, using
from tests.support.app.seeded import seed
from tests.support.app.svg import screen_lines


@pytest.mark.parametrize(("key", "words"), [("H", "History"), ("e", "Command"), ("i", "Inbox")])
async def test_a_page_does_not_open_with_an_empty_frame(ws, clock, monkeypatch, key, words):
    seed(ws, clock)
    frames = []

    def keep(screen, update):
        if update is not None and screen is not user.app.home:
            frames.append(update.render_segments(user.app.console))

    async with using(ws) as user:
        monkeypatch.setattr(user.app, "_display", keep)
        await user.press(key)
    assert "scheduler" in frames[0]
    assert words in frames[0]


async def test_a_toast_does_not_cover_a_dialog(ws, clock):
    seed(ws, clock)
    async with using(ws) as user:
        await user.press("o")
        assert user.toast
        await user.press("question_mark")
        assert not user.toast


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("no_colour", [False, True])
@pytest.mark.parametrize("keys", ["jjjk", ["n", *"日本", "enter", "enter", "enter", *"02:30"]])
async def test_changed_lines_look_as_if_all_were_drawn_anew(
    ws, clock, monkeypatch, size, no_colour, keys
):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")
    seed(ws, clock)
    async with using(ws, size) as user:
        await user.press(*keys)
        set_in = screen_lines(user.app)
        for widget in user.app.screen.query(Drawn):
            widget.refresh()
        assert screen_lines(user.app) == set_in
