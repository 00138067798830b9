"""What holds for every schedule, tried on seeded random ones near clock changes."""

from datetime import timedelta
from itertools import islice, pairwise, takewhile
from random import Random

import pytest

from scheduler_tui.timing.days import is_holiday
from scheduler_tui.timing.durations import format_duration, parse_duration
from scheduler_tui.timing.marks import marked, next_clock_change, runs_per_month
from scheduler_tui.timing.occurrences import (
    count_between,
    last_between,
    next_occurrence,
    occurrences,
)
from scheduler_tui.timing.text.advice import advise
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.wall_clock import changes_in, wall_time
from scheduler_tui.timing.when import When
from tests.support.times import NOW, ROME, cron, every

ZONES = "UTC Europe/Rome America/Santiago America/Havana Australia/Lord_Howe America/Nuuk"
FIELDS = (
    "* */7 */20 0 30 0,30 50-10/5",
    "* */2 0 2 23 0-3 22-2",
    "* * * * */2 1-7 L LW 15,28",
    "* * * * 3,10 9-4",
    "* * * * 0 1-5 6-1 0L 1#1,5",
)
STEPS = (
    "1s,7m,90m,24h,1d,3d,1d12h,1w,+1 month,+1 month 3 days,+1 year,+1 weekday,+7 weekdays,"
    "tomorrow 02:30,midnight,next sunday,first sunday of next month,last day of next month 23:30"
)
seeds = pytest.mark.parametrize("seed", range(200))


def example(seed):
    """A schedule, and an instant shortly before a clock change."""
    random = Random(seed)
    zone = random.choice(ZONES.split())
    change = random.choice(changes_in(2027, zone) or changes_in(2027, ROME)).at
    after = change - timedelta(seconds=random.uniform(0, random.choice([9000, 300_000])))
    settings = {"weekdays": random.random() < 0.2, "holidays": random.choice([None, None, "IT"])}
    if random.random() < 0.2:
        settings["until"] = after + timedelta(hours=random.randrange(1, 2000))
    if random.random() < 0.5:
        origin = change - timedelta(days=random.randrange(900), minutes=random.randrange(-90, 90))
        settings[random.choice(["start", "anchor"])] = origin
        return every(random.choice(STEPS.split(",")), zone, **settings), after
    texts = [" ".join(random.choice(field.split()) for field in FIELDS) for _ in range(3)]
    return cron(*texts[: random.choice([1, 1, 3])], zone=zone, **settings), after


@seeds
def test_occurrences_increase_and_the_preview_agrees_with_the_loop(seed):
    when, after = example(seed)
    preview = [run.at for run in islice(marked(when, after, ROME), 60)]
    for earlier, later in pairwise([after, *preview]):
        assert earlier < later
        # The loop asks anew after each run, and at any instant between two after a restart.
        for asked in (earlier, earlier + (later - earlier) / 2, later - timedelta(microseconds=1)):
            assert next_occurrence(when, asked) == later
    if len(preview) < 60:
        assert next_occurrence(when, [after, *preview][-1]) is None


@seeds
def test_counting_agrees_with_walking(seed):
    when, after = example(seed)
    walked = list(islice(occurrences(when, after), 200))
    for count, through in list(enumerate(walked, 1))[::37]:
        assert count_between(when, after, through) == count
        assert count_between(when, after, through - timedelta(microseconds=1)) == count - 1
        assert last_between(when, after, through, 50) == walked[:count][-50:]


@seeds
def test_filters_only_leave_out(seed):
    when, after = example(seed)
    # LW itself moves with the holidays.
    when = When(**vars(when) | {"cron": tuple(text.replace("LW", "L") for text in when.cron)})
    plain = When(**vars(when) | {"weekdays": False, "holidays": None})
    runs = list(islice(marked(plain, after, "UTC"), 100))
    moved = {run.at for run in runs if run.clock_change == "gap"}
    days = {run.at: wall_time(run.at, when.zone).date() for run in runs}
    kept = {
        at
        for at, day in days.items()
        if not (when.weekdays and day.weekday() > 4) and not is_holiday(day, when.holidays)
    }
    filtered = takewhile(max(days, default=after).__ge__, occurrences(when, after))
    assert set(filtered) - moved == kept - moved


@seeds
def test_the_next_clock_change_is_the_first_mark(seed):
    when, after = example(seed)
    runs = list(islice(marked(when, after, ROME), 100))
    near = [run for run in runs if run.at - runs[0].at < timedelta(days=700)]
    found = next_clock_change(when, after, ROME)
    if first := next((run for run in near if run.clock_change), None):
        assert found == first
    else:
        assert found is None or found.at > near[-1].at


@seeds
def test_every_schedule_can_be_previewed(seed):
    when, after = example(seed)
    assert describe(when)[0].isupper()
    assert all(warning.endswith(".") for warning in advise(when, NOW, timedelta(hours=1)))
    assert (runs_per_month(when, after) > 0) == (next_occurrence(when, after) is not None)


def test_durations_read_back():
    random = Random(0)
    for _ in range(500):
        duration = timedelta(microseconds=random.randrange(1, 10 ** random.randrange(1, 16)))
        assert parse_duration(format_duration(duration), "timeout") == duration
