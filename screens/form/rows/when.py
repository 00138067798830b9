"""The rows of When: the chosen builder, then the zone and the bounds."""

from collections.abc import Iterator
from functools import lru_cache

from scheduler_tui.timing.cron.expressions import AT_BOOT
from scheduler_tui.timing.cron.fields import FIELD_KINDS
from scheduler_tui.timing.zones import zone_names
from screens.form.draft import OTHER_TIME, Draft
from screens.form.rows.compound import PRESET_ROWS, TRIGGER_ROWS
from screens.form.rows.cron import CronFieldRow
from screens.form.rows.kinds import ChipsRow, ChoiceRow, Row, TextRow
from screens.form.rows.makers import choice, list_keys, switch, text
from screens.form.rows.search import SearchRow
from screens.form.values import (
    ADVANCED,
    AFTER,
    CALENDAR,
    DAY_NAMES,
    INTERVAL,
    MANUAL,
    NOW,
    ON_FILE,
    ONCE,
    REPEAT,
    TRIGGER,
)
from screens.widgets.options import Option, matching

_MISSED = {"latest": "run the newest", "all": "run each in turn", "skip": "run none of them"}
_FIELD_LABELS = ("Minute", "Hour", "Day", "Month", "Weekday")


def when_rows(draft: Draft) -> Iterator[Row]:
    mode = draft["mode"]
    once, repeats = (NOW, ONCE), (REPEAT, INTERVAL, ADVANCED, TRIGGER)
    # An edit cannot turn one kind into the other.
    modes = (*once, *repeats) if not draft.editing else repeats if draft.repeats else once
    yield ChoiceRow("mode", "How often", mode, options=modes, main=True, passes_digits=True)
    if mode == TRIGGER:
        yield from _trigger(draft)
        return
    if mode == ONCE:
        yield from _once(draft)
    elif mode == REPEAT:
        yield from _preset(draft)
    elif mode == INTERVAL:
        hint = "30s, 1h30m, 2 weeks, next monday 09:00"
        yield text(draft, "every", "Every", hint=hint, short=True, main=True)
        yield switch(draft, "from_end", "From the end", "count from the end of the last run")
    elif mode == ADVANCED:
        yield from _advanced(draft)
    yield SearchRow("zone", "Zone", draft["zone"], "type to search", search=_zones)
    if not draft.repeats:
        hint = "run however late; or a limit, such as 30m"
        yield text(draft, "max_late", "Max late", hint, "later than this, it is missed", short=True)
        return
    start = "one step from now" if mode == INTERVAL else "now"
    yield text(draft, "start", "Start", start, "such as monday 09:00", opens="calendar")
    yield text(draft, "until", "End", "never", "a bare date is included", opens="calendar")
    yield switch(draft, "weekdays", "Mon–Fri only")
    hint = f"after an outage, {_MISSED[draft['missed']]}"
    yield choice(draft, "missed", "Missed runs", tuple(_MISSED), hint)


def _trigger(draft: Draft) -> Iterator[Row]:
    kind = draft["trigger"]
    hint = "by a person, a rule or a hook" if kind == MANUAL else ""
    yield ChoiceRow("trigger", "Starts", kind, hint, options=tuple(TRIGGER_ROWS), main=True)
    if kind == AFTER:
        names = "schedules that must each succeed: extract, load"
        yield text(draft, "after_success", "After", names, main=True)
    elif kind == ON_FILE:
        yield text(draft, "on_file", "Files", "/srv/in/*.csv", "each is $DATA_file", main=True)
        yield text(draft, "settle", "Settle", "5s", "unchanged for this long", short=True)


def _once(draft: Draft) -> Iterator[Row]:
    times = draft.once_times()
    chosen = [name for name, written in times.items() if written == draft["at"]]
    # On a Sunday two presets name one time.
    preset = draft["once"] if draft["once"] in (*chosen, OTHER_TIME) else [*chosen, OTHER_TIME][0]
    yield ChoiceRow("once", "Preset", preset, options=(*times, OTHER_TIME), main=True)
    hint = "14:00, friday 9am, in 90 minutes"
    yield text(draft, "at", "At", hint=hint, short=True, main=True, opens="calendar")


def _preset(draft: Draft) -> Iterator[Row]:
    yield ChoiceRow(
        "repeat",
        "Repeat",
        draft["repeat"],
        options=tuple(PRESET_ROWS),
        main=True,
        passes_digits=True,
    )
    if draft["repeat"] == CALENDAR:
        for place, key in enumerate(list_keys(draft, "calendar")):
            blank = "another expression" if place else "as systemd: Mon..Fri 09:00"
            yield text(draft, key, "and" if place else "Calendar", blank, main=not place)
    texts = {
        "interval": ("Every (min)", "minutes, from 1 to 59"),
        "minute": ("At minute", "past each hour, from 0 to 59"),
        "monthly": ("On days", "such as 1, 15 or last"),
        "time": ("At", "one time or several: 09:00, 17:30"),
    }
    for key in PRESET_ROWS[draft["repeat"]]:
        if key == "weekly":
            yield ChipsRow(key, "On days", draft[key], options=DAY_NAMES, main=True)
        else:
            label, hint = texts[key]
            yield text(draft, key, label, hint=hint, short=True, main=True)


def _advanced(draft: Draft) -> Iterator[Row]:
    """The builders stand under the expression that they work on."""
    keys = list_keys(draft, "cron")
    for key in keys if draft.built in keys else (*keys, draft.built):
        first = key == keys[0]
        placeholder = "minute hour day month weekday" if first else "another expression"
        label = "Cron" if first else "and"
        yield TextRow(key, label, draft[key], placeholder=placeholder, short=True, main=first)
        if key == draft.built and draft[key].strip().lower() != AT_BOOT:
            for kind, label in zip(FIELD_KINDS, _FIELD_LABELS, strict=True):
                field = f"field.{kind.position}"
                yield CronFieldRow(field, f"  {label}", draft[field], kind=kind, main=True)


@lru_cache(maxsize=32)
def _zones(query: str) -> list[Option[str]]:
    return matching((Option(name, name) for name in zone_names()), query)
