from datetime import timedelta

import pytest

from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When
from tests.support.times import NOW, ROME, cron, every, utc


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ("30 2 * * *", "Daily at 02:30"),
        ("* * * * *", "Every minute"),
        ("*/5 * * * *", "Every 5 minutes"),
        ("*/7 * * * *", "Every 7 minutes from :00 to :56 of each hour"),
        ("*/15 9-17 * * 1-5", "Every 15 minutes from 09:00 to 17:45 on weekdays"),
        ("*/5 * * 6 *", "Every 5 minutes in June"),
        ("@hourly", "Hourly"),
        ("17 * * * *", "Hourly at :17"),
        ("0 */2 * * *", "Every 2 hours"),
        ("15 */5 * * *", "Every 5 hours from 00:15 to 20:15"),
        ("0 9 * * 1,3,5", "Mon, Wed, Fri at 09:00"),
        ("0 9 * * 1-5;30 17 * * MON-FRI", "Weekdays at 09:00 and 17:30"),
        ("0 9 * * 7", "Sundays at 09:00"),
        ("0 6 * * 1#1", "First Monday of the month at 06:00"),
        ("0 6 * * 0L", "Last Sunday of the month at 06:00"),
        ("0 9 1,15,L * *", "Monthly on the 1st, 15th and last day at 09:00"),
        ("0 9 LW * *", "Last business day of the month at 09:00"),
        ("0 9 13 * 5", "On the 13th of the month and on Fridays at 09:00"),
        ("0 9 */2 * 1", "On the 1st, 3rd … 31st of the month, only on Mondays at 09:00"),
        ("0 9 1-31 * 1", "Daily at 09:00"),
        ("0 0 1 */3 *", "On the 1st of Jan, Apr, Jul and Oct at 00:00"),
        ("@yearly", "Yearly on 1 January at 00:00"),
        ("@reboot;@daily", "At boot; daily at 00:00"),
        ("", "Cron is not set"),
    ],
)
def test_cron(texts, words):
    assert describe(cron(*filter(None, texts.split(";")))) == words


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("5s", "Every 5 seconds"),
        ("60m", "Every hour"),
        ("1h30m", "Every 1 hour 30 minutes"),
        ("1D", "Every day at 14:02"),
        ("+2 weeks", "Every 2 weeks at 14:02"),
        ("+5 weekdays", "Every 5 weekdays at 14:02"),
        ("next monday 09:00", "Every Monday at 09:00"),
        ("last day of next month midnight", "Last day of the month at 00:00"),
    ],
)
def test_steps(step, words):
    assert describe(every(step, ROME, anchor=NOW)) == words


def test_once():
    assert describe(When("once", ROME, at=NOW)) == "Once on Fri 26 Mar 2027 at 14:02"


def test_bounds_and_filters():
    when = cron(
        "0 9 * * *",
        weekdays=True,
        holidays="IT",
        start=utc("2027-04-11"),
        until=utc("2027-04-15"),
        count=3,
        jitter=timedelta(minutes=5),
    )
    assert describe(when) == (
        "Daily at 09:00, weekdays only, except IT holidays, from 11 Apr 2027, "
        "through 14 Apr 2027, for 3 runs, delayed by up to 5m"
    )
    assert describe(cron("@hourly", until=NOW)) == "Hourly, until 26 Mar 2027 13:02"
