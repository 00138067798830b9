"""Marking all, tags, sorting, one edit of many, and backfill."""

from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.app.pilot import using


def specs(ws):
    return [each.spec for each in ws.store.schedules.find(ScheduleFilter())]


async def test_all_that_a_filter_leaves_are_edited_and_undone_as_one(ws, bench):
    for number in range(120):
        bench.add(f"etl-{number:03}", daily="9", tags="db" if number else "db-old")
    async with using(ws) as user:
        await user.press("/", *"tag:db", "enter", "*")
        assert "119 marked" in user.text
        await user.press("e", *"retr", "enter", *"x", "enter")
        assert "must be a whole number" in user.text
        await user.press("backspace", "2", "enter")
        await user.until("Change 119 schedules?")
        assert "retries: 0 → 2" in user.text
        assert not any(spec.policy.retries for spec in specs(ws))
        await user.press("y")
        assert [spec.policy.retries for spec in specs(ws)] == [0] + [2] * 119
    async with using(ws) as user:
        await user.press("u")
        assert "and 118 more" in user.text
        await user.press("y")
        assert not any(spec.policy.retries for spec in specs(ws))


async def test_tags_and_sorting(ws, bench):
    for name, at in (("a", "11:00"), ("b", "09:00"), ("c", "10:00")):
        bench.add(name, daily=at, tags="old")
    async with using(ws) as user:
        await user.press("O", *"soon", "enter")
        assert "soonest to run first" in user.text
        await user.press("space", "space", "t", *"New -old", "enter")
        assert [spec.tags for spec in specs(ws)] == [("old",), ("new",), ("new",)]
        await user.press("O", "enter")
        assert "› a" in user.text
        assert "Sorted" not in user.text


async def test_backfill_says_how_many_runs_before_it_starts_any(ws, bench):
    bench.add("job", daily="9")
    async with using(ws) as user:
        await user.press("B", *"3d", "enter", "enter")
        assert "3 runs: Sat 27 Feb 2027 09:00 to Mon 1 Mar 2027 09:00" in user.text
        assert not ws.store.runs.count(RunFilter())
        await user.press("y")
        assert [run.cause for run in ws.store.runs.find(RunFilter())] == ["backfill"] * 3


async def test_long_names_stay_apart_and_take_the_room_of_what_is_alike(ws, bench):
    tables = ("orders", "refunds", "stock", "users")
    for table in tables:
        bench.add(f"acme-production-warehouse-load-{table}-from-the-primary-replica", daily="9")
    async with using(ws) as user:
        assert all("acme" in user.line_with(table) for table in tables)
        assert "WHEN" not in user.text
