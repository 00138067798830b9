import pytest

from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.app.pilot import SIZES, using
from tests.support.clock import utc
from tests.support.system.crontab import as_daemon
from tests.support.system.machine import ME, Files


@pytest.fixture
def files():
    return Files().with_one_of_each(utc("2027-03-04 09:00"))


def stored(ws):
    return {each.name: each.off for each in ws.store.schedules.find(ScheduleFilter())}


async def test_an_empty_store_leads_to_the_machines_jobs_and_a_key_imports_one(ws, files):
    async with using(ws) as user:
        await user.until("shows what cron, at and systemd run")
        await user.press("T")
        await user.until("8 jobs")
        await user.press("p")
        assert "its name has a dot" in user.text
        assert "backup" not in user.text
        await user.press("p", "slash", *"backup", "enter", "i")
        await user.until("Import backup, turned off?")
        await user.press("y")
        assert stored(ws) == {"backup": True}


async def test_one_row_is_taken_over_and_its_neighbour_stays(bench, files, clock):
    clock.advance(seconds=10)
    table = files.put("/etc/cron.d/two", f"# First\n1 12 * * * {ME} true\n2 12 * * * {ME} true\n")
    with as_daemon(bench):
        async with using(bench.ws) as user:
            await user.press("T")
            await user.until("10 jobs")
            await user.press("t")
            await user.until("no longer from cron?")
            await user.press("y")
            await user.until("9 jobs")
    assert stored(bench.ws) == {"first": False}
    assert [line[0] for line in table.read_text().splitlines()] == ["#", "#", "2"]


async def test_the_week_shows_them_beside_ours_and_changes_none(bench, files):
    bench.add("ours", daily="02:00")
    async with using(bench.ws) as user:
        await user.press("5")
        assert "backup" not in user.text
        await user.press("c")
        await user.until("backup")
        assert "ours" in user.text
        await user.press("g", "s", "enter")
        await user.until("/var/spool/cron/crontabs")
        await user.press("escape", "c")
        assert "backup" not in user.text


@pytest.mark.parametrize("size", SIZES)
async def test_how_the_page_and_the_week_look(bench, size):
    files = Files()
    files.put("/etc/anacrontab", "1 5 cron.daily run-parts /etc/cron.daily\n")
    files.program("/etc/cron.daily/logrotate")
    files.timer("trim", "OnCalendar=Wed 05:00")
    files.put("/etc/cron.d/old.bak", "0 4 * * * root /opt/gone/report\n")
    files.put("/etc/cron.d/dump", "# Dump\n30 2 * * * ops /opt/dump > dump-$(date +%F)\n")
    files.put("/etc/cron.d/poll", "# Poll\n*/10 * * * * ops true\n")
    bench.add("ours", daily="02:00")
    async with using(bench.ws, size) as user:
        await user.press("T")
        await user.until("6 jobs")
        await user.press("j")
        await user.snapshot("machine")
        await user.press("escape", "5", "c")
        await user.until("dump")
        user.app.clear_notifications()
        await user.snapshot("week-with-machine")
