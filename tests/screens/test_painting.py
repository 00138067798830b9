import pytest

from tests.support.pilot import using
from tests.support.seeded import seed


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
