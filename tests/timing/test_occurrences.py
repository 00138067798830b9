from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.occurrences import (
    check_when,
    count_between,
    jitter_delay,
    last_between,
    next_occurrence,
    occurrences,
)
from scheduler_tui.timing.when import When
from tests.support.times import NOW, cron, every, utc


def coming(when, after, count):
    return [f"{at:%Y-%m-%d %H:%M}" for at in islice(occurrences(when, utc(after)), count)]


@pytest.mark.parametrize(
    ("text", "zone", "after", "expected"),
    [
        ("30 * * * *", "Europe/Helsinki", "2017-10-29 01:45", "2017-10-29 02:30"),
        ("0 0 * * 1-5", "America/Chicago", "2021-03-12 06:00:01", "2021-03-15 05:00"),
        ("0 2 * * *", "Europe/Berlin", "2023-10-28 12:00", "2023-10-29 00:00"),
        # A loop that starts between the two 02:00s must not find the second.
        ("0 2 * * *", "Europe/Berlin", "2023-10-29 00:30", "2023-10-30 01:00"),
        ("0 0 * * *", "America/Santiago", "2022-09-10 12:00", "2022-09-11 04:00"),
        ("0 9 29 2 *", "UTC", "2096-03-01", "2104-02-29 09:00"),
        ("0 0 31,L * *", "UTC", "2024-09-01", "2024-09-30 00:00"),
        ("0 9 */28 2 1#5", "UTC", "2072-03-01", "2112-02-29 09:00"),
        ("0 9 LW * *", "UTC", "2027-07-01", "2027-07-30 09:00"),
        ("30 23 * * *", "America/Nuuk", "2027-03-27 12:00", "2027-03-28 01:00"),
    ],
)
def test_next(text, zone, after, expected):
    assert next_occurrence(cron(text, zone=zone), utc(after)) == utc(expected)


def test_a_day_that_a_zone_left_out_runs_once():
    runs = coming(cron("0 0 * * *", zone="Pacific/Apia"), "2011-12-29 12:00", 2)
    assert runs == ["2011-12-30 10:00", "2011-12-31 10:00"]


def test_a_utc_schedule_ignores_the_hosts_clock_change(host_zone):
    host_zone("Europe/Berlin")
    runs = coming(cron("30 0,1 * * *"), "2023-10-29", 3)
    assert runs == ["2023-10-29 00:30", "2023-10-29 01:30", "2023-10-30 00:30"]


def test_an_instant_that_expressions_share_runs_once():
    runs = coming(cron("0 9 * * *", "0 9,17 * * 1", "@reboot"), "2027-03-01", 3)
    assert runs == ["2027-03-01 09:00", "2027-03-01 17:00", "2027-03-02 09:00"]


@pytest.mark.parametrize("when", [cron(), cron("@reboot"), When("once", "UTC", at=NOW)])
def test_nothing_to_come(when):
    assert next_occurrence(when, NOW) is None


def test_once():
    assert list(occurrences(When("once", "UTC", at=NOW), NOW - timedelta(microseconds=1))) == [NOW]


def test_the_start_is_included_and_the_end_is_not():
    when = cron("0 9 * * *", start=utc("2027-04-11 09:00"), until=utc("2027-04-14 09:00"))
    assert [at.day for at in occurrences(when, NOW)] == [11, 12, 13]


def test_a_step_runs_at_its_start_but_not_at_its_anchor():
    origin, before = utc("2027-01-01 10:00:00.25"), utc("2026-01-01")
    assert next_occurrence(every("1h", start=origin), before) == origin
    assert next_occurrence(every("1h", anchor=origin), before) == origin + timedelta(hours=1)


def test_a_step_keeps_its_grid_whenever_it_is_asked():
    when = every("1h", anchor=utc("2027-01-01 10:07"))
    asked = (utc("2027-01-01 10:07") + timedelta(minutes=5 * n) for n in range(36))
    assert {f"{next_occurrence(when, at):%H:%M}" for at in asked} == {"11:07", "12:07", "13:07"}


def test_months_do_not_drift():
    runs = coming(every("+1 month", start=utc("2027-01-31")), "2027-02-01", 2)
    assert runs == ["2027-02-28 00:00", "2027-03-31 00:00"]


def test_filters_go_by_the_schedules_own_date():
    when = cron("0 8 * * *", zone="Pacific/Auckland", weekdays=True)
    assert coming(when, "2027-06-04", 1) == ["2027-06-06 20:00"]


@pytest.mark.parametrize("when", [cron("0 9 * * *"), every("24h", start=utc("2027-01-01 09:00"))])
def test_holidays_are_left_out(when):
    when = When(**vars(when) | {"holidays": "IT"})
    assert coming(when, "2027-12-24 12:00", 1) == ["2027-12-27 09:00"]


def test_the_last_business_day_minds_holidays():
    # 31 May 2027 is Memorial Day.
    assert coming(cron("0 9 LW * *", holidays="US"), "2027-05-01", 1) == ["2027-05-28 09:00"]


@pytest.mark.parametrize(
    ("when", "years", "expected"),
    [
        (cron("* * * * *", zone="Europe/Rome"), 1, 365 * 1440),
        (cron("* * * * *", zone="Europe/Rome"), 10, 3653 * 1440),
        (cron("* * * * *", weekdays=True), 1, 261 * 1440),
        (every("1s", start=utc("2000-01-01")), 10, 3653 * 86400),
        (every("1s", start=utc("2000-01-01"), weekdays=True), 1, 261 * 86400),
    ],
)
def test_a_long_outage_is_counted(when, years, expected):
    after, through = utc("2027-01-01 12:00"), datetime(2027 + years, 1, 1, 12, tzinfo=UTC)
    if when.weekdays:
        after, through = (at.replace(hour=0) - timedelta(seconds=1) for at in (after, through))
    assert count_between(when, after, through) == expected
    newest = last_between(when, after, through, 1000)
    assert newest == list(islice(occurrences(when, newest[0] - timedelta(microseconds=1)), 1000))
    assert count_between(when, newest[-1], through) == 0


@pytest.mark.parametrize(
    "when", [cron("* * * * *"), every("1s", start=NOW), every("1d", start=NOW)]
)
def test_the_ends_of_time(when):
    assert next_occurrence(when, datetime.max.replace(tzinfo=UTC)) is None
    assert next_occurrence(when, datetime.min.replace(tzinfo=UTC)) <= NOW


def test_jitter_is_stable_and_spread():
    when = cron("@daily", jitter=timedelta(minutes=5))
    delays = {jitter_delay(when, str(seed)).total_seconds() for seed in range(3000)}
    assert delays == set(range(301))
    # SHA-256 of "abc" starts with these bytes; another hash would move everyone's runs.
    assert jitter_delay(when, "abc") == timedelta(seconds=0xBA7816BF8F01CFEA % 301)
    assert jitter_delay(cron("@daily"), "abc") == timedelta()


@pytest.mark.parametrize(
    ("when", "field", "words"),
    [
        (cron("0 9 * * 6", weekdays=True), "weekdays", "weekend"),
        (every("1 week", start=utc("2027-04-03"), weekdays=True), "weekdays", "weekend"),
        (every("168h", start=utc("2027-04-03 12:00"), weekdays=True), "weekdays", "weekend"),
        (cron("0 9 25 12 *", holidays="IT"), "holidays", "holiday in IT"),
        (cron("@daily", until=NOW), "until", "has passed"),
        (cron("@daily", start=utc("2027-05-01"), until=utc("2027-05-01")), "until", "the start"),
        (cron("@yearly", until=utc("2027-06-01")), "until", "1 Jan 2028"),
        (cron("@daily", count=0), "count", "1 or more"),
        (When("once", "UTC", at=NOW, weekdays=True), "weekdays", "only to repeats"),
    ],
)
def test_refused(when, field, words):
    with pytest.raises(BadInput, match=words) as caught:
        check_when(when, NOW)
    assert caught.value.field == field


@pytest.mark.parametrize(
    "when", [cron(), cron("@reboot"), every("60 years", anchor=NOW), When("once", "UTC", at=NOW)]
)
def test_accepted(when):
    assert check_when(when, NOW) is None
