"""The `date` step, and the times of waits."""

from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.values import read_text
from scheduler_tui.model.fields.when_input import read_time
from scheduler_tui.timing.days import LAST_YEAR, find_country, next_business_day
from scheduler_tui.timing.durations import read_amounts
from scheduler_tui.timing.intervals import parse_step
from scheduler_tui.timing.text.instants import format_instant, format_local
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.timing.text.typed_times import parse_end
from scheduler_tui.timing.wall_clock import fixed_instant, wall_time
from scheduler_tui.timing.zone_data import zone_rules
from scheduler_tui.timing.zones import find_zone


def wait_end(kind: str, text: str, zone: str, now: datetime) -> datetime:
    if kind == "wait_until":
        return read_time(text, kind, zone, now)
    if read_amounts(text, kind) is None:
        raise BadInput(f"{quoted(text)} is not a duration, such as 30s, 24h or 2d", field=kind)
    return read_time(f"in {text}", kind, zone, now)


def date_result(action: Data, zone: str, now: datetime) -> Any:
    """What the step saves. `action` has its placeholders filled."""
    zone = find_zone(action["zone"]) if "zone" in action else zone
    if "check" in action:
        return _checked(action, zone, now)
    instant = read_time(action.get("from", "now"), "from", zone, now)
    if "add" in action:
        instant = moved(instant, action["add"], zone)
    if action.get("next_business_day"):
        holidays = find_country(action["holidays"]) if "holidays" in action else None
        wall = wall_time(instant, zone)
        if (day := next_business_day(wall.date(), holidays)) != wall.date():
            instant = fixed_instant(datetime.combine(day, wall.time()), zone)
    return _written(instant, action, zone)


def moved(instant: datetime, text: str, zone: str) -> datetime:
    """By a step such as `90m`, `+1 month` or `next monday 09:00`; `-` goes back."""
    backward = text.strip().startswith("-")
    try:
        step = parse_step(text.strip().removeprefix("-"))
    except BadInput as error:
        raise BadInput(error.message, field="add") from None
    if backward and (step.weekdays or step.weekday is not None or step.place):
        raise BadInput("can go back only by a length of time, such as -3d", field="add")
    instant = step.after(instant, zone, -1 if backward else 1)
    if instant.year > LAST_YEAR:
        raise BadInput("leads too far ahead; add less", field="add")
    return instant


def _checked(action: Data, zone: str, now: datetime) -> Data:
    earliest = read_time(action["min"], "min", zone, now) if "min" in action else None
    latest = read_time(action["max"], "max", zone, now) if "max" in action else None
    try:
        instant = read_time(action["check"], "check", zone, now)
    except BadInput:
        return {"status": "invalid", "value": action["check"]}
    # A bare date as the maximum takes in that whole day.
    late = latest and instant > latest and instant >= parse_end(action["max"], zone, now, "max")
    status = "out_of_range" if late or (earliest and instant < earliest) else "valid"
    return {"status": status, "value": _written(instant, action, zone)}


def _written(instant: datetime, action: Data, zone: str) -> str:
    if "format" in action:
        return instant.astimezone(zone_rules(zone)).strftime(read_text(action["format"], "format"))
    return format_local(instant, zone) if "zone" in action else format_instant(instant)
