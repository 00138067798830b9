import re

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.expressions import clean_cron
from scheduler_tui.timing.cron.fields import DAY, HOUR, MINUTE, MONTH, WEEKDAY, parse_field


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (" 0  9\t* * Mon\r\n", "0 9 * * Mon"),
        ("@Daily", "@daily"),
        ("@REBOOT", "@reboot"),
        ("0 0 30 2 1", "0 0 30 2 1"),
    ],
)
def test_tidied(text, clean):
    assert clean_cron(text) == clean


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        (MINUTE, "5/20", {5, 25, 45}),
        (MINUTE, "50-10/7", {50, 57, 4}),
        (MINUTE, "*/90", {0}),
        (HOUR, "9-9", {9}),
        (HOUR, "22-2", {22, 23, 0, 1, 2}),
        (HOUR, "21-4/2", {21, 23, 1, 3}),
        (HOUR, "13-12/12", {13, 1}),
        (DAY, "30-2", {30, 31, 1, 2}),
        (MONTH, "Nov-february", {11, 12, 1, 2}),
        (WEEKDAY, "fri-mon", {5, 6, 0, 1}),
        (WEEKDAY, "sat-sun", {6, 0}),
        (WEEKDAY, "7-2", {0, 1, 2}),
        (WEEKDAY, "5-2/2", {5, 0, 2}),
        (WEEKDAY, "Monday,7", {1, 0}),
    ],
)
def test_values(kind, text, values):
    assert parse_field(kind, text).values == values


@pytest.mark.parametrize("kind", [HOUR, DAY, MONTH], ids=lambda kind: kind.name)
def test_every_wrapped_range(kind):
    for low in range(kind.low, kind.high + 1):
        for high in range(kind.low, low):
            expected = {*range(low, kind.high + 1), *range(kind.low, high + 1)}
            assert parse_field(kind, f"{low}-{high}").values == expected


def test_weekdays_by_place():
    assert parse_field(WEEKDAY, "mon#2,7l,FRIL").placed == {(1, 2), (0, -1), (5, -1)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/5 * * *", "Did you mean '*/5 * * * *'?"),
        ("*****", "Did you mean '* * * * *'?"),
        ("0 0 12 * * ?", "Did you mean '0 12 * * *'?"),
        ("0 9 * * mon, wed", "Did you mean '0 9 * * mon,wed'?"),
        ("", "needs 5 fields"),
        ("0 9 * * * echo hi", "has 7"),
        ("61 * * * *", "minute '61' is out of range"),
        ("0 24 * * *", "hour '24'"),
        ("0 0 0 * *", "day of month '0'"),
        ("0 0 * 13 *", "month '13'"),
        ("0 0 * * 8", "weekday '8'"),
        ("0 0 * * 1#6", "weekday field"),
        ("0 0 * * april", "'APRIL' in the weekday field"),
        ("*/ * * * *", "minute field"),
        ("*/0 * * * *", "steps by 0"),
        ("1,,2 * * * *", "minute field"),
        ("٣ * * * *", "minute field"),
        ("0 0 30 2 *", "never fires: there is no day 30 in February"),
        ("0 0 */31 * 1#2", "never fires"),
        ("@often", "not a known macro"),
        ("1," * 1000 + "1 * * * *", "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_refused(text, words):
    with pytest.raises(BadInput, match=re.escape(words)) as caught:
        clean_cron(text)
    assert caught.value.field == "cron"
