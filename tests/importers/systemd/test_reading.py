from datetime import timedelta

import pytest

from scheduler_tui.importers.systemd.search import find_timers
from scheduler_tui.importers.systemd.syntax import time_span, words
from scheduler_tui.keeper.launch.systemd_env import systemd_assignments
from tests.support.clock import START, utc


def found(units):
    return {timer.name: timer for timer in find_timers(units.root, "UTC")[0]}


def test_drop_ins_apply_by_name_and_the_administrators_win(units):
    vendor = "usr/lib/systemd/system"
    template = units.add("db-dump@", "OnCalendar=daily\nOnBootSec=5", "ExecStart=/a %i %I", vendor)
    units.enable(template, r"db-dump@srv-my\x2ddb.timer")
    units.write("db-dump@.timer.d/10.conf", "[Timer]\nOnCalendar=hourly", vendor)
    units.write("db-dump@.timer.d/10.conf", "[Timer]\nOnActiveSec=\nOnCalendar=13:00")
    units.write("db-.service.d/20.conf", "[Service]\nUser=%j")
    ((name, timer),) = found(units).items()
    assert (name, timer.user) == (r"db-dump@srv-my\x2ddb.timer", "dump")
    assert timer.command == r"/a srv-my\x2ddb srv/my-db"
    assert timer.when_words("UTC") == "Daily at 13:00"
    assert timer.next_run(START) == utc("2027-03-01T13:00")


def test_one_bad_file_hides_no_other(units):
    units.write("passwd", "ann:x:1000:1000::/home/ann:/bin/sh", "etc")
    units.add("hers", folder="home/ann/.config/systemd/user")
    units.add("binary").write_bytes(b"\xff\x00")
    units.add("typo", "OnCalendar=dayly")
    units.add("percent", service="ExecStart=/bin/date +%F")
    units.add("masked").unlink()
    (units.folder / "masked.timer").symlink_to("/dev/null")
    units.write("alone.timer", "[Timer]\nOnCalendar=daily")
    problems = {name: " ".join(timer.problems) for name, timer in found(units).items()}
    expected = {
        "binary.timer": "not UTF-8",
        "typo.timer": "cannot read 'dayly'",
        "percent.timer": "%F, which is no specifier",
        "masked.timer": "masked",
        "alone.timer": "no alone.service the timer is disabled",
        "hers.timer": "only while ann is logged in",
    }
    assert {name: problems[name] for name in expected if expected[name] not in problems[name]} == {}
    assert [name for name, timer in found(units).items() if timer.next_run(START)] == ["hers.timer"]


def test_a_unit_has_the_encodings_that_systemd_reads(units):
    text = "[Timer]\nOnCalendar=13:00\n# café\n"
    for encoding in ("utf-8-sig", "latin-1", "utf-16"):
        units.add(encoding).write_text(text, encoding)
    timers = found(units)
    assert timers["utf-8-sig.timer"].when_words("UTC") == "Daily at 13:00"
    assert timers["latin-1.timer"].when_words("UTC") == "Daily at 13:00"
    assert "not UTF-8" in " ".join(timers["utf-16.timer"].problems)


def test_words_and_lengths():
    assert words(r"""a"b c"d 'it\'s' \x41\101\s "" """) == ["ab cd", "it's", "AA ", ""]
    lengths = [time_span(text, "") for text in ("420", "1h 30min", "1.5 h", "2d1s", "infinity")]
    assert lengths == [*(timedelta(seconds=n) for n in (420, 5400, 5400, 172801)), None]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("A=$HOME ${B} # stays  ", "$HOME ${B} # stays"),
        (' A = it\'s "so"', 'it\'s "so"'),
        ('A=\'one\ntwo\' "\\$\\n\\"" rest', 'one\ntwo$\\n"rest'),
        ("A=one\\\n two\\ ", "one two "),
        ("A=\n;A=1\n#A=2\nexport A=3\nA", ""),
    ],
)
def test_an_environment_file(text, value):
    assert systemd_assignments(text) == {"A": value}
