import pytest

from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.schedules.pauses import open_window
from screens.tabs.week import survey, tab
from tests.support.app.pilot import using
from tests.support.app.seeded import add
from tests.support.clock import utc


async def open_week(user):
    await user.press("5")
    await weighed(user)


async def weighed(user):
    await user.until(lambda: "Load on" in user.text and "measuring" not in user.text)


async def test_each_kind_of_entry_is_listed_and_what_will_not_run_says_so(seeded):
    async with using(seeded, (120, 70)) as user:
        await open_week(user)
        assert "resumes" in user.line_with("follow-up")
        assert "Once" in user.line_with("restart-db")
        assert "Reminder" in user.line_with("invoices/")
        assert "○ off" in user.line_with("vacuum")
        assert "○ paused" in user.line_with("certificates")
        assert "○ skipped by ops" in user.line_with("sales-report")
        assert "old-export" not in user.text


async def test_one_occurrence_is_skipped_and_unskipped(ws):
    add(ws, "report", cron="0 9 * * *", jitter="10m")
    async with using(ws) as user:
        await open_week(user)
        await user.press("j", "s")
        assert list(ws.store.schedules.named("report").skips) == ["2027-03-03T08:00:00Z"]
        await user.until(lambda: "no runs, ○ 1 left out" in user.line_with("Wed 3 Mar"))
        assert "skipped by" in user.line_with("›")
        await user.press("s")
        assert ws.store.schedules.named("report").skips == {}
        await user.until(lambda: "left out" not in user.text)


async def test_a_fold_opens_so_that_one_of_its_runs_can_be_skipped(ws):
    add(ws, "poll", cron="*/15 * * * *")
    async with using(ws) as user:
        await open_week(user)
        assert "43 runs" in user.line_with("13:15–23:45")
        await user.press("s")
        assert "Unfold" in user.toast
        await user.press("z", "j", "j", "space", "space", "s")
        assert list(ws.store.schedules.named("poll").skips) == [
            "2027-03-01T12:30:00Z",
            "2027-03-01T12:45:00Z",
        ]
        await user.until("41 runs, ○ 2 not")
        await user.press("z")
        assert "▸ poll" in user.line_with("›")
        assert "13:30" not in user.text


async def test_the_filter_narrows_the_list_and_the_counts(seeded):
    async with using(seeded) as user:
        await open_week(user)
        await user.press("/", *"restic", "enter")
        await user.until(lambda: "1 run " in user.line_with("Sat 27 Mar, tomorrow"))
        assert "clean-tmp" not in user.text
        await user.press("escape", "/", *"status:off", "enter")
        await user.until("vacuum")
        assert "backup" not in user.text
        await user.press("escape", "/", *"env:x")
        await user.until("There is no environment 'x'")


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """A large store is read between keys, and not read again for each change."""
    if request.param == "large":
        monkeypatch.setattr(tab, "_AT_ONCE", 0)
        monkeypatch.setattr(tab, "_BETWEEN_KEYS", 0)
        monkeypatch.setattr(survey.Survey, "rested", False)


@pytest.mark.usefixtures("any_size")
async def test_others_changes_show_and_leave_the_cursor_where_it_is(ws):
    add(ws, "early", cron="0 15 * * *")
    add(ws, "late", cron="0 20 * * *")
    async with using(ws) as user:
        await open_week(user)
        await user.press("j")
        add(ws, "between", cron="0 17 * * *")
        turn_off(ws, "early")
        await user.refresh()
        await user.until("between")
        assert "late" in user.line_with("›")
        assert "2 runs, ○ 1 left out" in user.line_with("today")
        open_window(ws, utc("2027-03-01T23:00"))
        await user.refresh()
        await user.until(lambda: "maintenance window" in user.line_with("›"))


async def test_what_has_passed_leaves_the_list(ws, clock):
    add(ws, "soon", at="2027-03-01 13:00:30")
    async with using(ws) as user:
        await open_week(user)
        clock.advance(seconds=31)
        await user.until("Nothing is due in the next seven days")


async def test_keys_go_from_day_to_day_and_open_what_is_there(seeded):
    async with using(seeded) as user:
        await open_week(user)
        await user.press("]", "]", "]", "[")
        assert "Load on Sun 28 Mar" in user.text
        await user.press("/", *"follow", "enter")
        await user.until(lambda: "follow-up" in user.line_with("›"))
        await user.press("enter")
        assert "Waiting" in user.line_with("follow-up · run")
