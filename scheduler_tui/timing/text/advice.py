"""Warnings about schedules that are valid but may not do what was meant."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, pairwise

from scheduler_tui.timing.cron.expressions import Cron, parse_crons
from scheduler_tui.timing.cron.fields import HOUR, MINUTE, MONTH, FieldKind
from scheduler_tui.timing.cron.words import day_words
from scheduler_tui.timing.days import is_holiday, last_day_of, region_advice
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.intervals import parse_step
from scheduler_tui.timing.marks import next_moved
from scheduler_tui.timing.occurrences import occurrences
from scheduler_tui.timing.text.phrases import MONTHS, POSITIONS, WEEKDAYS, date_words, listed
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When

_SAMPLE = 60
_MONTHLY = timedelta(days=27)


def advise(when: When, now: datetime, typical_duration: timedelta | None = None) -> list[str]:
    if when.kind == "once":
        return []
    advice: list[str] = []
    for cron in parse_crons(when.cron):
        for check in (_both_day_fields, _uneven_steps, _every_minute_of_an_hour, _short_months):
            advice += check(cron)
    advice += _dropped_monthly_runs(when, now)
    if when.holidays and (regions := region_advice(when.holidays, now.year)):
        advice.append(regions)
    advice += _clock_change(when, now)
    if typical_duration and not when.from_end:
        advice += _overlap(when, now, typical_duration)
    return list(dict.fromkeys(advice))


def _with(cron: Cron, **changed: str) -> str:
    dates = cron.dates
    fields = {"minute": cron.minute, "hour": cron.hour}
    fields |= {"day": dates.day, "month": dates.month, "weekday": dates.weekday}
    return " ".join(changed.get(name, field.text) for name, field in fields.items())


def _both_day_fields(cron: Cron) -> Iterator[str]:
    day, weekday = cron.dates.day, cron.dates.weekday
    if "*" in (day.text, weekday.text):
        return
    if not cron.dates.either_day:
        yield (
            f"Both day fields are set and one starts with *, so a date must match both "
            f"{day.text} and weekday {weekday.text}. For either, use two expressions."
        )
        return
    fix = "Set one of them to *."
    weeks = {frozenset(range(7 * n - 6, 7 * n + 1)): n for n in range(1, 5)}
    if (place := weeks.get(day.values)) and len(weekday.values) == 1:
        number = min(weekday.values)
        meant = _with(cron, day="*", weekday=f"{number}#{place}")
        fix = f"For the {POSITIONS[place]} {WEEKDAYS[number - 1]} of the month, use '{meant}'."
    yield (
        f"Both day fields are set, and either one is enough: it runs on "
        f"{day_words(cron.dates) or 'every day'}. {fix}"
    )


def _uneven_steps(cron: Cron) -> Iterator[str]:
    yield from _uneven_step(MINUTE, cron.minute.text, "hour", "{}m")
    yield from _uneven_step(HOUR, cron.hour.text, "day", "{}h")
    yield from _uneven_step(MONTH, cron.dates.month.text, "year", "'{} months'")
    if (step := _open_step(cron.dates.day.text)) > 1:
        yield (
            f"{cron.dates.day.text} starts again each month, so runs are not always {step} days "
            f"apart. For an even interval, use --every {step}d."
        )
    if (step := _open_step(cron.dates.weekday.text)) not in (1, 7):
        yield (
            f"{cron.dates.weekday.text} starts again each week, so runs are not always {step} "
            f"days apart. For an even interval, use --every {step}d."
        )


def _open_step(text: str) -> int:
    """The step of `*/7` or `5/7`. One over a written range ends where it was told to."""
    match = re.fullmatch(r"(?:\*|\w+|0-59|0-23|1-31|1-12)/([0-9]+)", text)
    return int(match[1]) if match else 1


def _uneven_step(kind: FieldKind, text: str, period: str, spelling: str) -> Iterator[str]:
    step, size = _open_step(text), kind.high - kind.low + 1
    if size % step:
        yield (
            f"{text} does not divide the {size} {kind.name}s evenly: it starts again each "
            f"{period}. For an even interval, use --every {spelling.format(step)}."
        )


def _every_minute_of_an_hour(cron: Cron) -> Iterator[str]:
    if cron.minute.text == "*" and len(cron.hour.values) < 24:
        yield (
            f"The minute is *, so it runs every minute of hour {cron.hour.text}, 60 times an hour. "
            f"To run once, use '{_with(cron, minute='0')}'."
        )


def _short_months(cron: Cron) -> Iterator[str]:
    day = cron.dates.day
    if day.last_day or day.last_business_day or min(day.values) < 29:
        return
    first = min(day.values)
    common_year = 2001
    months = sorted(cron.dates.month.values)
    if short := [MONTHS[m - 1] for m in months if last_day_of(common_year, m).day < first]:
        leap = " outside leap years" if first == 29 else ""
        yield (
            f"Day {first} skips {listed(short)}{leap}. "
            f"For the last day of the month, use L: '{_with(cron, day='L')}'."
        )


def _dropped_monthly_runs(when: When, now: datetime) -> Iterator[str]:
    if not (when.weekdays or when.holidays):
        return
    fix = "To keep it, remove that filter; a cron's LW is the last business day of the month."
    if when.every is not None and parse_step(when.every).average > _MONTHLY:
        yield from _first_dropped(when, now, fix)
    for cron in filter(_is_monthly, parse_crons(when.cron)):
        use_lw = f"For the last business day, use LW: '{_with(cron, day='LW')}'."
        # One run a day is enough to learn which days are dropped.
        once_a_day = replace(when, cron=(_with(cron, minute="0", hour="12"),))
        yield from _first_dropped(once_a_day, now, use_lw if cron.dates.day.last_day else fix)


def _is_monthly(cron: Cron) -> bool:
    day, weekday = cron.dates.day, cron.dates.weekday
    return not weekday.values or (weekday.text == "*" and len(day.values) <= 4)


def _first_dropped(when: When, now: datetime, fix: str) -> Iterator[str]:
    unfiltered = replace(when, weekdays=False, holidays=None)
    business_days = any(cron.dates.day.last_business_day for cron in parse_crons(when.cron))
    for at in islice(occurrences(unfiltered, now), 24):
        day = wall_time(at, when.zone).date()
        if when.weekdays and day.weekday() > 4:
            cause = f"Weekdays only drops the run on {WEEKDAYS[day.weekday()]} {date_words(day)}"
        elif is_holiday(day, when.holidays) and not business_days:
            cause = f"A holiday drops the run on {date_words(day)}"
        else:
            continue
        yield f"{cause}; it is not moved to another day. {fix}"
        return


def _clock_change(when: When, now: datetime) -> Iterator[str]:
    if moved := next_moved(when, now):
        day = date_words(wall_time(moved.at, when.zone))
        yield f"On {day} the {moved.note}. To avoid that, pick another hour or the zone UTC."


def _overlap(when: When, now: datetime, duration: timedelta) -> Iterator[str]:
    coming = islice(occurrences(when, now), _SAMPLE)
    interval = min((later - earlier for earlier, later in pairwise(coming)), default=None)
    if interval is not None and duration > interval:
        yield (
            f"Runs usually take {brief_duration(duration)}, longer than the "
            f"{brief_duration(interval)} between them. Run it less often, or set overlap."
        )
