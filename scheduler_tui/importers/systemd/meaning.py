"""The schedule that does what a timer did, and where the two differ."""

import os
import shlex
import shutil
import sysconfig
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from scheduler_tui.engine.children import SCHEDULER
from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.meaning import home_of
from scheduler_tui.importers.systemd.service import job_of, only_systemd_gives
from scheduler_tui.importers.systemd.specifiers import expander
from scheduler_tui.importers.systemd.syntax import is_true
from scheduler_tui.importers.systemd.timers import SYSTEMD_PATH, Timer
from scheduler_tui.importers.systemd.times import times_of
from scheduler_tui.importers.systemd.units import ROOT, Unit
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import listed, some_of

_PLAIN = ("Description", "Documentation", "SourcePath")


def meaning_of(timer: Timer, zone: str, now: datetime) -> tuple[Spec, list[str]]:
    unit, service, manager = timer.unit, timer.service, timer.manager
    if timer.name.endswith("@.timer"):
        example = timer.name.replace("@.", "@NAME.")
        raise BadInput(f"it is a template; name one of its instances, as {example}")
    if timer.faults or unit is None or service is None:
        raise BadInput("; ".join(timer.faults))
    differences: list[str] = []
    typed = {"zone": zone} | times_of(timer, unit, now, differences)
    if needs := only_systemd_gives(service, manager):
        typed |= _kept(timer, service, needs, differences)
    else:
        typed |= job_of(service, manager)
        if typed["user"] and not home_of(typed["user"]):
            differences.append(f"This machine has no user {typed['user']}, so it cannot start.")
        if manager.owner:
            differences.append("It runs without a login, and has no variables of a session.")
    if not (typed.get("user") or manager.loose):
        # A user's kept service is started by whoever imports it, who may be root.
        typed["user"] = None if needs and manager.owner else (manager.owner or ROOT).name
    typed["command"] = _guard(timer, unit, differences) + typed["command"]
    typed["name"] = timer.name.removesuffix(".timer")
    typed["description"] = _description(timer, service) or _description(timer, unit)
    spec = build_spec({key: value for key, value in typed.items() if value}, now, Origin("/"))
    notes = [f"{each[0].upper()}{each[1:]}." for each in timer.problems if "logged in" not in each]
    return replace(spec, job=replace(spec.job, cwd=typed["cwd"])), differences + notes


def _kept(timer: Timer, service: Unit, needs: list[str], differences: list[str]) -> Fields:
    """The timer is replaced, and systemd goes on running the service."""
    if is_true(service.last("Unit", "RefuseManualStart")):
        raise BadInput(f"{service.name} needs systemd for {needs[0]}, but has RefuseManualStart")
    differences.append(
        f"{service.name} is kept, for {some_of(needs, 4)}. Each run starts it, waits for it and"
        " keeps its journal; a stop or a timeout stops it."
    )
    owner = timer.manager.owner
    if timer.manager.loose:
        differences.append(f"{service.name} must be installed before this can run.")
    if owner:
        differences.append(f"It fails while {owner.name} is logged out, unless they linger.")
    if is_true(service.last("Service", "RemainAfterExit")):
        differences.append("With RemainAfterExit, a start does nothing until the unit is stopped.")
    own = shutil.which("scheduler", path=sysconfig.get_path("scripts")) or shutil.which("scheduler")
    programs = filter(None, (own, shutil.which("systemctl")))
    folders = [
        each for each in map(os.path.dirname, programs) if each not in SYSTEMD_PATH.split(":")
    ]
    words = ["run-unit", *(["--user", owner.name] if owner else []), service.name]
    return {
        # Without a shell in between, a stopped run lasts until the unit has stopped.
        "command": shlex.join(["exec", *(["scheduler"] if own else SCHEDULER), *words]),
        "path": ":".join([*dict.fromkeys(folders), SYSTEMD_PATH]),
        "cwd": "/",
    }


def _guard(timer: Timer, unit: Unit, differences: list[str]) -> str:
    """The timer's own conditions, which its service knows nothing of."""
    expand, keys = expander(unit, timer.manager), unit.named("Unit")
    checked = [key for key in keys if key.startswith(("Condition", "Assert"))]
    if others := [key for key in keys if key not in (*checked, *_PLAIN)]:
        differences.append(
            f"The timer's own {listed(others)} no longer hold{'s' * (not others[1:])}."
        )
    wanted_by = timer.manager.wanted_by.get(timer.name) or unit.all("Install", "WantedBy")
    if wanted_by and not all(each.endswith(".target") for each in wanted_by):
        differences.append(f"It no longer waits for {listed(wanted_by)} to start it.")
    if not checked:
        return ""
    differences.append(f"Each run checks the timer's {listed(checked)}; systemd did at boot.")
    tests = (f"{key}={expand(value)}" for key in checked for value in unit.all("Unit", key))
    # Any other status than 1 means that they could not be checked.
    return f"systemd-analyze condition {shlex.join(tests)} || {{ [ $? = 1 ]; exit; }}\n"


def _description(timer: Timer, unit: Unit) -> str:
    text = unit.last("Unit", "Description")
    with suppress(BadInput):
        return expander(unit, timer.manager)(text)
    return text
