import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon.process import stop_daemon
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.workspace.spool import host_name
from screens.base.page import Page
from tests.support.app.pilot import using
from tests.support.app.seeded import add, add_run, seed


def has_quit(user):
    return user.app.return_code is not None


@pytest.mark.parametrize(
    ("keys", "screen"),
    [
        (["enter"], "SchedulePage"),
        (["l"], "RunPage"),
        (["w"], "WhyDialog"),
        (["h"], "HistoryPage"),
        (["H"], "HistoryPage"),
        (["i"], "InboxPage"),
        (["exclamation_mark"], "InboxPage"),
        (["E"], "EventsPage"),
        (["M"], "HostsPage"),
        (["n"], "ScheduleForm"),
        (["e"], "ScheduleForm"),
        (["3", "b"], "RunPage"),
        (["left", "left", "enter"], "RunPage"),
        (["question_mark"], "HelpDialog"),
    ],
)
async def test_a_key_opens_it_and_escape_goes_back(ws, clock, keys, screen):
    seed(ws, clock)
    async with using(ws) as user:
        await user.press(*keys)
        assert type(user.app.screen).__name__ == screen
        await user.press("escape")
        assert user.app.screen is user.app.home


async def test_what_went_wrong_is_told_once(ws, clock):
    schedule = add(ws, "job", cron="0 9 * * *")
    add_run(ws, schedule, clock.now, "failed")
    add_run(ws, schedule, clock.now, "failed")
    async with using(ws) as user:
        assert "Since you last looked: job failed ×2" in user.text
    async with using(ws) as user:
        assert "Since you last looked" not in user.text
        assert "inbox 2" in user.text
    add_run(ws, schedule, clock.now, "missed")
    async with using(ws) as user:
        assert "Since you last looked: job was missed " in user.text
        await user.press("exclamation_mark")
        assert type(user.app.screen).__name__ == "EventsPage"


@pytest.mark.smoke
async def test_the_apps_own_loop_fires_and_quitting_warns(ws, bench, clock):
    bench.add(every="1h", command="echo fired")
    async with using(ws, run_loop=True) as user:
        await user.until("loop: this app")
        clock.advance(hours=1)
        await user.until("│ fired")
        await user.press("q")
        assert "No run will start once you quit" in user.text
        await user.press("escape")
        assert not has_quit(user)
        await user.press("ctrl+c")
        await user.press("ctrl+c")
        await user.until(lambda: has_quit(user))


@pytest.mark.parametrize("key", ["q", "ctrl+c"])
async def test_with_nothing_due_it_just_quits(ws, key):
    async with using(ws, run_loop=True) as user:
        await user.press(key)
        await user.until(lambda: has_quit(user))


async def test_quitting_asks_before_it_loses_typing(ws):
    page = Page("Draft")
    page.unsaved = True
    async with using(ws) as user:
        await user.open(page)
        await user.press("ctrl+c")
        assert "is not saved" in user.text
        await user.press("n")
        assert not has_quit(user)


async def test_it_leaves_a_daemon_and_takes_over_when_that_stops(home):
    ws = open_workspace(home=home)
    add(ws, "job", every="1d")
    try:
        async with using(ws, run_loop=True) as user:
            await user.until("loop: this app")
            await user.press("q", "d")
            await user.until(lambda: has_quit(user))
        async with using(ws, run_loop=True) as user:
            await user.until("loop: daemon on")
            assert stop_daemon(ws, host_name())
            await user.until("loop: this app")
    finally:
        stop_daemon(ws, host_name())
        ws.store.close()


async def test_a_store_that_is_away_is_told_of_until_it_is_back(ws, clock, monkeypatch):
    def refuse(*arguments):
        raise StoreUnavailable("cannot be reached")

    seed(ws, clock)
    async with using(ws) as user:
        with monkeypatch.context() as away:
            away.setattr(ws.store.database, "query", refuse)
            await user.until("✗ cannot be reached")
            assert "backup" in user.text
            for key in ["j", "o", "u", "w", "escape", "ctrl+p", "enter", "escape", *"2345", "1"]:
                await user.press(key)
            await user.until("store unavailable")
        await user.until("loop: daemon on web-1")
        assert "cannot be reached" not in user.text
