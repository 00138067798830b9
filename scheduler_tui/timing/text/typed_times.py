"""Times as people type them."""

import re
from datetime import UTC, datetime, timedelta, timezone

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.days import ONE_DAY
from scheduler_tui.timing.durations import MAX_TEXT, format_duration, read_amounts
from scheduler_tui.timing.intervals import read_step
from scheduler_tui.timing.text.instants import format_local
from scheduler_tui.timing.text.phrases import date_words, quoted, time_words
from scheduler_tui.timing.text.typed_dates import read_dates
from scheduler_tui.timing.text.words import moment_words
from scheduler_tui.timing.wall_clock import (
    TIME_OF_DAY,
    fixed_instant,
    read_time_of_day,
    readings,
    start_of_day,
    wall_time,
)
from scheduler_tui.timing.zone_data import zone_rules
from scheduler_tui.timing.zones import find_zone

GRACE = timedelta(minutes=5)
_YEARS = range(1900, 9001)
# RFC 1123's names, but for CST, which is also China's and Cuba's.
_OFFSET_HOURS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0}
_OFFSET_HOURS |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ISO = r"\d{4}(-?\d\d-?\d\d|-?w\d\d-?\d)(t\d| \d\d:\d\d:\d\d[.,])[\d:.,]* ?(z|[+-][\d:]+)?"
_OFFSET = r"(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?"
_ZONE = rf"{_OFFSET}|[a-z_]+/[a-z_/+\d-]+|z|utc?|[a-z]{{1,3}}[a-z]t|msk"
_CLOCK = rf"(?<![\w:.+-])(?P<clock>{TIME_OF_DAY})(?: ?(?P<zone>{_ZONE}))?(?![\w:.])"
# These look like a zone's abbreviation in "9am sat" or "9am next monday".
_DATE_WORDS = ("sat", "oct", "sept", "next", "last", "first")


def parse_time(
    text: str, zone: str, now: datetime, field: str = "at", *, prefer_past: bool = False
) -> datetime:
    """A bare date is its first instant.

    `14:00`, `monday` and `12h` lie ahead, or with `prefer_past` behind.
    """
    return _parse(text, zone, now, field, prefer_past=prefer_past, whole_day=False)


def parse_end(
    text: str, zone: str, now: datetime, field: str = "until", *, prefer_past: bool = False
) -> datetime:
    """An exclusive end, so a bare date is the first instant of the day after."""
    return _parse(text, zone, now, field, prefer_past=prefer_past, whole_day=True)


def check_booking(
    at: datetime, now: datetime, max_ahead: timedelta, field: str = "at", zone: str = "UTC"
) -> None:
    if now - at > GRACE:
        cause = "is in the past, by more than 5 minutes. Give a later time"
    elif at - now > max_ahead:
        limit = f"{max_ahead.days} days" if not max_ahead % ONE_DAY else format_duration(max_ahead)
        cause = f"is more than {limit} ahead. Give an earlier time, or raise that limit"
    else:
        return
    raise BadInput(f"{moment_words(at, zone)} {zone} {cause}.", field=field)


def _parse(
    text: str, zone: str, now: datetime, field: str, *, prefer_past: bool, whole_day: bool
) -> datetime:
    text = " ".join(text.split())
    try:
        if len(text) > MAX_TEXT or not text.isascii():
            raise ValueError(text)
        instant = (
            _relative(text, zone, now, field, prefer_past)
            or _iso(text.lower(), zone, field)
            or _spoken(text.lower(), zone, now, field, prefer_past, whole_day)
        )
    except (ValueError, OverflowError):
        raise BadInput(
            f"cannot read {quoted(text)} as a date or time that exists. "
            "Use a form such as '2027-03-05 14:00', 14:00, 'tomorrow 9am' or 'in 90 minutes'.",
            field=field,
        ) from None
    if instant.year not in _YEARS:
        raise BadInput(
            f"{quoted(text)} is out of range. Use a year from {_YEARS[0]} to {_YEARS[-1]}.",
            field=field,
        )
    return instant


def _relative(
    text: str, zone: str, now: datetime, field: str, prefer_past: bool
) -> datetime | None:
    if text.lower() == "now":
        return now
    match = re.fullmatch(r"(in |(?:now ?)?[+-] ?)?(.+?)( ago| from now)?", text, re.I)
    if not match or read_amounts(match[2], field) is None:
        return None
    step = read_step(match[2], field)
    backward = "-" in (match[1] or "") or (match[3] or "").lower() == " ago"
    backward |= prefer_past and not (match[1] or match[3])
    if step is None or (backward and step.weekdays) or (match[1] and match[3]):
        return None
    return step.after(now, zone, -1 if backward else 1)


def _iso(text: str, zone: str, field: str) -> datetime | None:
    if not re.fullmatch(_ISO, text):
        return None
    moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.upper()))
    return moment.astimezone(UTC) if moment.tzinfo else _only_reading(moment, zone, field)


def _spoken(
    text: str, zone: str, now: datetime, field: str, prefer_past: bool, whole_day: bool
) -> datetime:
    text = re.sub(r"(?<=\d)t(?=\d)", " ", text)
    match = re.search(_CLOCK, text)
    label = match["zone"] if match and match["zone"] not in _DATE_WORDS else None
    if match:
        text = f"{text[: match.start()]} {text[match.end('zone' if label else 'clock') :]}"
    elif not text:
        raise ValueError(text)
    if label and "/" in label:
        zone, label = _named_zone(label, field), None
    offset = _fixed_offset(label) if label else None
    days = read_dates(text, now.astimezone(offset or zone_rules(zone)).date(), field)
    if not match:
        starts = [start_of_day(day + ONE_DAY if whole_day else day, zone) for day in days]
        # Looking back on a Monday, `monday` is today, though its end is still to come.
        begun = [start_of_day(day, zone) for day in days] if prefer_past else starts
        return starts[_nearest(begun, now, prefer_past)]
    clock = read_time_of_day(match["clock"])
    if clock is None:
        raise ValueError(text)
    walls = [datetime.combine(day, clock) for day in days]
    if offset:
        instants = [wall.replace(tzinfo=offset).astimezone(UTC) for wall in walls]
        return instants[_nearest(instants, now, prefer_past)]
    wall = walls[_nearest([fixed_instant(wall, zone) for wall in walls], now, prefer_past)]
    return _abbreviated(wall, label, zone, field) if label else _only_reading(wall, zone, field)


def _nearest(instants: list[datetime], now: datetime, prefer_past: bool) -> int:
    passed = sum(instant <= now for instant in instants)
    return max(passed - 1, 0) if prefer_past else min(passed, len(instants) - 1)


def _named_zone(name: str, field: str) -> str:
    try:
        return find_zone(name)
    except BadInput as error:
        raise BadInput(error.message, field=field) from None


def _fixed_offset(label: str) -> timezone | None:
    if match := re.fullmatch(_OFFSET, label):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    return timezone(timedelta(hours=_OFFSET_HOURS[label])) if label in _OFFSET_HOURS else None


def _abbreviated(wall: datetime, label: str, zone: str, field: str) -> datetime:
    """Abbreviations are not unique in the world, but they are within one zone."""
    for instant in readings(wall, zone):
        local = instant.astimezone(zone_rules(zone))
        if local.tzname() == label.upper() and wall_time(instant, zone) == wall:
            return instant
    raise BadInput(
        f"{label.upper()} is not what {zone} uses at that time, and can mean several offsets. "
        "Give an offset such as +01:00, or a zone such as Europe/Rome.",
        field=field,
    )


def _only_reading(wall: datetime, zone: str, field: str) -> datetime:
    old, new = readings(wall, zone)
    if old == new:
        return old
    fault = "occurs twice" if old < new else "does not exist"
    first, second = (format_local(instant, zone) for instant in sorted((old, new)))
    raise BadInput(
        f"{time_words(wall.time())} {fault} on {date_words(wall)} in {zone}, "
        f"because the clocks change. Write {first} or {second}.",
        field=field,
    )
