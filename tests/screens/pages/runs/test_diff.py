from screens.pages.runs.run import RunPage
from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run


async def test_keys_go_from_run_to_run_and_to_the_diff(ws, bench):
    job = add(ws, "job", cron="0 9 * * *")
    add_run(ws, job, ws.now(), output="09:00:01 start\nall well\n")
    add_run(ws, job, ws.now(), "skipped")
    add_run(ws, add(ws, "other", cron="0 9 * * *"), ws.now())
    bench.edit(timeout="1h")
    bad = add_run(ws, bench.schedule(), ws.now(), "failed", output="09:00:02 start\ndisk full\n")
    async with using(ws) as user:
        await user.open(RunPage(bad.id))
        await user.press("[")
        assert "all well" in user.text
        await user.press("[")
        assert "first run" in user.toast
        await user.press("d")
        await user.until("No success of job")
        await user.press("escape", "]", "d")
        await user.until("+disk full")
        assert "1h" in user.line_with("timeout")
        assert "-2 +2" in user.text
        await user.press("t")
        await user.until("-1 +1")
        await user.press("escape", "escape")
        assert user.app.screen is user.app.home


async def test_a_run_opens_at_a_text(ws):
    output = "before\n" * 200 + "the Needle\n" + "after\n" * 200
    run = add_run(ws, add(ws, "job", cron="0 9 * * *"), ws.now(), output=output)
    async with using(ws) as user:
        await user.open(RunPage(run.id, "needle"))
        assert "the Needle" in user.text
