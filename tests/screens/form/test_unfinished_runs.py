import pytest

from scheduler_tui.workspace.runs.actions import run_now
from tests.support.app.form import filling_in
from tests.support.app.pilot import LARGE
from tests.support.app.seeded import add


async def test_saving_names_the_runs_that_keep_the_old_settings(ws):
    schedule = add(ws, name="job", every="1d", command="old")
    run_now(ws, "job")
    async with filling_in(ws, "edit", schedule) as user:
        await user.fill(command="er")
        await user.press("ctrl+s")
        assert user.saved.spec.command == "older"
        assert "Run 1 (queued) of job keeps the old settings" in user.toast


@pytest.mark.databases("postgres")
async def test_a_trial_in_a_protected_environment_says_that_it_waits_for_a_host(ws, cli):
    cli("env add prod --protected")
    noted = ws.noting("1", None)
    schedule = add(noted, name="job", every="1d", command="true", env="prod")
    async with filling_in(ws, "edit", schedule, size=LARGE) as user:
        await user.fill(change_ref="2")
        await user.press("ctrl+t")
        await user.until("no loop is running that can take run 1")
        assert [run["state"] for run in cli.json("runs")] == ["queued"]
        await user.press("escape")
        await user.until(lambda: cli.json("runs")[0]["state"] == "cancelled")
