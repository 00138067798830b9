import pytest

from scheduler_tui.workspace.schedules.edits import edit_schedule
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.form import deploy, filling_in
from tests.support.app.pilot import SIZES
from tests.support.app.seeded import ORIGIN, add

pytestmark = pytest.mark.parametrize("size", SIZES, ids=str)

DIGEST = """
name = "digest"
description = "Mail the day's figures"
inputs.region = { type = "text", required = true, description = "Whose figures" }
inputs.limit = { type = "number", default = 20 }
inputs.since = { type = "date" }
steps = [{ name = "fetch", run = "date" }, { name = "send", run = "echo %s" }]
"""


@pytest.fixture(autouse=True)
def ops(ws):
    ws.actor = "ops"


async def test_each_builder(ws, size):
    async with filling_in(ws, size=size) as user:
        await user.snapshot("form-new")
        await user.fill(name="tidy", command="find /tmp -mtime +7", repeat="mo")
        await user.snapshot("form-monthly")
        await user.type("m")
        await user.snapshot("form-minutes")
        await user.type("h")
        await user.snapshot("form-hourly")
        await user.fill(repeat="w", time="9:00, 17:30", weekly="3")
        await user.snapshot("form-weekly")
        await user.fill(mode="i", every="1h30m")
        await user.snapshot("form-interval")
        await user.fill(mode="n")
        await user.snapshot("form-now")
        await user.press("right")
        await user.fill(once="t")
        await user.snapshot("form-once")
        await user.go_to("at")
        await user.press("ctrl+o", "down")
        await user.snapshot("form-calendar")


async def test_advanced_with_advice(ws, size):
    async with filling_in(ws, size=size) as user:
        await user.fill(name="close", command="date", mode="a", cron_0="0 6 1-7 * 1")
        await user.go_to("field.2")
        await user.snapshot("form-advanced")


async def test_preview_across_a_clock_change(ws, size):
    backup = add(ws, "backup", daily="01:15", command="tar cf /tmp/srv.tar /srv", timeout="1h")
    async with filling_in(ws, "edit", backup, size) as user:
        await user.fill(time="02:30")
        await user.snapshot("form-clock-change")
        await user.fill(zone="san")
        await user.snapshot("form-zones")


async def test_errors_and_folds(ws, size):
    async with filling_in(ws, size=size) as user:
        await user.fill(time="25:00")
        await user.press("ctrl+s")
        await user.snapshot("form-errors")
    backup = add(ws, "backup", daily="09:00", var=["TOKEN=hunter2"], retries="2")
    async with filling_in(ws, "edit", backup, size) as user:
        await user.unfold("job")
        await user.go_to("data_expires")
        await user.snapshot("form-job-settings")
        await user.press("ctrl+y")
        await user.snapshot("form-copied")


async def test_refused_save(ws, size):
    backup = add(ws, "backup", daily="09:00", command="date")
    async with filling_in(ws, "edit", backup, size) as user:
        await user.fill(command=" -u")
        ws.actor = "dba"
        edit_schedule(ws, "backup", {"command": "date -R", "timeout": "5m"}, ORIGIN)
        ws.actor = "ops"
        await user.press("ctrl+s")
        await user.snapshot("form-refused")


async def test_flow(ws, size):
    add_environment(ws, "prod", protected=True)
    for word in ("first", "second"):
        deploy(ws.noting("CHG-1", None), DIGEST % word, "prod", message=f"Send the {word} draft")
    async with filling_in(ws, size=size) as user:
        await user.fill(name="digest-eu", work=" ", flow="dig")
        await user.press("enter")
        await user.snapshot("form-flow")
        await user.fill(pin=" ")
        await user.press("down")
        await user.snapshot("form-versions")
