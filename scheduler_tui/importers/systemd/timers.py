"""A timer with its service: when it fires, what it runs, and what is wrong with it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.importers.systemd.commands import commands_of
from scheduler_tui.importers.systemd.specifiers import OnlySystemdKnows, expander
from scheduler_tui.importers.systemd.syntax import time_span
from scheduler_tui.importers.systemd.units import ROOT, TAKEN_OVER, Manager, Unit
from scheduler_tui.timing.calendars import read_calendars
from scheduler_tui.timing.durations import format_duration
from scheduler_tui.timing.occurrences import next_occurrence
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When

SYSTEMD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# What each counts from.
SPANS = {
    "OnBootSec": "boot",
    "OnStartupSec": "systemd starts",
    "OnActiveSec": "the timer starts",
    "OnUnitActiveSec": "the last run starts",
    "OnUnitInactiveSec": "the last run ends",
}


@dataclass
class Timer:
    manager: Manager
    # As `logrotate.timer`.
    name: str
    file: Path
    unit: Unit | None = None
    service: Unit | None = None
    # One for each zone that its OnCalendar lines name.
    calendars: list[When] = field(default_factory=list)
    spans: list[tuple[str, timedelta]] = field(default_factory=list)
    enabled: bool = False
    # Why it cannot run. Each is among its problems too.
    faults: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def user(self) -> str:
        named = self.service and not self.manager.owner and self.service.last("Service", "User")
        if named and self.service:
            with suppress(BadInput):
                return expander(self.service, self.manager)(named)
        return named or (self.manager.owner or ROOT).name

    @property
    def command(self) -> str:
        if self.service is None:
            return ""
        text = "; ".join(self.service.all("Service", "ExecStart"))
        with suppress(BadInput):
            text = expander(self.service, self.manager)(text)
        return re.sub(r"\s{2,}", " ", text) or f"systemctl start {self.service.name}"

    def when_words(self, zone: str) -> str:
        """Names any zone but that one."""
        times = (describe(at) + f" ({at.zone})" * (at.zone != zone) for at in self.calendars)
        spans = (f"{format_duration(span)} after {SPANS[key]}" for key, span in self.spans)
        return "; ".join([*times, *spans])

    @property
    def lacks_first_run(self) -> bool:
        """It counts only from its service's last run, and no other unit starts that."""
        if self.service is None or self.calendars or self.service.name in self.manager.wanted_by:
            return False
        return bool(self.spans) and all("Unit" in key for key, _ in self.spans)

    @property
    def taken_over(self) -> bool:
        return bool(self.unit and any(each.name == TAKEN_OVER for each in self.unit.drop_ins))

    @property
    def will_run(self) -> bool:
        return self.enabled and not (self.faults or self.taken_over or self.lacks_first_run)

    def next_run(self, now: datetime) -> datetime | None:
        """By its calendar, before any random delay. Only systemd knows where its spans stand."""
        coming = (next_occurrence(when, now) for when in self.calendars if self.will_run)
        return min(filter(None, coming), default=None)


def read_timer(manager: Manager, name: str, zone: str) -> Timer:
    """Never raises: what cannot be read is among its faults."""
    timer = Timer(manager, name, manager.file_of(name) or Path(name))
    timer.enabled = name in manager.wanted_by or timer.file.parent.name == "transient"
    try:
        timer.unit = unit = manager.load(name)
        if unit.masked:
            raise BadInput("it is masked, or its file is empty")
        _read_times(timer, unit, zone)
        timer.service = service = manager.load(_started_by(unit, manager))
        if service.masked:
            raise BadInput(f"{service.name} is masked, or its file is empty")
        with suppress(OnlySystemdKnows):
            _check_service(timer, service)
    except SchedulerError as error:
        timer.faults.append(str(error))
    timer.problems += timer.faults
    if timer.lacks_first_run:
        timer.problems.append("it counts only from the last run, so nothing starts the first")
    if not (timer.enabled or manager.loose):
        timer.problems.append("the timer is disabled")
    return timer


def _read_times(timer: Timer, unit: Unit, zone: str) -> None:
    lines: list[tuple[str, str]] = []
    for section, key, value in unit.settings:
        if section == "Timer" and (key in SPANS or key == "OnCalendar"):
            # An empty one clears those of every kind.
            lines = [*lines, (key, value)] if value else []
    by_zone: dict[str, tuple[str, ...]] = {}
    ignored = []
    for key, value in lines:
        try:
            value = expander(unit, timer.manager)(value)
            if key == "OnCalendar":
                texts, own = read_calendars([value], zone)
                by_zone[own] = by_zone.get(own, ()) + texts
            elif (span := time_span(value, key)) is not None:
                timer.spans.append((key, span))
        except BadInput as error:
            ignored.append(f"{key} is ignored: {error.message.rstrip('.')}")
    timer.calendars = [When("calendar", own, calendar=texts) for own, texts in by_zone.items()]
    if timer.calendars or timer.spans:
        timer.problems += ignored
    else:
        timer.faults += ignored or ["its [Timer] has no OnCalendar, OnBootSec or other time"]


def _started_by(unit: Unit, manager: Manager) -> str:
    named = "".join(unit.all("Timer", "Unit")[:1])
    name = expander(unit, manager)(named) or unit.name.removesuffix(".timer") + ".service"
    return name.replace("@.", f"@{unit.instance}.")


def _check_service(timer: Timer, service: Unit) -> None:
    if not service.name.endswith(".service"):
        return
    manager = timer.manager
    commands = commands_of(service, "ExecStart", expander(service, manager))
    if not commands and not {"ExecStop", "SuccessAction"} & {key for _, key, _ in service.settings}:
        raise BadInput(f"{service.name} has no ExecStart")
    if commands[1:] and service.last("Service", "Type") != "oneshot":
        raise BadInput(f"{service.name} has several ExecStart commands, which needs Type=oneshot")
    elsewhere = {"RootDirectory", "RootImage", "ExecSearchPath"} & set(service.named("Service"))
    for program in dict.fromkeys(each.program for each in commands if "|" not in each.prefixes):
        if "/" in program and not program.startswith("/"):
            raise BadInput(f"{service.name} runs {program}, and systemd takes no relative path")
        folders = [""] if "/" in program else SYSTEMD_PATH.split(":")
        places = (manager.root / f"{folder}/{program}".lstrip("/") for folder in folders)
        if not elsewhere and all(_is_missing(manager.target_of(each)) for each in places):
            timer.problems.append(f"its program {program} is missing")


def _is_missing(path: Path) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
