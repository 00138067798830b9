import re
from datetime import timedelta

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.text.instants import format_instant, format_local
from scheduler_tui.timing.text.typed_times import check_booking, parse_end, parse_time
from tests.support.times import NOW, ROME, utc

SAME_INSTANT = [
    "2027-04-05T12:00:00Z",
    "2027-04-05t14:00:00.000+02:00",
    "20270405T120000Z",
    "2027-W14-1T14:00",
    "2027-04-05T14:00",
    "2027-04-05T12:00:00 UTC",
    " 2027-04-05  14:00\r\n",
    "2027/4/5 2pm",
    "2027-04-05 17:30 +0530",
    "2027-04-05 07:00:00-05:00",
    "2027-04-05 14:00 UTC+2",
    "2027-04-05 08:00 America/New_York",
    "2027-04-05 07:00 EST",
    "Mon, 05 Apr 2027 12:00:00 GMT",
    "Mon, 5 Apr 2027 14:00:00 +0200",
    "Mon Apr  5 14:00:00 CEST 2027",
    "April 5th, 2027 at 2 P.M.",
    "5-Apr-2027 14:00",
    "14:00 on the 5th of april",
    "first monday of next month 14:00",
    "in 10 days at 2pm",
]


@pytest.mark.parametrize("text", SAME_INSTANT)
def test_spellings(text):
    assert parse_time(text, ROME, NOW) == utc("2027-04-05 12:00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("now", "2027-03-26 13:02"),
        ("15:00", "2027-03-26 14:00"),
        ("14:00", "2027-03-27 13:00"),
        ("12am", "2027-03-26 23:00"),
        ("Tomorrow 9AM", "2027-03-27 08:00"),
        ("tomorrow afternoon", "2027-03-27 13:00"),
        ("yesterday 9am", "2027-03-25 08:00"),
        ("monday 09:00", "2027-03-29 07:00"),
        ("9am sat", "2027-03-27 08:00"),
        ("friday 18:00", "2027-03-26 17:00"),
        ("friday 09:00", "2027-04-02 07:00"),
        ("next friday 18:00", "2027-04-02 16:00"),
        ("last friday noon", "2027-03-19 11:00"),
        ("in 90 minutes", "2027-03-26 14:32"),
        ("in 1 month", "2027-04-26 12:02"),
        ("2 hours ago", "2027-03-26 11:02"),
        ("2027-04-05", "2027-04-04 22:00"),
        ("25/04/2027", "2027-04-24 22:00"),
        ("4/25/2027", "2027-04-24 22:00"),
        ("1 march", "2028-02-29 23:00"),
        ("feb 29", "2028-02-28 23:00"),
        ("2027-10-31 02:30 CET", "2027-10-31 01:30"),
    ],
)
def test_read_from_now(text, expected):
    assert parse_time(text, ROME, NOW) == utc(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("02:30", "2027-03-26 01:30"),
        ("15:00", "2027-03-25 14:00"),
        ("friday 18:00", "2027-03-19 17:00"),
        ("1 april 09:00", "2026-04-01 07:00"),
        ("tomorrow 09:00", "2027-03-27 08:00"),
    ],
)
def test_preferring_the_past(text, expected):
    assert parse_time(text, ROME, NOW, prefer_past=True) == utc(expected)


def test_a_date_whose_midnight_is_skipped():
    assert parse_time("2022-09-11", "America/Santiago", NOW) == utc("2022-09-11 04:00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-04-14", "2027-04-14 22:00"),
        ("2027-04-14 00:00", "2027-04-13 22:00"),
        ("2027-03-28", "2027-03-28 22:00"),
        ("friday", "2027-03-26 23:00"),
    ],
)
def test_an_end_includes_a_bare_date(text, expected):
    assert parse_end(text, ROME, NOW) == utc(expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("03/04/2027", "2027-04-03 or 2027-03-04"),
        ("3/4/27", "ambiguous"),
        ("2027-03-28 02:30", "2027-03-28T01:30:00+01:00 or 2027-03-28T03:30:00+02:00"),
        ("2027-10-31T02:30", "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00"),
        ("sunday 02:30", "does not exist"),
        ("14:00 IST", "several offsets"),
        ("14:00 Europe/Rom", "Europe/Rome"),
        ("Tue, 05 Apr 2027 14:00:00 GMT", "is a Monday"),
        ("in 1M", "minutes or months"),
        ("9999-12-31", "out of range"),
        *[(text, "cannot read") for text in ("", "5", "2027-02-30", "25:00", "13pm", "30 feb")],
        *[(text, "cannot read") for text in ("2027-04", "٢٠٢٧-04-05", "0001-01-01T00:00+05:00")],
    ],
)
def test_refused(text, words):
    with pytest.raises(BadInput, match=re.escape(words)) as caught:
        parse_time(text, ROME, NOW, "start")
    assert caught.value.field == "start"


def test_booking_limits():
    year, second = timedelta(days=366), timedelta(seconds=1)
    check_booking(NOW - timedelta(minutes=5), NOW, year)
    check_booking(NOW + year, NOW, year)
    with pytest.raises(BadInput, match="in the past"):
        check_booking(NOW - timedelta(minutes=5) - second, NOW, year)
    with pytest.raises(BadInput, match="more than 366 days ahead"):
        check_booking(NOW + year + second, NOW, year)


def test_instants_as_text():
    assert format_instant(NOW) == "2027-03-26T13:02:00Z"
    assert format_instant(NOW.replace(microsecond=250000)) == "2027-03-26T13:02:00.250000Z"
    assert format_local(NOW, ROME) == "2027-03-26T14:02:00+01:00"
