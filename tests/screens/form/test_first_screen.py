"""What the form shows before any key."""

from tests.support.app.pilot import using


async def test_every_row_of_a_new_repeat_is_on_a_small_screen(ws):
    async with using(ws) as user:
        await user.press("n")
        assert "Job settings" in user.text
        assert "↓ more" not in user.text
