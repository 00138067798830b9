from datetime import timedelta
from threading import Event

import pytest
from textual.events import Key

from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.schedules.enable import delete_schedule
from scheduler_tui.workspace.schedules.pauses import open_window
from screens.tabs import schedules, status_filter
from screens.widgets.measures import column_widths
from screens.widgets.rows import GAP, Column
from tests.support.app.pilot import HOSTILE, LARGE, SIZES, using
from tests.support.app.seeded import add, add_run, seed
from tests.support.app.seeded_flows import seed_with_flows
from tests.support.app.svg import screen_lines


def add_many(ws, prefix, count):
    with ws.transaction():
        for number in range(count):
            add(ws, f"{prefix}{number:03}", cron="0 9 * * *")


def cursor(user):
    return user.line_with("›").split()[1]


def names(user):
    rows = user.app.home.tab.rows.rows
    return [rows[n].schedule.name for n in range(len(rows)) if hasattr(rows[n], "schedule")]


async def test_keys_move_through_a_long_list(ws):
    add_many(ws, "job", 170)
    async with using(ws) as user:
        for keys, name in [
            (["k"], "job000"),
            (["j", "down", "j", "up"], "job002"),
            (["pagedown"], "job016"),
            (["G", "j"], "job169"),
            (["pageup"], "job155"),
            (["g"], "job000"),
        ]:
            await user.press(*keys)
            assert cursor(user) == name
            assert f"─ {name} ─" in user.text


async def test_the_cursor_passes_over_headings(ws, clock):
    seed_with_flows(ws, clock)
    async with using(ws) as user:
        await user.press("G", "k", "k")
        assert cursor(user) == "vacuum"
        await user.press("j")
        assert cursor(user) == "daily-eu"


@pytest.mark.parametrize("added", [3, 150])
async def test_other_peoples_changes_show_and_keep_cursor_and_filter(ws, added):
    add_many(ws, "job-m", 60)
    other = ws.open_another()
    async with using(ws) as user:
        await user.press("slash", *"job", "enter", "pagedown", "pagedown", "k")
        line = user.text.splitlines().index(user.line_with("›"))
        name = cursor(user)
        add_many(other, "job-a", added)
        await user.until(f"Repeats {60 + added}")
        assert user.text.splitlines()[line].startswith(f"› {name}")
        assert "/ job" in user.text
        delete_schedule(other, name)
        await user.until(lambda: cursor(user) == f"job-m{int(name[-3:]) + 1:03}")
    other.store.close()


async def test_a_large_store_still_shows_changes_under_a_status_filter(ws, monkeypatch):
    monkeypatch.setattr(schedules, "_FEW", 2)
    add_many(ws, "job", 4)
    async with using(ws) as user:
        await user.press("slash", *"status:active", "enter")
        await user.until("› job000")
        await user.press("o")
        await user.until(lambda: names(user) == ["job001", "job002", "job003"])


async def test_keys_are_answered_while_a_large_store_is_filtered(ws, monkeypatch):
    may_go_on, asked, arranged = Event(), [], status_filter.arranged

    def held_up(ws, groups, wanted, order):
        asked.append(wanted)
        may_go_on.wait(60)
        return arranged(ws, groups, wanted, order)

    monkeypatch.setattr(schedules, "_FEW", 2)
    monkeypatch.setattr(status_filter, "arranged", held_up)
    add_many(ws, "job", 4)
    async with using(ws) as user:
        await user.press("j", "o", "slash", *"status:active", "ctrl+u", *"status:off", "enter")
        assert "Looking through 4 schedules…" in user.text
        assert "job000" not in user.text
        may_go_on.set()
        await user.until("› job001")
        assert names(user) == ["job001"]
    assert asked == [["active"], ["off"]]


@pytest.mark.parametrize("size", SIZES)
async def test_a_maintenance_window_does_not_hide_failures(ws, clock, size):
    seed(ws, clock)
    open_window(ws, ws.now() + timedelta(hours=2))
    async with using(ws, size) as user:
        await user.press("escape")
        assert user.line_with("Every 30 minutes").endswith("Paused ✗2")
        assert user.line_with("Hourly at :15").endswith("Paused")
        await user.snapshot("repeats-in-maintenance")


async def test_a_long_when_takes_the_room_that_other_columns_do_not_use(ws):
    add(ws, "sync", cron="*/15 9-17 * * 1-5")
    words = describe(ws.store.schedules.named("sync").spec.when)
    assert len(words) > 40
    async with using(ws, LARGE) as user:
        assert words in user.line_with("› sync")
        add(ws, "the-nightly-export-of-all-orders", cron="0 9 * * *")
        await user.refresh()
        assert "-all-orders" in user.line_with("Daily at 09:00")
        assert user.line_with("› sync").endswith("Active")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("RESTIC", ["backup"]),
        ("status:off", ["vacuum"]),
        ("Status:Pau", ["certificates"]),
        ("status:running", ["sync-orders"]),
        ("env:prod", ["daily-eu", "weekly"]),
        ("op:report status:held", ["weekly"]),
        ("op:notify", []),
        ("%", []),
    ],
)
async def test_filters(ws, clock, typed, found):
    seed_with_flows(ws, clock)
    async with using(ws) as user:
        await user.press("slash", *typed, "enter")
        assert names(user) == found
        await user.press("escape")
        assert len(names(user)) == 10


async def test_a_filter_that_cannot_match_says_what_would(ws, clock):
    seed_with_flows(ws, clock)
    async with using(ws) as user:
        await user.press("slash", *"env:qa")
        assert "There is no environment 'qa'. Use default or prod." in user.text
        await user.press("escape", "4", "slash", *"op:n")
        assert cursor(user) == "follow-up"


async def test_a_burst_of_keys_follows_the_focus(ws, clock):
    seed(ws, clock)
    async with using(ws) as user:
        for key in ["slash", *"disk", "enter", "p", *"3h", "enter"]:
            user.app.post_message(Key(key, key if len(key) == 1 else None))
        await user.until("Paused until 17:02")
        assert cursor(user) == "disk-check"


@pytest.mark.parametrize("hostile", HOSTILE, ids=["markup", "escapes", "wide", "long"])
async def test_users_text_is_only_text(ws, clock, hostile):
    typed = {"command": hostile, "description": hostile[:500], "data": {"key": hostile}}
    schedule = add(ws, "job", cron="0 9 * * *", **typed)
    # The store is the boundary: a name need not have come through our checks.
    with ws.transaction():
        schedule = ws.store.schedules.update(schedule, name=hostile)
    add_run(ws, schedule, clock.now, "failed", output=hostile)
    add_run(ws, schedule, clock.now, "waiting", variables={hostile: hostile})
    start = hostile.replace("\x1b", "␛")[:4]
    async with using(ws) as user:
        for keys in ([], ["d"], ["n", "p"], ["escape", "x"], ["n", "ctrl+p", *"job"], ["escape"]):
            await user.press(*keys)
            assert start in user.text
        await user.press("o")
        assert start in user.toast
        await user.press("4")
        assert start in user.text
        assert {sum(each.cell_length for each in line) for line in screen_lines(user.app)} == {80}


async def test_resizing_drops_columns_and_keeps_the_cursor(ws, clock):
    seed(ws, clock)
    async with using(ws, SIZES[1]) as user:
        await user.press("G")
        assert "PID" in user.text
        for size in [(80, 24), (50, 12), (10, 4), (200, 60), (50, 12)]:
            await user.resize(size)
        assert cursor(user) == "vacuum"
        assert "PID" not in user.text
        assert "? help" in user.text


async def test_without_colour_the_cursor_is_in_reverse(ws, clock, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    seed(ws, clock)
    async with using(ws) as user:
        segments = [each for line in screen_lines(user.app) for each in line if each.style]
        colours = {colour for each in segments for colour in (each.style.color, each.style.bgcolor)}
        assert all(colour is None or colour.is_default for colour in colours)
        assert next(each for each in segments if "›" in each.text).style.reverse


@pytest.mark.parametrize("room", [5, 30, 41, 200])
def test_columns_never_overflow(room):
    columns = [Column("", 10, grow=1), Column("", 20, grow=1, most=25, drop=1), Column("", 7)]
    widths = column_widths(columns, room)
    assert sum(width + GAP for width in widths if width) - GAP == room
    assert bool(widths[1]) == (room >= 41)


async def test_a_clock_change_is_marked_beside_the_output(ws, clock):
    seed(ws, clock)
    async with using(ws) as user:
        assert "◆ clocks change │ Added" in user.line_with("Sun 28 Mar 03:00")


async def test_coming_runs_are_also_shown_in_the_schedules_own_zone(ws):
    add(ws, "bell", cron=["30 9 * * *"], zone="America/New_York")
    async with using(ws) as user:
        assert "15:30  09:30 New York" in user.text
