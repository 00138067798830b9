"""A line's time fields as a schedule's times, and where its cron read them otherwise."""

import re
from datetime import datetime
from itertools import pairwise
from zlib import crc32

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.dialects import BUSYBOX, Dialect
from scheduler_tui.importers.crontab.lines import JobLine
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.timing.cron.expressions import clean_cron, parse_cron
from scheduler_tui.timing.cron.fields import FIELD_KINDS, WEEKDAY, FieldKind, parse_field
from scheduler_tui.timing.text.phrases import quoted

_SECOND = FieldKind("second", 0, 0, 59, "*, 30 or */15")
_MONDAY_TO_FRIDAY = frozenset(range(1, 6))


def times_of(
    job: JobLine, dialect: Dialect, now: datetime, differences: list[str]
) -> Fields | None:
    """The typed fields that say when it runs. None if it names a date that never comes."""
    fields = job.times.split()
    if len(fields) == 1:
        return {"cron": job.times}
    seconds = "0"
    if len(fields) > len(FIELD_KINDS):
        seconds, fields = _without_seconds_and_year(fields, dialect, differences)
    if "seconds" in dialect.knows:
        fields = ["*" if field == "?" else field for field in fields]
    fields = [
        _field(kind, text, job, dialect, differences)
        for kind, text in zip(FIELD_KINDS, fields, strict=True)
    ]
    expression = " ".join(fields if dialect.vixie else _with_days_spelt_out(fields, dialect))
    parse_cron(expression)
    try:
        clean_cron(expression)
    except BadInput:
        # It was just read, so what is left to refuse is that it never fires.
        return None
    if parse_field(_SECOND, seconds).values == {0}:
        return {"cron": expression}
    return _as_step(seconds, expression, now)


def unlike_cron(kind: FieldKind, term: str, dialect: Dialect) -> str | None:
    """What that cron makes of a valid term that we read otherwise."""
    knows = dialect.knows
    if "#" in term:
        return None if "#" in knows else f"ignores the {term[term.index('#') :]} of {term}"
    if re.fullmatch(r"(?i)LW?|(\d+|[a-z]{3}|[a-z]+day)L", term):
        return None if "L" in knows else f"does not know the L of {term}"
    if re.fullmatch(r"\w+/\d+", term) and "5/10" not in knows:
        return f"takes no step after a single value, as in {term}"
    if kind is WEEKDAY and re.fullmatch(r"(\w+-)?7(/\d+)?", term) and "7" not in knows:
        return "does not know 7 as Sunday"
    if (ends := re.fullmatch(r"(\w+)-(\w+)(/\d+)?", term)) and "22-2" not in knows:
        low, high = (
            int(end) if end.isdigit() else min(parse_field(kind, end).values)
            for end in ends.group(1, 2)
        )
        if low > high:
            return f"matches nothing for the reversed range {term}"
    return None


def _field(
    kind: FieldKind, text: str, job: JobLine, dialect: Dialect, differences: list[str]
) -> str:
    terms = text.split(",")
    for place, term in enumerate(terms):
        if span := re.fullmatch(r"(\w*)~(\w*)", term):
            terms[place] = str(_pick(kind, span[1], span[2], job.command))
            differences.append(
                f"Cron picks the {kind.name} {term} anew whenever it loads the crontab."
                f" Here it stays {terms[place]}."
            )
        elif term and parse_field(kind, term) and (fault := unlike_cron(kind, term, dialect)):
            differences.append(
                f"{dialect.label} {fault}. Here it is read as meant, so its times will change."
            )
    return ",".join(terms)


def _pick(kind: FieldKind, low: str, high: str, command: str) -> int:
    """By the command, so that a dry run shows the value that the import will pick."""
    last = 6 if kind is WEEKDAY else kind.high
    values = sorted(parse_field(kind, f"{low or kind.low}-{high or last}").values)
    return values[crc32(ascii((kind.name, command)).encode()) % len(values)]


def _with_days_spelt_out(fields: list[str], dialect: Dialect) -> list[str]:
    """To these crons `*/2` is a choice of days like any other, so either day field may match."""
    minute, hour, day, month, weekday = fields
    if dialect is BUSYBOX:
        # It counts days of the month from 0, and takes a full week for `*`.
        day = re.sub(r"\*/([12]?\d|3[01])\b", r"\1-31/\1", "*" if day == "*/1" else day)
        weekday = "*" if len(parse_field(WEEKDAY, weekday).values) == 7 else weekday
    if "*" not in (day, weekday):
        day, weekday = day.replace("*", "1-31"), weekday.replace("*", "0-6")
    return [minute, hour, day, month, weekday]


def _without_seconds_and_year(
    fields: list[str], dialect: Dialect, differences: list[str]
) -> tuple[str, list[str]]:
    *rest, year = fields
    if year not in ("*", "?"):
        raise BadInput(
            f"is limited to the year {quoted(year)}; write * there,"
            " then give the schedule --start and --until"
        )
    if len(rest) == len(FIELD_KINDS):
        differences.append("As under supercronic, its sixth field is the year: none is seconds.")
        return "0", rest
    if "seconds" not in dialect.knows:
        differences.append(
            f"{dialect.label} has no seconds, so its seven fields are read as supercronic reads"
            " them. If that ran this file, import it with --dialect supercronic."
        )
    return rest[0], rest[1:]


def _as_step(seconds: str, expression: str, now: datetime) -> Fields:
    cron = parse_cron(expression)
    dates, hours = cron.dates, sorted(cron.hour.values)
    marks = sorted(
        60 * minute + second
        for minute in cron.minute.values
        for second in parse_field(_SECOND, seconds).values
    )
    gaps = {later - earlier for earlier, later in pairwise([*marks, marks[0] + 3600])}
    every = None
    if len(hours) == 24 and len(gaps) == 1:
        gap = gaps.pop()
        every = f"{gap}s" if gap % 60 else f"{gap // 60}m"
    elif len(hours) == len(marks) == 1:
        every = "1 day"
    weekdays = dates.weekday.values == _MONDAY_TO_FRIDAY and not dates.weekday.placed
    all_dates = dates.day.text == dates.month.text == "*"
    if not (every and all_dates and (weekdays or dates.weekday.text == "*")):
        raise BadInput(
            f"no step gives the seconds {quoted(seconds)} of {quoted(expression)};"
            " space its runs evenly, as */15 * * * * * * does, or write 0 for the seconds"
        )
    minute, second = divmod(marks[0], 60)
    # A past day on which clocks do not change.
    anchor = f"{now.year - 1}-01-15 {hours[0]:02}:{minute:02}:{second:02}"
    return {"every": every, "anchor": anchor, "weekdays": weekdays}
