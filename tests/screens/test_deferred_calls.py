"""A dialog that a burst of keys opens and closes before it is drawn takes nothing with it."""

from screens.base.page import Dialog
from tests.support.app.pilot import using
from tests.support.app.seeded import seed


class Undrawn(Dialog):
    """Textual never finds it drawn, which in use is a matter of timing."""

    async def _invoke_and_clear_callbacks(self):
        pass


async def while_an_undrawn_dialog_is_up(user, act):
    await user.open(Undrawn())
    act()
    await user.settle()
    await user.press("escape")


async def test_the_pane_goes_on_following_the_cursor(ws, clock):
    seed(ws, clock)
    async with using(ws) as user:
        await while_an_undrawn_dialog_is_up(user, user.app.reload)
        await user.press("j")
        name = user.line_with("›").split()[1]
        assert f"─ {name} ─" in user.text


async def test_a_call_is_made_once(ws):
    calls = []
    async with using(ws) as user:
        home = user.app.home
        await while_an_undrawn_dialog_is_up(user, lambda: home.call_after_refresh(calls.append, 1))
        await user.open(Dialog("Another"))
        await user.press("escape")
    assert calls == [1]


async def test_a_closed_screens_own_call_is_dropped(ws):
    calls = []
    async with using(ws) as user:
        await while_an_undrawn_dialog_is_up(
            user, lambda: user.app.screen.call_after_refresh(calls.append, 1)
        )
        await user.until(lambda: not user.app.after_drawing.waiting)
    assert calls == []
