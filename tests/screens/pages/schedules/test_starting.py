from scheduler_tui.workspace.schedules.hooks import add_hook
from screens.pages.schedules.schedule import SchedulePage
from tests.support.app.pilot import using
from tests.support.app.seeded import add


async def test_a_schedules_page_shows_its_hooks(ws):
    job = add(ws, "job", cron="0 9 * * *")
    add_hook(ws, "job")
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        assert f"#1 by {ws.actor}" in user.line_with("hooks")
        assert "add hook" in user.text


async def test_a_run_that_is_skipped_says_so(ws):
    job = add(ws, "job", cron="0 9 * * *")
    async with using(ws) as user:
        await user.open(SchedulePage(job.id))
        await user.press("r")
        await user.press("r")
        assert "job did not start: run 1 was still going" in user.toast
