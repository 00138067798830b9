"""Anacron's table with its notes of when each job last ran: to list, import and hand back."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.files import replacing
from scheduler_tui.formats.files.input_files import STANDARD_INPUT, file_label, read_bytes
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import CRONIE
from scheduler_tui.importers.crontab.lines import lines_of
from scheduler_tui.importers.crontab.places import MarkedLines, rewrite
from scheduler_tui.importers.machine.anacron.syntax import (
    SETTINGS,
    Entry,
    Plan,
    parse_anacrontab,
    plan_of,
)
from scheduler_tui.importers.machine.guards import stopping_guard
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.programs import program_problem
from scheduler_tui.importers.systemd.timers import SYSTEMD_PATH
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.when import When

ANACRONTAB = "/etc/anacrontab"
_STAMPS = "/var/spool/anacron"


@frozen
class AnacronTable(MarkedLines):
    machine: Machine
    path: str
    runner = "anacron"

    @property
    def label(self) -> str:
        return file_label(self.path)

    @property
    def key(self) -> str:
        return os.path.abspath(self.path)

    @property
    def naming(self) -> list[str]:
        return ["--system", self.key, *self.machine.naming]

    @property
    def is_the_machines(self) -> bool:
        """Where another table's stamps are, only the command that starts its anacron knows."""
        own = self.machine.real(ANACRONTAB)
        return self.path != STANDARD_INPUT and os.path.realpath(self.path) == os.path.realpath(own)

    def read(self) -> bytes:
        return read_bytes(self.path)

    def write(self, content: bytes) -> None:
        rewrite(self.path, content)

    def given_back(
        self, content: bytes, sources: Collection[str], schedules: Mapping[str, Schedule]
    ) -> bytes:
        """Also brings the stamps up to date, or anacron would repeat what has run here."""
        for entry in parse_anacrontab(content)[0] if self.is_the_machines else ():
            schedule = schedules.get(entry.mark or "")
            if schedule and schedule.next_at and entry.mark in sources:
                due = wall_time(schedule.next_at - entry.delay, schedule.spec.when.zone).date()
                self._stamp(entry, entry.period.after(due, -1))
        return super().given_back(content, sources, schedules)

    def plan(self, entry: Entry, now: datetime, zone: str) -> Plan:
        machine = self.machine
        if self.is_the_machines and machine.has("/etc/cron.d/anacron"):
            debian = True
        else:
            debian = machine.dialect is not CRONIE and set(SETTINGS).isdisjoint(entry.variables)
        if self.is_the_machines:
            return plan_of(entry, self.last_run(entry, now, zone), now, zone, debian=debian)
        daily = replace(entry, period=entry.period._replace(days=1, months=0))
        return Plan(plan_of(daily, None, now, zone, debian=debian).first, None)

    def last_run(self, entry: Entry, now: datetime, zone: str) -> date | None:
        machine, path = self.machine, f"{_STAMPS}/{entry.name}"
        machine.stat.cache_clear()
        facts = machine.stat(path)
        if not isinstance(facts, os.stat_result):
            return None
        if machine.is_live and _is_locked(path):
            return wall_time(now, zone).date()
        if stamp := re.match(r"[0-9]{8}", machine.peek(path, 8)):
            with suppress(ValueError):
                return date.fromisoformat(stamp[0])
        # Only root may read it.
        written = wall_time(datetime.fromtimestamp(facts.st_mtime, UTC), zone).date()
        return written if facts.st_size and not os.access(machine.real(path), os.R_OK) else None

    def _stamp(self, entry: Entry, day: date) -> None:
        path = self.machine.real(f"{_STAMPS}/{entry.name}")
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with replacing(Path(path)) as draft:
                draft.write_text(f"{day:%Y%m%d}\n")
        except OSError as error:
            raise SchedulerError(f"{path} cannot be written: {error.strerror}") from None


def anacron_jobs(machine: Machine, content: bytes, now: datetime) -> Iterator[Job]:
    try:
        entries, bad = parse_anacrontab(content)
    except BadInput as error:
        machine.unreadable.append(f"{ANACRONTAB}: {error}")
        return
    table, zone = AnacronTable(machine, machine.real(ANACRONTAB)), machine.zone
    names = Counter(entry.name for entry in entries)
    for entry in (each for each in entries if not each.mark):
        first, owed = table.plan(entry, now, zone)
        period = entry.period.words.removeprefix("1 ")
        words = f"Every {period}, from {wall_time(first, zone):%H:%M}"
        job = Job("anacron", entry.name, ANACRONTAB, "root", entry.command, words, is_spread=True)
        job.line, job.next_run = entry.number, owed or first
        job.times = [When("every", zone, every=entry.period.words, start=first)]
        job.times += [When("once", zone, at=owed)] if owed else []
        if machine.lacks("anacron"):
            job.stop("anacron is not installed")
        if names[entry.name] > 1:
            job.problems.append("another job has its name, so each passes for the other's run")
        path = entry.variables.get("PATH") or SYSTEMD_PATH
        if guard := stopping_guard(machine, entry.command):
            job.stop(guard.words)
        elif found := program_problem(machine, entry.command, path):
            job.problems.append(found)
        yield job
    lines = lines_of(content)
    for each in bad:
        text = lines[each.number - 1].strip()[:2000]
        job = Job("anacron", f"line-{each.number}", ANACRONTAB, "root", text, "", line=each.number)
        job.stop(f"the line cannot be read: {each.cause}")
        yield job


def _is_locked(stamp: str) -> bool:
    """Anacron holds the lock from when it decides to run a job until that has ended."""
    with suppress(OSError), open(stamp, "rb") as file:
        try:
            os.lockf(file.fileno(), os.F_TEST, 0)
        except OSError:
            return True
    return False
