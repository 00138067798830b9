"""Any text gives a usable value or our own error. Each case mangles a valid one."""

import re
from contextlib import contextmanager
from random import Random

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.expressions import clean_cron
from scheduler_tui.timing.cron.presets import daily_crons, monthly_crons, recognise, weekly_crons
from scheduler_tui.timing.durations import format_duration, parse_duration
from scheduler_tui.timing.intervals import clean_step
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.timing.text.typed_times import parse_end, parse_time
from scheduler_tui.timing.text.words import describe, moment_words
from tests.support.times import NOW, ROME, cron, every

ROUNDS = 2000
PIECES = [
    *"*/-,#:.+@?LWMTZ ٣²ſİ\0\n\x1b\ud800",
    *["", "0", "1", "7", "29", "31", "60", "0000", "0001", "9000", "9999", "9" * 30, "9" * 5000],
    *["mon", "feb", "sept", "last", "next", "ago", "in", "am", "years", "weekdays", "utc", "1e9"],
]


@contextmanager
def accepted():
    """Once a text has been read, a refusal is a fault like any other."""
    try:
        yield
    except BadInput as error:
        raise AssertionError("refused after it was accepted") from error


@accepted()
def use_schedule(when):
    assert describe(when)
    assert all(advise(when, NOW))
    assert when.at_boot or next_occurrence(when, NOW) > NOW


def use_cron(text):
    when = cron(clean_cron(text), zone=ROME)
    with accepted():
        recognise(when.cron)
    use_schedule(when)


def use_step(text):
    use_schedule(every(clean_step(text), ROME, anchor=NOW))


def use_duration(text):
    duration = parse_duration(text, "timeout")
    with accepted():
        assert parse_duration(format_duration(duration), "timeout") == duration


def use_time(text):
    past = parse_time(text, ROME, NOW, prefer_past=True)
    assert past <= parse_time(text, ROME, NOW)
    end = parse_end(text, ROME, NOW)
    with accepted():
        assert moment_words(end, "Pacific/Kiritimati")


SAMPLES = {
    use_cron: "*/5 9-17 * * 1-5|0 22-2 1,L jan-mar *|5/10 0 LW */2 5L,1#2|0 0 29 2 *|@reboot",
    use_step: "1h30m|+1 week 2 days|+5 weekdays|first monday of next month 09:00|tomorrow noon",
    use_duration: "1h30m|90 minutes|+1.5 days|250ms",
    use_time: "2027-03-05T14:00:00.5+01:00|Mon, 05 Apr 2027 14:00:00 GMT|tomorrow 9am|29 feb|"
    "in 90 minutes|2 years ago|25/04/2027 02:30 UTC+2|next monday 09:00 Asia/Tokyo|April 5th, 2027",
    daily_crons: "09:00,17:30|9am and 5.30 pm",
    weekly_crons: "mon-fri|Monday, weekends",
    monthly_crons: "1st,15-20,last",
}


def mangled(random, text):
    parts = re.findall(r"\d+|[A-Za-z]+|.", text)
    for _ in range(random.choice([1, 1, 2, 4])):
        at = random.randrange(len(parts))
        parts[at : at + random.randrange(2)] = [random.choice(PIECES + parts)]
    return "".join(parts)


@pytest.mark.parametrize("use", SAMPLES, ids=lambda use: use.__name__)
@pytest.mark.slow
def test_mangled_text(use):
    random, errors = Random(0), []
    for _ in range(ROUNDS):
        text = mangled(random, random.choice(SAMPLES[use].split("|")))
        try:
            use(text)
        except BadInput as error:
            errors.append(error)
        except Exception as error:
            error.add_note(f"with {text[:200]!r}")
            raise
    assert 0 < len(errors) < ROUNDS
    for error in errors:
        assert error.field
        assert error.message.isprintable()
        assert len(error.message) < 1000


@pytest.mark.parametrize("use", SAMPLES, ids=lambda use: use.__name__)
@pytest.mark.parametrize("piece", ["9", "1 ", "*", "a-"])
def test_a_megabyte_is_refused(use, piece):
    with pytest.raises(BadInput):
        use(piece * 1_000_000)
