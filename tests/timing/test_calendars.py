import os
import random
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.calendars import as_cron, patterns_of, read_calendars
from scheduler_tui.timing.marks import marked
from scheduler_tui.timing.occurrences import occurrences
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When
from tests.support.clock import utc

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
CASES = int(os.environ.get("CALENDAR_CASES", "200"))
DAYS = ["Mon", "tue", "Wednesday", "THU", "Fri", "Sat", "Sun"]


def calendar(text, zone="UTC"):
    texts, zone = read_calendars([text], zone)
    return When("calendar", zone, calendar=texts)


def ours(text, after, zone="UTC", count=6):
    found = islice(occurrences(calendar(text, zone), after), count)
    return [f"{at:%F %T}" for at in found if at.year < 2200]


def theirs(texts, after, zone="UTC", count=6):
    """The coming times of each expression that systemd accepts."""
    flags = [f"--base-time=@{after.timestamp():.0f}", f"--iterations={count}"]
    printed = subprocess.run(
        ["systemd-analyze", "calendar", *flags, "--", *(f"{text} {zone}" for text in texts)],
        env={"PATH": os.environ["PATH"], "TZ": "UTC"},
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    found = {}
    for block in re.split(r"\n\n+", printed.strip()):
        if form := re.search(rf"(?:Original|Normalized) form: (.*) {zone}", block):
            found[form[1]] = re.findall(r"\w{3} (\S+ \S+) UTC$", block.partition("elapse")[2], re.M)
    return found


def generated(rng):
    def part(low, high, star=0.4):
        def term():
            first, last = sorted(rng.choices(range(low, high + 1), k=2))
            step = rng.randint(1, max(2, (high - low) // 3))
            return rng.choice([f"{first:02}", f"{first}..{last}", f"{first}..{last}/{step}"])

        if rng.random() < star:
            return "*"
        if rng.random() < 0.2:
            return f"{rng.randint(low, (low + high) // 2)}/{rng.randint(1, (high - low) // 2)}"
        return ",".join(term() for _ in range(rng.choice([1, 1, 2, 3])))

    first, last = sorted(rng.choices(range(7), k=2))
    week = rng.choice([DAYS[first], f"{DAYS[first]}..{DAYS[last]}", f"{DAYS[last]},{DAYS[first]}"])
    day = rng.choice([f"-{part(1, 31)}", f"-{part(1, 31)}", f"~{part(1, 25, 0)}"])
    date = rng.choice(["", "*-", f"{part(2026, 2120)}-"]) + part(1, 12) + day
    clock = f"{part(0, 23)}:{part(0, 59, 0.1)}" + rng.choice(["", "", f":{part(0, 59, 0.1)}"])
    chances = ((week, 0.3), (date, 0.7), (clock, 0.8))
    return " ".join(text for text, chance in chances if rng.random() < chance) or "weekly"


@needs_systemd
@pytest.mark.parametrize(
    ("zone", "after"), [("UTC", "2027-12-31T23:10:07"), ("Asia/Kolkata", "2028-02-27T03:00")]
)
def test_generated_expressions_agree_with_systemd(zone, after):
    rng = random.Random(zone)
    expected = theirs([generated(rng) for _ in range(CASES)], utc(after), zone)
    assert len(expected) > CASES * 0.7
    for text, times in expected.items():
        found = ours(text, utc(after), zone)
        # Where a step such as `*:0/17` runs over the end of a day, systemd 252 can jump over a
        # time. Asked a second before, it must name that time itself.
        jumped = [at for at in found if at not in times]
        for at in jumped:
            assert theirs([text], utc(at) - timedelta(seconds=1), zone, 1) == {text: [at]}
        assert sorted({*times, *jumped})[:6] == found, text


@needs_systemd
def test_the_rarer_forms_agree_with_systemd():
    texts = [
        *("minutely", "Quarterly", "semiannually", "annually", "Wed, 17:48", "Mon-Fri 9:00"),
        *("28-10-15", "Mon *-05~07/1", "*-02~03", "*-*~1..6/2", "5..5/2:00", "*:*:0/20"),
        *("05:40:23.4200004/3.1700005", "2150-01-01", "Sun *-*-1..7 1:00", "*-02-30"),
    ]
    after = utc("2027-03-01T12:00")
    assert {text: ours(text, after) for text in texts} == theirs(texts, after)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*:*/5", "0/5, not"),
        ("*:0/60", "steps past 59"),
        ("25:00", "bad hour"),
        ("0 9 * * 1", "use cron"),
        ("daily Europe/Roma", "Did you mean Europe/Rome"),
        ("*:*:0/0.1", "1 second or more"),
        ("Fri..Mon", "bad day-of-week"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        calendar(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  DAILY ", "Daily at 00:00"),
        ("OnCalendar=Mon..Fri 9:00:30", "Weekdays at 09:00:30"),
        ("*:0/15", "Every 15 minutes"),
        ("*:*:0/10", "Every 10 seconds"),
        ("*-*~01 23:00", "Last day of the month at 23:00"),
        ("Mon *-05~07/1", "Last 7 days of May, only on Mondays at 00:00"),
        ("@1900000000", "On 17 March in 2030 at 17:46:40"),
    ],
)
def test_words(text, words):
    assert describe(calendar(text)) == words


def test_a_crontab_gets_only_what_cron_would_read_alike():
    texts = ("Sat,Sun 9:0/30", "Sun *-*-1..7", "*-*~1", "9:00:30", "2030-01-01")
    assert [as_cron(*patterns_of(calendar(each))) for each in texts] == [
        "0,30 9 * * 0,6",
        *[""] * 4,
    ]


def test_an_expression_names_its_own_zone_and_all_must_share_it():
    assert read_calendars(["daily europe/rome"], "UTC") == (("daily",), "Europe/Rome")
    with pytest.raises(BadInput, match="both Europe/Rome and UTC"):
        read_calendars(["daily Europe/Rome", "12:00"], "UTC")


@needs_systemd
def test_where_clock_changes_differ_from_systemd():
    spring, autumn, rome = utc("2027-03-27T12:00"), utc("2027-10-30T23:45"), "Europe/Rome"
    assert theirs(["02:30"], spring, rome, 1) == {"02:30": ["2027-03-29 00:30:00"]}
    moved = next(marked(calendar("02:30", rome), spring, rome))
    assert (moved.at, moved.clock_change) == (datetime(2027, 3, 28, 1, tzinfo=UTC), "gap")
    assert theirs(["02:30"], autumn, rome, 2) == {"02:30": ours("02:30", autumn, rome, 2)}
    hours = [at[11:13] for at in theirs(["hourly"], autumn, rome, 3)["hourly"]]
    assert hours == ["00", "02", "03"]
    assert [at[11:13] for at in ours("hourly", autumn, rome, 3)] == ["00", "01", "02"]
