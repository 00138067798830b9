from datetime import timedelta

import pytest

from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.reports.upcoming import upcoming
from scheduler_tui.workspace.reports.week import WEEK, Week
from scheduler_tui.workspace.reports.week_load import Load
from scheduler_tui.workspace.schedules.enable import delete_schedule, skip_occurrence, turn_off
from scheduler_tui.workspace.schedules.pauses import open_window, pause_schedule
from tests.support.clock import utc


def week_of(ws, zone="UTC"):
    week = Week(ws.now(), zone, ws.store.pauses.ending_after(ws.now()))
    for schedule in ws.store.schedules.each(ScheduleFilter()):
        week.add(schedule)
    list(week.arrange())
    return week


def lines(week, day):
    return [week.entry(day, index) for index in range(len(day.lines))]


def starts(week):
    return sorted(
        (each.at, each.source.name, each.withheld, day.date)
        for day in week.days
        for line in lines(week, day)
        for each in (
            [week.unfolded(day, line.source, n) for n in range(line.size)]
            if line.folded
            else [line]
        )
    )


def loaded(bench, **minutes):
    """The load, as if each named schedule usually took that long."""
    took = {}
    for name, length in minutes.items():
        schedule = bench.schedule(name)
        with bench.ws.transaction() as now:
            bench.ws.store.schedules.update(schedule, last_success_at=now)
        took[schedule.id] = timedelta(minutes=length)
    week = week_of(bench.ws)
    load = Load(week)
    list(load.work(took.get))
    return week, load


@pytest.mark.parametrize("zone", ["UTC", "Europe/Rome", "Australia/Lord_Howe"])
def test_the_week_holds_what_the_forecast_does(bench, ws, clock, zone):
    clock.set("2027-03-27T22:10:00.25")
    bench.add("gap", cron="30 2 * * *", zone="Europe/Rome")
    bench.add("often", cron="*/20 * * * *", jitter="10m")
    bench.add("counted", every="1h", count=40)
    bench.add("workdays", every="7h", weekdays=True)
    bench.add("off", cron="0 9 * * *", off=True)
    bench.add("once", at="2027-03-30 10:00")
    skip_occurrence(ws, "often")
    skip_occurrence(ws, "counted")
    pause_schedule(ws, "gap", utc("2027-03-31T00:00"), utc("2027-03-29T00:00"))
    open_window(ws, utc("2027-03-28T15:30"), utc("2027-03-28T11:00"))

    week = week_of(ws, zone)

    expected = sorted(
        (each.coming.at, each.name, each.coming.withheld, wall_time(each.coming.at, zone).date())
        for each in upcoming(ws, WEEK)
    )
    assert starts(week) == expected
    for day in week.days:
        fates = [reason for _, _, reason, date in expected if date == day.date]
        assert (day.runs, day.withheld) == (fates.count(None), len(fates) - fates.count(None))


def test_a_frequent_schedule_is_one_line_a_day(bench, ws):
    bench.add("tick", every="1s")
    bench.add("six", cron="0 */4 * * *")
    week = week_of(ws)
    tuesday = lines(week, week.days[1])
    assert [(each.source.name, each.size) for each in tuesday if each.folded] == [("tick", 86_400)]
    assert len(tuesday) == 7
    assert week.days[1].runs == 86_406


def test_replacing_a_schedule_gives_the_week_that_a_fresh_look_would(bench, ws):
    for name in "abc":
        bench.add(name, cron="0 9,17 * * *")
    week = week_of(ws)
    week.replace(turn_off(ws, "a"))
    week.replace(delete_schedule(ws, "b"))
    week.replace(bench.edit("c", cron="*/30 * * * *"))
    week.replace(bench.add("d", at="2027-03-02 08:00"))
    fresh = week_of(ws)
    assert starts(week) == starts(fresh)
    assert [(day.runs, day.withheld) for day in week.days] == [
        (day.runs, day.withheld) for day in fresh.days
    ]


def test_a_day_on_which_the_clocks_change_has_its_own_hours(ws, clock):
    clock.set("2027-03-27T12:00")
    week = week_of(ws, "Europe/Rome")
    assert [len(week.hours(day)) for day in week.days[:3]] == [24, 23, 24]


def test_load_is_the_running_time_that_falls_in_each_hour(bench):
    bench.add("backup", cron="30 2 * * *")
    bench.add("poll", cron="*/5 3 * * *")
    bench.add("new", cron="0 6 * * *")
    bench.add("off", cron="0 7 * * *", off=True)
    week, load = loaded(bench, backup=100, poll=1, off=30)
    hours = load.hours(week.days[1])[2:8]
    assert [hour.busy.total_seconds() / 60 for hour in hours] == [30, 72, 10, 0, 0, 0]
    assert [hour.runs for hour in hours] == [1, 12, 0, 0, 1, 0]
    assert not any(hour.collides for hour in hours)


def test_long_runs_that_overlap_collide(bench):
    times = {"backup": "30 2", "vacuum": "10 3", "after": "30 3", "brief": "45 2"}
    for name, time in (times | {"twin": "0 9", "other": "0 9"}).items():
        bench.add(name, cron=f"{time} * * *")
    week, load = loaded(bench, backup=60, vacuum=5, after=5, brief=0.05, twin=1, other=2)
    day = week.days[1]
    assert {
        line.source.name: [other.name for other in load.collisions(line)]
        for line in lines(week, day)
    } == {
        "backup": ["vacuum"],
        "brief": [],
        "vacuum": ["backup"],
        "after": [],
        "twin": ["other"],
        "other": ["twin"],
    }
    assert [hour.start.hour for hour in load.hours(day) if hour.collides] == [3, 9]
