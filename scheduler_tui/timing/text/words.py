"""A schedule in plain words."""

from datetime import datetime, time, timedelta
from functools import lru_cache

from scheduler_tui.timing.calendars import patterns_of
from scheduler_tui.timing.cron.words import cron_words, pattern_words
from scheduler_tui.timing.days import ONE_DAY
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.intervals import Step, parse_step
from scheduler_tui.timing.text.phrases import (
    POSITIONS,
    WEEKDAYS,
    counted,
    date_words,
    listed,
    time_words,
)
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When


def describe(when: When) -> str:
    """Times are those of the schedule's zone, which is not named."""
    if when.at is not None and when.kind == "once":
        wall = wall_time(when.at, when.zone)
        weekday = WEEKDAYS[wall.weekday()][:3]
        return f"Once on {weekday} {date_words(wall)} at {time_words(wall.time())}"
    if when.kind == "trigger":
        return _trigger_words(when)
    if when.every is not None:
        repeat = _step_words(when, when.every)
    else:
        repeat = pattern_words(patterns_of(when)) if when.calendar else cron_words(when.cron)
    if when.after_boot is not None:
        others = repeat.removeprefix("at boot").removeprefix("; ")
        repeat = "; ".join(filter(None, [others, f"{format_duration(when.after_boot)} after boot"]))
    return ", ".join([repeat[0].upper() + repeat[1:], *_limits(when)])


def moment_words(instant: datetime, zone: str) -> str:
    """`5 Mar 2027 14:00`."""
    wall = wall_time(instant, zone)
    return f"{date_words(wall)} {time_words(wall.time())}"


def _trigger_words(when: When) -> str:
    if names := when.after_success:
        return f"After {listed(names)} {'succeed' if len(names) > 1 else 'succeeds'}"
    if when.on_file:
        settle = f", once unchanged for {format_duration(when.settle)}" if when.settle else ""
        return f"For each file {when.on_file}{settle}"
    return "On request"


def _limits(when: When) -> list[str]:
    limits = []
    if when.weekdays:
        limits.append("weekdays only")
    if when.holidays:
        limits.append(f"except {when.holidays} holidays")
    if when.start:
        limits.append(f"from {moment_words(when.start, when.zone).removesuffix(' 00:00')}")
    if when.until:
        end = wall_time(when.until, when.zone)
        if end.time() == time():
            limits.append(f"through {date_words(end - ONE_DAY)}")
        else:
            limits.append(f"until {moment_words(when.until, when.zone)}")
    if when.count:
        limits.append(f"for {counted(when.count, 'run')}")
    if when.jitter:
        limits.append(f"delayed by up to {format_duration(when.jitter)}")
    return limits


def _step_words(when: When, text: str) -> str:
    step, origin = parse_step(text), when.start or when.anchor
    if when.from_end:
        return f"{format_duration(step.average)} after the last run ends"
    clock = step.time_of_day
    if clock is None and origin and not step.elapsed:
        clock = wall_time(origin, when.zone).time().replace(second=0)
    return _rhythm(step) if clock is None else f"{_rhythm(step)} at {time_words(clock)}"


@lru_cache(maxsize=256)
def _rhythm(step: Step) -> str:
    weekday = "day" if step.weekday is None else WEEKDAYS[step.weekday]
    if step.place is not None:
        return f"{POSITIONS[step.place]} {weekday} of the month"
    if step.weekday is not None:
        return f"every {weekday}"
    seconds = step.elapsed // timedelta(seconds=1)
    amounts = {"year": step.months // 12} if step.months % 12 == 0 else {"month": step.months}
    amounts |= {"week": step.days // 7} if step.days % 7 == 0 else {"day": step.days}
    amounts["weekday"] = step.weekdays
    if step.elapsed.microseconds:
        parts = [format_duration(step.elapsed)]
    else:
        amounts |= {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
        parts = []
    parts = [counted(amount, unit) for unit, amount in amounts.items() if amount] + parts
    return "every " + (parts[0].removeprefix("1 ") if len(parts) == 1 else " ".join(parts))
