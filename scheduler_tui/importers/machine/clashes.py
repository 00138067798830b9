"""Problems with jobs' times: one that the clocks skip, the same job twice, and pile-ups."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import islice

from scheduler_tui.importers.machine.job import Job
from scheduler_tui.timing.marks import next_moved
from scheduler_tui.timing.stretches import MINUTE_TICKS, from_ticks, stretches, to_ticks
from scheduler_tui.timing.text.words import moment_words
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When

PILE = 5
_AHEAD = timedelta(days=7)
# A job with more starts than this in a week shows what it meets well within them.
_MOST_STARTS = 400
_REDIRECTION = re.compile(r"\s*(\d|&)?>+&?\s*\S+")


def note_clashes(jobs: Sequence[Job], now: datetime, zone: str) -> None:
    jobs = [job for job in jobs if job.will_run]
    minutes_of, skipped = cache(_minutes), cache(_skipped_time)
    starts = {job: minutes_of(tuple(job.times), job.next_run, now) for job in jobs}
    for job in (each for each in jobs if each.kind in ("cron", "timer")):
        job.problems += filter(None, (skipped(when, now) for when in job.times))
    _note_twins(starts)
    # One that starts every minute meets everything, and cannot be moved.
    piling = {
        job: minutes
        for job, minutes in starts.items()
        if not (job.is_spread or (minutes[2:] and minutes[2] - minutes[0] <= 2))
    }
    crowds = Counter[int]()
    for minutes in piling.values():
        crowds.update(minutes)
    words = cache(lambda minute: moment_words(from_ticks(minute * MINUTE_TICKS), zone))
    for job, minutes in piling.items():
        worst = max(minutes, key=crowds.__getitem__, default=0)
        if crowds[worst] >= PILE:
            job.problems.append(f"a pile-up: {crowds[worst]:,} jobs start on {words(worst)}")


def _minutes(times: tuple[When, ...], next_run: datetime | None, now: datetime) -> list[int]:
    """Those of the coming week, and that of the next run however far off it is."""
    found = {to_ticks(next_run) // MINUTE_TICKS} if next_run else set()
    for when in times:
        spans = stretches(when, to_ticks(now), to_ticks(now + _AHEAD))
        ticks = (base + offset for base, offsets in spans for offset in offsets)
        found.update(each // MINUTE_TICKS for each in islice(ticks, _MOST_STARTS))
    return sorted(found)


def _skipped_time(when: When, now: datetime) -> str | None:
    moved = next_moved(when, now)
    if moved and moved.clock_change == "repeat":
        moved = next_moved(when, moved.at + timedelta(days=1))
    if moved and moved.clock_change == "gap":
        day = wall_time(moved.at, when.zone).date()
        return f"the clocks skip its time on {day}, when they change in {when.zone}"
    return None


def _note_twins(starts: dict[Job, list[int]]) -> None:
    """Two lines of one file are a common way to give one job more times."""
    alike = defaultdict[tuple[str, str], list[Job]](list)
    for job in starts:
        alike[job.user, " ".join(_REDIRECTION.sub("", job.command[:2000]).split())].append(job)
    for jobs in (each for each in alike.values() if each[1:]):
        first_at: dict[object, Job] = {}
        for job in jobs:
            keys = [*starts[job], *job.times]
            twin = next((first_at[key] for key in keys if key in first_at), None)
            if twin is None and job.file != jobs[0].file and "at" not in (job.kind, jobs[0].kind):
                twin = jobs[0]
            first_at.update(dict.fromkeys(keys, twin or job))
            for one, other in ((job, twin), (twin, job)) if twin else ():
                if not any(each.startswith("the same job") for each in one.problems):
                    one.problems.append(f"the same job runs twice: it is also in {other.where}")
