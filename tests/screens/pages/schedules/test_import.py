import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon.process import stop_daemon
from scheduler_tui.importers.handover import runs_unattended
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.team.environments import edit_environment
from screens.app import SchedulerApp
from tests.support.app.pilot import HOSTILE, SIZES, User, using
from tests.support.app.seeded import seed
from tests.support.system.crontab import StandInCrontab, as_daemon

TABLE = """MAILTO=ops@example.com
# Nightly backup
30 2 * * * echo backing up
0 22-2 * * * echo polling
these run at night
@reboot echo booted
"""


@pytest.fixture(autouse=True)
def fixed_zone(monkeypatch):
    monkeypatch.setattr("scheduler_tui.importers.crontab.review.system_zone", lambda: "UTC")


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


@pytest.mark.parametrize(("key", "done"), [("t", "Took over 1"), ("enter", "Imported 1")])
async def test_a_protected_environment_asks_for_a_change_reference(bench, ws, clock, key, done):
    bench.add(cron="@daily")
    edit_environment(ws.noting("CHG-1", None), "default", protected=True)
    clock.advance(seconds=20)
    crontab = StandInCrontab("@daily one\n")
    async with using(ws) as user:
        await open_review(user)
        with as_daemon(bench):
            await user.press(key, "y")
            await user.until("Change reference")
            assert crontab.text == "@daily one\n"
            await user.press(*"CHG-2", "enter")
            await user.until(lambda: done in user.toast)
    assert ws.store.changes.find(ChangeFilter(), 1)[0].change_ref == "CHG-2"
    assert crontab.text.startswith("#") == (key == "t")


async def test_taking_over_with_no_daemon_offers_to_start_one(home):
    ws = open_workspace(home=home)
    StandInCrontab(TABLE)
    try:
        async with using(ws, run_loop=True) as user:
            await user.until("Coming from cron?")
            await user.press("y", "t")
            assert "y start a daemon" in user.text
            await user.press("y")
            await user.until("Run 3 jobs from here")
            assert runs_unattended(ws)
    finally:
        stop_daemon(ws, host_name())
        ws.store.close()


async def test_the_demo_never_reads_the_crontab(ws):
    crontab = StandInCrontab(TABLE)
    async with SchedulerApp(ws, run_loop=False, is_demo=True).run_test() as pilot:
        user = User(pilot)
        await user.press("ctrl+p", *"crontab")
        assert "Nothing matches" in user.text
    assert not crontab.was_called
