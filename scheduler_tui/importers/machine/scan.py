"""Every job that cron, anacron, at and systemd have on a machine. It changes nothing."""

import re
from datetime import datetime
from functools import cache

from scheduler_tui.frozen import frozen
from scheduler_tui.importers.machine.anacron.table import ANACRONTAB, anacron_jobs
from scheduler_tui.importers.machine.at.queue import at_jobs
from scheduler_tui.importers.machine.clashes import note_clashes
from scheduler_tui.importers.machine.cron_jobs import cron_jobs
from scheduler_tui.importers.machine.crontabs import Table, find_tables
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.run_parts import script_jobs
from scheduler_tui.importers.machine.timer_jobs import timer_jobs
from scheduler_tui.importers.systemd.timers import Timer
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.timing.occurrences import next_occurrence

_TAKEN_FOLDER = re.compile(rb"(?m)^#scheduler:.*run-parts\s+(?:-\S+\s+)*(/[\w./-]*\w)")


@frozen
class Scan:
    machine: Machine
    # The soonest first, and those that will not run last.
    jobs: list[Job]
    tables: list[Table]
    timers: dict[Job, Timer]

    @property
    def unreadable(self) -> list[str]:
        return list(dict.fromkeys(self.machine.unreadable))

    @property
    def needs_root(self) -> bool:
        return any("Permission denied" in each for each in self.unreadable)

    def outside_jobs(self) -> list[OutsideJob]:
        """For the reports that count them beside our own."""
        coming = (job for job in self.jobs if job.will_run)
        return [OutsideJob(job.kind, job.name, when) for job in coming for when in job.times]


def scan_machine(machine: Machine, now: datetime) -> Scan:
    tables = list(find_tables(machine))
    jobs = [job for table in tables for job in cron_jobs(machine, table, now)]
    next_of = cache(next_occurrence)
    for job in jobs:
        job.next_run = next_of(job.times[0], now) if job.times else None
    anacrontab = (machine.has(ANACRONTAB) and machine.read(ANACRONTAB)) or b""
    timers = dict(timer_jobs(machine, now))
    jobs += [*anacron_jobs(machine, anacrontab, now), *timers, *at_jobs(machine, now)]
    contents = (anacrontab, *(table.content for table in tables))
    taken = {folder.decode() for each in contents for folder in _TAKEN_FOLDER.findall(each)}
    jobs += list(script_jobs(machine, jobs, taken))
    for job in jobs:
        job.next_run = job.next_run if job.will_run else None
    note_clashes(jobs, now, machine.zone)
    jobs.sort(key=lambda job: (not job.will_run, job.next_run is None, job.next_run or now))
    return Scan(machine, jobs, tables, timers)
