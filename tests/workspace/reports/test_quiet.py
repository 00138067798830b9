from datetime import timedelta

import pytest

from scheduler_tui.workspace.reports.quiet.windows import UNMEASURED, quiet_windows
from scheduler_tui.workspace.reports.upcoming import upcoming
from scheduler_tui.workspace.reports.week import WEEK
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import skip_occurrence
from tests.support.clock import utc

STEP = timedelta(minutes=5)


def timed(bench, name, took, **typed):
    """A schedule whose one success took so long."""
    ws, schedule = bench.ws, bench.add(name, **typed)
    run = run_now(ws, name)
    with ws.transaction() as now:
        ws.store.schedules.update(schedule, last_success_at=now)
        ws.store.runs.update(run, state="succeeded", started_at=now - took, finished_at=now)


@pytest.mark.parametrize("minutes", [7, 120, 1800])
def test_it_agrees_with_trying_every_window_against_every_run(bench, ws, clock, minutes):
    clock.set("2027-03-26T22:11:07.25")
    took = {
        "gap": ({"cron": "30 2 * * *", "zone": "Europe/Rome"}, timedelta(hours=5, seconds=7)),
        "often": ({"cron": "*/20 6-22 * * *", "jitter": "10m"}, timedelta(seconds=200)),
        "odd": ({"every": "47m"}, timedelta(minutes=11)),
        "counted": ({"every": "1h", "count": 40}, timedelta(minutes=30)),
        "once": ({"at": "2027-03-29 13:00"}, timedelta(hours=20)),
    }
    for name, (typed, length) in took.items():
        timed(bench, name, length, **typed)
    bench.add("new", cron="0 */3 * * *")
    bench.add("off", cron="0 * * * *", off=True)
    skip_occurrence(ws, "gap")
    runs = [
        (each.coming.at, took[each.name][1] if each.name in took else UNMEASURED)
        for each in upcoming(ws, WEEK, folded=False)
        if not each.coming.withheld
    ]
    length, first = timedelta(minutes=minutes), utc("2027-03-26T22:15")

    def work(start):
        end = start + length
        return sum((d for at, d in runs if at < end and at + d > start), timedelta())

    found = quiet_windows(ws, length, "Europe/Rome")
    every = (first + STEP * n for n in range((ws.now() + WEEK - length - first) // STEP + 1))
    assert found[0].work == min(map(work, every))
    for window in found:
        assert window.work == work(window.starts_at)
        assert window.work == sum((each.work for each in window.disturbed), timedelta())


def test_it_waits_for_a_long_run_and_prefers_a_round_time(bench, ws, clock):
    clock.set("2027-03-01T00:30")
    timed(bench, "backup", timedelta(hours=3, minutes=10), daily="01:00")
    timed(bench, "report", timedelta(hours=16), daily="08:00")
    found = quiet_windows(ws, timedelta(hours=2), "UTC")
    assert [(f"{each.starts_at:%d %H:%M}", each.disturbed) for each in found[:2]] == [
        ("01 05:00", []),
        ("02 05:00", []),
    ]
