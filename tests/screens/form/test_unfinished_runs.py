from scheduler_tui.workspace.runs import run_now
from tests.support.form import filling_in
from tests.support.seeded import add


async def test_saving_names_the_runs_that_keep_the_old_settings(ws):
    schedule = add(ws, name="job", every="1d", command="old")
    run_now(ws, "job")
    async with filling_in(ws, "edit", schedule) as user:
        await user.fill(command="er")
        await user.press("ctrl+s")
        assert user.saved.spec.command == "older"
        assert "Run 1 (queued) of job keeps the old settings" in user.toast
