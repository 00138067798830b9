"""The preview and the loop agree, for any schedule and however irregularly the loop wakes."""

from datetime import timedelta
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.planner.firing import fire, firing_of
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.schedules.pauses import open_window
from tests.support.bench import Workbench
from tests.support.clock import FakeClock, utc

RULES = st.sampled_from(
    [
        {"cron": "30 2 * * *"},
        {"cron": ["*/30 1-3 * * *", "0 2 * * *"]},
        {"cron": "15 */4 * * *", "weekdays": True},
        {"daily": "00:00,02:15"},
        {"every": "90m"},
        {"every": "+1 day"},
        {"every": "tomorrow 02:30"},
    ]
)
# Each starts two days before its clocks change.
PLACES = st.sampled_from(
    [
        ("Europe/Rome", "2027-03-26"),
        ("Europe/Rome", "2027-10-29"),
        ("Australia/Lord_Howe", "2027-10-01"),
        ("America/Santiago", "2027-09-03"),
    ]
)
HOURS = st.floats(0.01, 40).map(lambda hours: timedelta(hours=hours))


@settings(max_examples=60)
@given(
    RULES,
    PLACES,
    st.sampled_from([None, "20m"]),
    st.sampled_from(["latest", "all", "skip"]),
    st.none() | st.tuples(HOURS, HOURS),
    st.lists(HOURS, min_size=3, max_size=8),
)
def test_every_previewed_occurrence_is_accounted_for_once(
    rule, place, jitter, missed, window, naps
):
    zone, day = place
    clock = FakeClock(utc(day))
    with TemporaryDirectory() as folder:
        ws = open_workspace(home=Path(folder), clock=clock)
        bench = Workbench(ws, clock, Path(folder))
        schedule = bench.add(zone=zone, jitter=jitter, missed=missed, overlap="allow", **rule)
        start = clock.now
        if window:
            open_window(ws, start + window[0] + window[1], start + window[0])
        end = max(start + sum(naps, timedelta()), start + sum(window or (), timedelta()))
        previewed = takewhile(lambda each: each.at <= end, preview(ws, schedule.spec))
        expected = [each.planned_at for each in previewed if not each.withheld]

        for nap in [*naps, None]:
            clock.now = clock.now + nap if nap else end
            with ws.transaction() as now, planning(ws) as plan:
                for due in ws.store.schedules.due(now, 1):
                    fire(plan, firing_of(due, plan.pauses_of(due, start), now), "the loop slept")

        accounted = []
        for run in bench.runs():
            last = run.missed_until or run.planned_at
            covered = [at for at in expected if run.planned_at <= at <= last]
            assert (covered[0], covered[-1], len(covered)) == (
                run.planned_at,
                last,
                run.missed_count or 1,
            )
            accounted += covered
        assert accounted == expected
        ws.store.close()
