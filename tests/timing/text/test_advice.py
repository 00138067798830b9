from datetime import timedelta

import pytest

from scheduler_tui.timing.text.advice import advise
from tests.support.times import NOW, ROME, cron, every, utc


@pytest.mark.parametrize(
    ("when", "words"),
    [
        (cron("0 6 1-7 * 1"), "first Monday of the month, use '0 6 * * 1#1'"),
        (cron("0 6 13 * 5"), "on the 13th of the month and on Fridays"),
        (cron("0 6 1-7 * */7"), "must match both"),
        (cron("*/7 * * * *"), "--every 7m"),
        (cron("*/90 * * * *"), "--every 90m"),
        (cron("0 */5 * * *"), "--every 5h"),
        (cron("0 0 */2 * *"), "--every 2d"),
        (cron("0 0 1 */5 *"), "--every '5 months'"),
        (cron("* 9 * * *"), "use '0 9 * * *'"),
        (cron("0 9 31 * *"), "February, April, June, September and November"),
        (cron("0 9 29 * *"), "February outside leap years"),
        (cron("0 9 L * *", weekdays=True), "'0 9 LW * *'"),
        (cron("0 9 1 * *", weekdays=True), "Saturday 1 May 2027"),
        (cron("0 9 1 * *", holidays="IT-RM"), "holiday drops the run on 1 May 2027"),
        (every("last day of next month", anchor=NOW, weekdays=True), "LW"),
        (cron("30 2 * * *", zone=ROME), "28 Mar 2027 the clocks change: 02:30 does not exist"),
        (every("1d", ROME, start=utc("2027-05-01 00:30")), "02:30 occurs twice"),
    ],
)
def test_one_warning(when, words):
    [warning] = advise(when, NOW)
    assert words in warning


@pytest.mark.parametrize(
    "when",
    [
        cron("0 9 * * 1-5", zone=ROME),
        cron("* * * * *", zone=ROME),
        cron("*/15 */2 * * *"),
        cron("0 9-17/3 * * *"),
        cron("30 2 * * *"),
        cron("30 2 * * 1", zone=ROME),
        cron("0 9 31 1 *"),
        cron("0 9 LW * *", weekdays=True, holidays="US-NY"),
        cron("@daily", weekdays=True, holidays="IT-RM"),
        cron("@reboot"),
        every("7m", ROME, anchor=NOW),
    ],
)
def test_no_warning(when):
    assert advise(when, NOW, timedelta(seconds=30)) == []


def test_runs_that_outlast_the_interval():
    [warning] = advise(cron("*/5 * * * *"), NOW, timedelta(minutes=7))
    assert "7m, longer than the 5m" in warning
