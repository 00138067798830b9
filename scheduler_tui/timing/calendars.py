"""systemd's OnCalendar expressions, read into the days and times that cron's are read into."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache

from scheduler_tui.errors import BadInput
from scheduler_tui.timing.cron.expressions import Cron, Dates, check_size, parse_crons
from scheduler_tui.timing.cron.fields import Field
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import find_zone

_SECOND = 1_000_000
_YEARS = 2200 - 1970
_NUMBER = r"([0-9]{1,2}(?:\.[0-9]+)?)"


def patterns_of(when: When) -> tuple[Cron, ...]:
    return _parse_calendars(when.calendar) if when.calendar else parse_crons(when.cron)


def as_cron(calendar: Cron) -> str:
    """Empty if five fields cannot say it. With both day fields set, cron would take either."""
    day, month, weekday = calendar.dates.day, calendar.dates.month, calendar.dates.weekday
    beyond = calendar.seconds != (0,) or calendar.dates.years or min(day.values) < 0
    if beyond or not (day.starred or weekday.starred):
        return ""
    return " ".join(each.text for each in (calendar.minute, calendar.hour, day, month, weekday))


def read_calendars(texts: Iterable[str], zone: str) -> tuple[tuple[str, ...], str]:
    """The expressions, checked and without their zone, and that zone; `zone` if they name none."""
    read = [_split_zone(text) for text in texts]
    zones = sorted({own or zone for _, own in read})
    if zones[1:]:
        cause = f"its times are in both {zones[0]} and {zones[1]}. Make a schedule for each zone."
        raise BadInput(cause, field="calendar")
    expressions = tuple(dict.fromkeys(text for text, _ in read))
    _parse_calendars(expressions)
    return expressions, zones[0] if zones else zone


def _split_zone(text: str) -> tuple[str, str | None]:
    check_size(text, "calendar")
    text = " ".join(text.split())
    text = re.sub(r"(?i)^OnCalendar ?= ?", "", text)
    if re.fullmatch(r"@[0-9]{1,10}", text):
        return f"{datetime.fromtimestamp(int(text[1:]), UTC):%Y-%m-%d %H:%M:%S}", "UTC"
    rest, _, last = text.rpartition(" ")
    if not rest or not last[0].isalpha():
        return text, None
    try:
        return rest, find_zone(last)
    except BadInput as error:
        if "/" in last:
            raise BadInput(error.message, field="calendar") from None
        return text, None


@lru_cache(maxsize=2048)
def _parse_calendars(texts: tuple[str, ...]) -> tuple[Cron, ...]:
    return tuple(map(_parse, texts))


def _parse(text: str) -> Cron:
    # Imported here so that the many commands which meet no calendar start sooner.
    from oncalendar import BaseIterator, OnCalendarError

    plain, fractions = re.sub(r"(\d{1,4})\.\.(\d{1,4})/(\d{1,9})", _exact_range, text), None
    try:
        if match := re.fullmatch(r"(.*:.*):(.*\d\.\d.*)", text):
            plain, fractions = plain.rpartition(":")[0], _fractions(match[2])
        read = BaseIterator(plain, datetime.min)
        _check_steps(plain)
    except (OnCalendarError, ValueError) as error:
        fix = "Use a form such as daily, 'Mon..Fri 09:00', '*-*-01 06:30' or '*:0/15'."
        if len(text.split()) == 5:
            fix = "For a cron expression, use cron."
        elif "*/" in text:
            fix = "A step starts at a number: 0/5, not */5."
        raise BadInput(
            f"cannot read {quoted(text)}: {str(error).lower()}. {fix}", field="calendar"
        ) from None
    dates = Dates(
        _field(read.days - {0}, 31),
        _field(read.months, 12),
        _field({(day + 1) % 7 for day in read.weekdays}, 7),
        years=frozenset(read.years) if len(read.years) < _YEARS else None,
        both_days=True,
    )
    seconds = tuple(sorted(fractions or (second * _SECOND for second in read.seconds)))
    return Cron(text, _field(read.minutes, 60), _field(read.hours, 24), dates, seconds)


def _field(values: set[int], whole: int) -> Field:
    text = "*" if len(values) == whole else ",".join(map(str, sorted(values)))
    return Field(text, frozenset(values), frozenset(), False, False)


def _exact_range(match: re.Match[str]) -> str:
    """The library runs past the end of `5..5/2`, and counts `~1..6/2` from the wrong end."""
    first, last, step = map(int, match.groups())
    if not step or last < first:
        return match[0]
    last -= (last - first) % step
    return match[1] if first == last else f"{first}..{last}/{step}"


def _check_steps(text: str) -> None:
    """systemd refuses a step that never comes, as in `*:0/60`; the library does not."""
    clock = text.rpartition(" ")[2].split(":") if ":" in text else []
    for part, size in zip(clock, (24, 60, 60), strict=False):
        for first, step in re.findall(r"(?:^|,)(\d+)/(\d+)", part):
            if int(first) + int(step) >= size:
                raise ValueError(f"{first}/{step} steps past {size - 1}")


def _fractions(text: str) -> set[int]:
    """Seconds with decimals, which the library lacks, in microseconds."""
    found: set[int] = set()
    for term in text.split(","):
        if not (match := re.fullmatch(rf"{_NUMBER}(?:\.\.{_NUMBER})?(?:/{_NUMBER})?", term)):
            raise ValueError("bad second")
        first, last, step = (
            round(float(each) * _SECOND) if each else None for each in match.groups()
        )
        if last is None:
            last = first if step is None else 60 * _SECOND - 1
        if first is None or last is None or not first <= last < 60 * _SECOND:
            raise ValueError("bad second")
        if step is not None and step < _SECOND:
            raise ValueError("a step is 1 second or more")
        found.update(range(first, last + 1, step or _SECOND))
    return found
