import pytest

from scheduler_tui.model.schedule import ScheduleFilter
from screens.app import SchedulerApp
from tests.support.crontab import StandInCrontab, as_daemon
from tests.support.pilot import HOSTILE, SIZES, User, using
from tests.support.seeded import seed

TABLE = """MAILTO=ops@example.com
# Nightly backup
30 2 * * * echo backing up
0 22-2 * * * echo polling
these run at night
@reboot echo booted
"""


@pytest.fixture(autouse=True)
def fixed_zone(monkeypatch):
    monkeypatch.setattr("scheduler_tui.formats.crontab.importing.system_zone", lambda: "UTC")


def stored(ws):
    return {each.name: each.off for each in ws.store.schedules.find(ScheduleFilter())}


async def open_review(user):
    await user.press("ctrl+p", *"crontab", "enter")
    await user.until("Import your crontab")


async def test_the_first_start_offers_review_pick_and_confirm(ws):
    crontab = StandInCrontab(TABLE)
    async with using(ws) as user:
        await user.until("Your crontab has 3 jobs")
        await user.press("y", "j", "space", "enter")
        assert "Import 2 jobs" in user.text
        assert stored(ws) == {}
        await user.press("y")
        assert "Imported 2 jobs" in user.toast
        assert "nightly-backup" in user.text
    assert stored(ws) == {"echo-at-boot": True, "nightly-backup": True}
    assert crontab.text == TABLE


async def test_a_refused_offer_is_not_made_again(ws):
    StandInCrontab(TABLE)
    async with using(ws) as user:
        await user.until("Coming from cron?")
        await user.press("n")
    async with using(ws) as user:
        await open_review(user)
        await user.press("escape")
        assert "Coming from cron?" not in user.text


@pytest.mark.parametrize("size", SIZES)
async def test_the_palette_opens_the_review(ws, clock, size):
    seed(ws, clock)
    crontab = StandInCrontab(TABLE)
    async with using(ws, size) as user:
        assert not crontab.was_called
        await open_review(user)
        await user.press("space")
        await user.snapshot("import-review")
        await user.press("j")
        assert "is no job or variable" in user.text


async def test_taking_over_the_picked_jobs(bench, ws, clock):
    bench.add(cron="@daily")
    clock.advance(seconds=20)
    crontab = StandInCrontab(f"@daily one\n@daily echo {HOSTILE[0]} \x1b[31m\n")
    async with using(ws) as user:
        await open_review(user)
        await user.press("t")
        assert "service install" in user.toast
        await user.press("j", "space")
        assert HOSTILE[0] in user.text
        with as_daemon(bench):
            await user.press("t", "y")
            await user.until(lambda: "Took over 1 job" in user.toast)
    assert stored(ws) == {"job": False, "one": False}
    assert [line[0] for line in crontab.text.splitlines()] == ["#", "@"]


async def test_the_demo_never_reads_the_crontab(ws):
    crontab = StandInCrontab(TABLE)
    async with SchedulerApp(ws, run_loop=False, is_demo=True).run_test() as pilot:
        user = User(pilot)
        await user.press("ctrl+p", *"crontab")
        assert "Nothing matches" in user.text
    assert not crontab.was_called
