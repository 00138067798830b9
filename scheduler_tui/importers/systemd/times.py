"""A timer's times as a schedule's, and where the two differ."""

from datetime import datetime, timedelta
from itertools import islice, pairwise

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.systemd.syntax import is_true, time_span
from scheduler_tui.importers.systemd.timers import Timer
from scheduler_tui.importers.systemd.units import Unit
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.occurrences import occurrences
from scheduler_tui.timing.when import When

_SECOND = timedelta(seconds=1)
_STEPS = ("OnUnitActiveSec", "OnUnitInactiveSec")
_LACKING = {
    "WakeSystem": "it does not wake the machine",
    "OnClockChange": "setting the clock does not start it",
    "OnTimezoneChange": "a change of zone does not start it",
}
# Enough to hold the longest gap of nearly any calendar.
_SAMPLE = 2000


def times_of(timer: Timer, unit: Unit, now: datetime, differences: list[str]) -> Fields:
    if timer.calendars[1:]:
        zones = " and ".join(each.zone for each in timer.calendars)
        raise BadInput(f"its times are in {zones}; add a schedule for each zone with --calendar")
    steps = sorted((span, key) for key, span in timer.spans if key in _STEPS)
    boots = sorted({(span, key) for key, span in timer.spans if key not in _STEPS})
    typed: Fields = {}
    if timer.calendars:
        (when,) = timer.calendars
        typed = {"calendar": list(when.calendar), "zone": when.zone}
        differences += [_outrun_by(when, key, span, now) for span, key in steps]
    elif steps:
        (span, key), *others = steps
        typed = {"every": _length(span), "from_end": key == "OnUnitInactiveSec"}
        differences += [f"Only its shortest step counts, and not {key}." for _, key in others]
        if not typed["from_end"]:
            differences.append("Its steps keep their beat; a run at boot or by hand moves none.")
        if not boots:
            differences.append("Its steps begin by themselves; systemd waited for a first run.")
    if boots:
        (span, key), *others = boots
        typed["after_boot"] = _length(span)
        if key == "OnActiveSec" or (key == "OnStartupSec" and timer.manager.owner):
            differences.append(f"{key} counts from the machine's boot.")
        differences += [
            f"It runs once after a boot, and not again after {_length(later)}."
            for later, _ in others
            if later != span
        ]
    delay = unit.last("Timer", "RandomizedDelaySec") or "0"
    if (jitter := time_span(delay, "RandomizedDelaySec")) and jitter >= _SECOND:
        typed["jitter"] = _length(jitter)
        if not is_true(unit.last("Timer", "FixedRandomDelay")):
            differences.append(
                "RandomizedDelaySec became a jitter, which is the same at every run."
            )
    if offset := unit.last("Timer", "RandomizedOffsetSec"):
        differences.append(f"RandomizedOffsetSec={offset} is left out; set a jitter in its place.")
    differences += [
        f"{key} is left out: {effect}."
        for key, effect in _LACKING.items()
        if is_true(unit.last("Timer", key))
    ]
    makes_up = not timer.calendars or is_true(unit.last("Timer", "Persistent"))
    return typed | {"missed": "latest" if makes_up else "skip"}


def _length(span: timedelta) -> str:
    return format_duration(max(_SECOND, span // _SECOND * _SECOND))


def _outrun_by(calendar: When, key: str, step: timedelta, now: datetime) -> str:
    """Each run starts the step again, so a step that is longer than every gap never ends."""
    coming = list(islice(occurrences(calendar, now), _SAMPLE))
    gaps = (later - earlier for earlier, later in pairwise(coming))
    # A day on which the clocks go back has 25 hours.
    if max(gaps, default=timedelta.max) > step + timedelta(hours=step.days > 0):
        raise BadInput(
            f"it runs both by OnCalendar and by {key}, and a schedule has one rule;"
            " remove one of them in a drop-in"
        )
    return f"{key} is left out, since its calendar always comes sooner."
