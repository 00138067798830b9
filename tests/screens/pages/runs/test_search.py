from screens.pages.runs.run import RunPage
from tests.support.app.pilot import HOSTILE, using
from tests.support.app.seeded import add, add_run


async def test_a_search_lists_hits_follows_the_store_and_opens_the_line(ws):
    job, other = (add(ws, name, cron="0 9 * * *") for name in ("job", "other"))
    output = "before\n" * 200 + "just above\nthe Needle\n" + "after\n" * 200
    add_run(ws, job, ws.now(), "failed", output=output)
    add_run(ws, other, ws.now(), output="hay\n")
    async with using(ws) as user:
        await user.press("f")
        assert "Find any text" in user.text
        await user.press(*"needle", "enter")
        await user.until("Line 202")
        assert "just above" in user.text
        add_run(ws, other, ws.now(), output=f"needle {HOSTILE[1]}\n")
        await user.refresh()
        await user.until("2 runs")
        await user.press("G", "o")
        await user.until("1 run · job")
        await user.press("enter")
        assert isinstance(user.app.screen, RunPage)
        assert "the Needle" in user.text
        await user.press("escape", "/", "x")
        await user.until("No run's kept output has that")
