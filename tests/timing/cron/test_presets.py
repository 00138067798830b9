from datetime import time

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.presets import (
    LAST_DAY,
    Preset,
    daily_crons,
    monthly_crons,
    once_presets,
    preset_crons,
    recognise,
    weekly_crons,
)
from tests.support.times import NOW, ROME, utc


@pytest.mark.parametrize(
    ("preset", "crons"),
    [
        (Preset("minutes"), ("*/5 * * * *",)),
        (Preset("minutes", interval=1), ("* * * * *",)),
        (Preset("hourly", minute=15), ("15 * * * *",)),
        (Preset("daily"), ("0 9 * * *",)),
        (Preset("daily", times=(time(9), time(12, 30), time(17))), ("0 9,17 * * *", "30 12 * * *")),
        (Preset("weekly"), ("0 9 * * 1-5",)),
        (Preset("weekly", weekdays=(0, 6)), ("0 9 * * 0,1",)),
        (Preset("weekly", weekdays=tuple(range(7))), ("0 9 * * 0-6",)),
        (Preset("monthly"), ("0 9 1 * *",)),
        (Preset("monthly", days=(15, LAST_DAY)), ("0 9 15,L * *",)),
    ],
)
def test_a_preset_reopens_as_itself(preset, crons):
    assert preset_crons(preset) == crons
    assert recognise(crons) == preset


@pytest.mark.parametrize(
    "crons",
    [
        (),
        ("@reboot",),
        ("0 6 * * 1#1",),
        ("0 9 LW * *",),
        ("0 9 1 6 *",),
        ("*/5 9 * * *",),
        ("*/90 * * * *",),
        ("0 9 * * 1", "30 9 * * 2"),
        ("nonsense",),
    ],
)
def test_no_preset(crons):
    assert recognise(crons) is None


def test_flags():
    assert daily_crons("5:30 PM and 9am") == ("0 9 * * *", "30 17 * * *")
    assert weekly_crons("MON,WED", "07:15") == ("15 7 * * 1,3",)
    assert weekly_crons("mon - fri", None) == weekly_crons("Weekdays", "9") == ("0 9 * * 1-5",)
    assert weekly_crons("Fri-Monday, tues", None) == ("0 9 * * 0-2,5,6",)
    assert monthly_crons("Last, 1st", "noon") == ("0 12 1,L * *",)


@pytest.mark.parametrize(
    ("build", "arguments", "field"),
    [
        (daily_crons, ["25:00"], "daily"),
        (daily_crons, ["09:00:30"], "daily"),
        (daily_crons, [""], "daily"),
        (weekly_crons, ["funday", None], "weekly"),
        (weekly_crons, ["mon", "soon"], "time"),
        (monthly_crons, ["32", None], "monthly"),
        (preset_crons, [Preset("weekly", weekdays=())], "weekly"),
        (preset_crons, [Preset("minutes", interval=0)], "cron"),
    ],
)
def test_refused(build, arguments, field):
    with pytest.raises(BadInput) as caught:
        build(*arguments)
    assert caught.value.field == field


def test_once():
    assert once_presets(NOW, ROME) == [
        ("In 1 hour", utc("2027-03-26 14:02")),
        ("Tomorrow morning", utc("2027-03-27 08:00")),
        ("Tomorrow afternoon", utc("2027-03-27 13:00")),
        ("Monday morning", utc("2027-03-29 07:00")),
    ]
