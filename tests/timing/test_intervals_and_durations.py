from datetime import timedelta

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.durations import brief_duration, format_duration, parse_duration
from scheduler_tui.timing.intervals import clean_step, parse_step
from tests.support.times import NOW, ROME, utc


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("30s", 30),
        ("1H", 3600),
        ("1D", 86400),
        ("1h30m", 5400),
        (" 90  Minutes\n", 5400),
        ("+1 hour", 3600),
        ("1.5h", 5400),
        ("an hour and 5 mins", 3900),
        ("2w", 14 * 86400),
        ("250ms", 0.25),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text, "timeout").total_seconds() == seconds


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1M", "minutes or months"),
        ("30", "number and a unit"),
        ("-5m", "positive"),
        ("", "not a duration"),
        ("٣s", "not a duration"),
        ("0s", "no time at all"),
        ("1 month", "no fixed length"),
        ("9" * 150 + "d", "too long"),
    ],
)
def test_refused_durations(text, words):
    with pytest.raises(BadInput, match=words) as caught:
        parse_duration(text, "timeout")
    assert caught.value.field == "timeout"


@pytest.mark.parametrize(
    ("seconds", "exact", "brief"),
    [
        (0, "0s", "0s"),
        (0.04, "0.04s", "40ms"),
        (2.54, "2.54s", "2.5s"),
        (10, "10s", "10s"),
        (59.6, "59.6s", "1m"),
        (252, "4m12s", "4m 12s"),
        (3590, "59m50s", "1h"),
        (5400, "1h30m", "1h 30m"),
        (43500, "12h5m", "12h"),
        (129600, "1d12h", "1d 12h"),
    ],
)
def test_shown(seconds, exact, brief):
    duration = timedelta(seconds=seconds)
    assert (format_duration(duration), brief_duration(duration)) == (exact, brief)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30s", "2027-03-26 13:02:30"),
        ("48H", "2027-03-28 13:02"),
        ("2D", "2027-03-28 12:02"),
        ("2d12h", "2027-03-29 00:02"),
        ("hourly", "2027-03-26 14:02"),
        ("every 2 weeks", "2027-04-09 12:02"),
        ("midnight", "2027-03-26 23:00"),
        ("Friday at 9am", "2027-04-02 07:00"),
        ("second tuesday of next month", "2027-04-13 12:02"),
    ],
)
def test_one_step(text, expected):
    assert parse_step(clean_step(text)).after(NOW, ROME) == utc(expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1M", "minutes or months"),
        ("0s", "does not advance"),
        ("+0 days", "does not advance"),
        ("-1 day", "does not advance"),
        ("yesterday", "does not advance"),
        ("noon", "does not advance"),
        ("first day of this month", "does not advance"),
        ("500ms", "1s or more"),
        ("1.5d", "whole numbers"),
        ("1 weekday 2 hours", "mixes"),
        ("+1 hour 09:00", "not a step"),
        ("tomorrow 25:00", "not a step"),
        ("5", "not a step"),
        ("101 years", "too long"),
    ],
)
def test_refused_steps(text, words):
    with pytest.raises(BadInput, match=words) as caught:
        clean_step(text)
    assert caught.value.field == "every"
