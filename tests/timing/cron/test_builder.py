import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.builder import (
    FieldChoice,
    check_choice,
    read_choices,
    ways_of,
    with_choice,
)
from scheduler_tui.timing.cron.fields import DAY, FIELD_KINDS, HOUR, MINUTE, WEEKDAY


@pytest.mark.parametrize(
    "expression", ["*/5 9-17 1,15 * MON-FRI", "0 6 * jan 1#1", "5/10 22-2/2 LW */3 5L"]
)
def test_choices_write_the_expression_that_they_were_read_from(expression):
    built = ""
    for kind, choice in zip(FIELD_KINDS, read_choices(expression), strict=True):
        built = with_choice(built, kind, choice)
    assert built == expression


@pytest.mark.parametrize(
    ("kind", "way", "text", "expression"),
    [
        (MINUTE, "values", "0, 15 30,", "0,15,30 0 * * *"),
        (HOUR, "range", "9 to 17", "0 9-17 * * *"),
        (HOUR, "every N", "", "0 */2 * * *"),
        (DAY, "values", "1 last", "0 0 1,L * *"),
        (WEEKDAY, "nth", "2nd Sunday", "0 0 * * 0#2"),
        (WEEKDAY, "values", "last fri", "0 0 * * 5L"),
    ],
)
def test_values_as_people_type_them(kind, way, text, expression):
    assert with_choice("@daily", kind, FieldChoice(way, text)) == expression


def test_every_way_is_valid_before_anything_is_typed():
    for kind in FIELD_KINDS:
        for way in ways_of(kind):
            check_choice(kind, FieldChoice(way))
            assert read_choices(with_choice("", kind, FieldChoice(way)))[kind.position].way == way


def test_a_place_in_the_month_needs_both_words():
    with pytest.raises(BadInput, match="first mon"):
        check_choice(WEEKDAY, FieldChoice("nth", "mon"))
