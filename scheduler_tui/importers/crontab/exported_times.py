"""A schedule's times as a crontab's time fields."""

import re
from datetime import datetime, timedelta

from scheduler_tui.importers.crontab.dialects import BUSYBOX, Dialect
from scheduler_tui.importers.crontab.times import unlike_cron
from scheduler_tui.timing.calendars import as_cron, patterns_of
from scheduler_tui.timing.cron.fields import DAY, FIELD_KINDS, parse_field
from scheduler_tui.timing.intervals import parse_step
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When


def time_fields(when: When, now: datetime, dialect: Dialect) -> list[str]:
    """Empty if cron cannot say them."""
    if when.every:
        return _step_times(when, when.every, now, dialect)
    if when.at_boot and "seconds" in dialect.knows:
        return []
    expressions = map(as_cron, patterns_of(when)) if when.calendar else when.cron
    plain = [expression and _plain_cron(expression, dialect) for expression in expressions]
    return plain if all(plain) else []


def _plain_cron(expression: str, dialect: Dialect) -> str:
    fields = expression.replace("@midnight", "@daily").split()
    days = fields[2::2]
    # Only Vixie's crons ask that both day fields match when one begins with `*`.
    if not dialect.vixie and "*" not in days and any(day.startswith("*") for day in days):
        return ""
    for index, kind in enumerate(FIELD_KINDS if len(fields) > 1 else ()):
        field = parse_field(kind, fields[index])
        if field.placed or field.last_day or field.last_business_day:
            return ""
        terms = field.text.split(",")
        for place, term in enumerate(terms):
            if unlike_cron(kind, term, dialect) or re.search("[A-Za-z]{4}", term):
                terms[place] = ",".join(map(str, sorted(parse_field(kind, term).values)))
            elif dialect is BUSYBOX and kind is DAY:
                terms[place] = term.replace("*/", "1-31/")
        fields[index] = ",".join(terms)
    return " ".join(fields)


def _step_times(when: When, every: str, now: datetime, dialect: Dialect) -> list[str]:
    step, first = parse_step(every), next_occurrence(when, now)
    if first is None or step.on_calendar:
        return []
    minutes, odd_seconds = divmod(step.elapsed, timedelta(minutes=1))
    local = wall_time(first, when.zone)
    if odd_seconds:
        seconds = step.elapsed.total_seconds()
        fits = "seconds" in dialect.knows and seconds.is_integer() and 60 % seconds == 0
        return [f"{_stepped(local.second, int(seconds), 59)} * * * * * *"] if fits else []
    if 60 % minutes == 0:
        return [f"{_stepped(local.minute, minutes, 59)} * * * *"]
    if minutes % 60 == 0 and 24 * 60 % minutes == 0:
        return [f"{local.minute} {_stepped(local.hour, minutes // 60, 23)} * * *"]
    return []


def _stepped(value: int, step: int, last: int) -> str:
    if step == 1 or step > last:
        return "*" if step == 1 else str(value)
    return f"{value % step}-{last}/{step}" if value % step else f"*/{step}"
