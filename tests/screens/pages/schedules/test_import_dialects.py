import pytest

from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.app.pilot import using
from tests.support.system.crontab import StandInCrontab

pytestmark = pytest.mark.databases("sqlite")


async def test_the_review_reads_the_crontab_as_the_chosen_cron(ws):
    StandInCrontab("@daily date +%F >>log 2>&1\n0 0 31 2 * parked\n")
    async with using(ws) as user:
        await user.until("Your crontab has 2 jobs")
        await user.press("y")
        assert "stays off" in user.text
        for dialect in ("ubuntu", "cronie", "busybox"):
            await user.press("d")
            await user.until(dialect)
        assert "will be empty" in user.text
        await user.press("j", "enter", "y")
    dated, parked = ws.store.schedules.find(ScheduleFilter())
    assert (dated.spec.command, dated.spec.policy.overlap) == ("date +%F >>log 2>&1", "skip")
    assert (parked.off, parked.spec.when.cron) == (True, ())
