from itertools import islice

import pytest

from scheduler_tui.timing.marks import marked, next_clock_change, runs_per_month
from scheduler_tui.timing.when import When
from tests.support.times import NOW, ROME, cron, every, utc


@pytest.mark.parametrize(
    ("when", "after", "expected"),
    [
        (cron("30 2 * * *", zone=ROME), "2027-03-27", [None, "gap", None]),
        (cron("30 2 * * *", zone=ROME), "2027-10-30", [None, "repeat", "shift", None]),
        (cron("0 3 * * *", zone=ROME), "2027-03-27", [None, "shift", None]),
        (cron("0 9 * * *", zone=ROME), "2027-03-28", ["shift", None]),
        (cron("0 9 * * *"), "2027-03-27", [None, "shift", None]),
        (cron("30 * * * *", zone=ROME), "2027-10-31", [None, "shift", None]),
        (cron("30 23 * * *", zone="America/Nuuk"), "2027-03-27 12:00", ["gap"]),
        (every("1d", ROME, start=utc("2027-03-27 01:30")), "2027-03-27", [None, "gap", None]),
        (every("tomorrow 02:30", ROME, anchor=NOW), "2027-10-31", ["repeat", "shift"]),
        (every("24h", ROME, start=utc("2027-03-27 01:00")), "2027-03-27", [None, "shift"]),
    ],
)
def test_marks(when, after, expected):
    runs = islice(marked(when, utc(after), ROME), len(expected))
    assert [run.clock_change for run in runs] == expected


@pytest.mark.parametrize(
    ("when", "after", "at", "note"),
    [
        (cron("30 2 * * *", zone=ROME), "2027-01-01", "2027-03-28 01:00", "moved to 03:00"),
        (cron("30 2 * * *", zone=ROME), "2027-04-01", "2027-10-31 00:30", "02:30 occurs twice"),
        (cron("0 9 * * 1"), "2027-04-01", "2027-11-01 09:00", "Rome is now UTC+01:00"),
        (every("1s", ROME, anchor=NOW), "2027-04-01", "2027-10-31 01:00", "was UTC+02:00"),
    ],
)
def test_the_next_clock_change(when, after, at, note):
    change = next_clock_change(when, utc(after), ROME)
    assert change.at == utc(at)
    assert note in change.note


@pytest.mark.parametrize(
    ("when", "display"),
    [
        (cron("30 2 * * *"), "UTC"),
        (cron("@yearly", zone=ROME), ROME),
        (cron("@daily", zone=ROME, until=utc("2027-03-27 12:00")), ROME),
        (cron("@reboot"), ROME),
    ],
)
def test_no_clock_change(when, display):
    assert next_clock_change(when, NOW, display) is None


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        (cron("@daily"), 30.5),
        (cron("0 6 * * 1#1"), 1),
        (cron("0 9 31 * *"), 7 / 12),
        (cron("0 9 29 2 *"), 1 / 48),
        (cron("@daily", weekdays=True), 21.8),
        (cron("@daily", count=3), 3),
        (cron("@daily", until=utc("2027-03-31")), 4),
        (every("1h", anchor=NOW), 730.5),
        (every("3 months", anchor=NOW), 1 / 3),
        (When("once", "UTC", at=utc("2027-04-01")), 0),
    ],
)
def test_runs_per_month(when, expected):
    assert runs_per_month(when, NOW) == pytest.approx(expected, rel=0.005)
