"""systemd's timers as the scan lists them. On a running machine, systemd has the last word."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.systemd.search import find_timers
from scheduler_tui.importers.systemd.syntax import time_span
from scheduler_tui.importers.systemd.systemctl import Started, started_timers
from scheduler_tui.importers.systemd.timers import Timer
from scheduler_tui.timing.when import When


def timer_jobs(machine: Machine, now: datetime) -> Iterator[tuple[Job, Timer]]:
    timers, unreadable = find_timers(machine.root, machine.zone)
    top = str(machine.root).rstrip("/")
    machine.unreadable += (each.removeprefix(top) for each in unreadable)
    started: dict[int | None, Started | None] = {}
    for timer in (each for each in timers if not each.taken_over):
        uid = timer.manager.owner.uid if timer.manager.owner else None
        if uid not in started:
            started[uid] = _started(machine, uid)
        facts = (str(timer.file).removeprefix(top), timer.user, timer.command)
        name, words = timer.name.removesuffix(".timer"), timer.when_words(machine.zone)
        job = Job("timer", name, *facts, words, list(timer.calendars))
        job.problems, job.will_run = list(timer.problems), timer.will_run
        job.next_run, job.is_spread = timer.next_run(now), _is_spread(timer)
        if machine.is_live and not machine.has_systemd:
            job.stop("systemd is not running")
        elif (known := started[uid]) is not None:
            _correct(job, timer, known)
        yield job, timer


def _correct(job: Job, timer: Timer, started: Started) -> None:
    if timer.name not in started:
        job.stop(*(["the timer is enabled, but not started"] if job.will_run else []))
        return
    job.next_run = started[timer.name] or job.next_run
    job.will_run = bool(job.next_run) or not timer.lacks_first_run
    if not timer.enabled:
        job.problems.append("it was started all the same, and runs until the next boot")
    if job.next_run and not job.times:
        step = min((span for key, span in timer.spans if "Unit" in key and span), default=None)
        every = step and f"{max(1, int(step.total_seconds()))}s"
        job.times = [
            When("every", "UTC", every=every, start=job.next_run)
            if every
            else When("once", "UTC", at=job.next_run)
        ]


def _started(machine: Machine, uid: int | None) -> Started | None:
    """Asking another user's systemd would log them in."""
    if not machine.has_systemd or uid not in (None, os.geteuid()):
        return None
    whose = "--system" if uid is None else "--user"
    return started_timers(machine.ask("systemctl", whose, "list-timers", "--output=json") or b"")


def _is_spread(timer: Timer) -> bool:
    for key in ("RandomizedDelaySec", "AccuracySec") if timer.unit else ():
        with suppress(BadInput):
            span = timer.unit and time_span(timer.unit.last("Timer", key) or "0", key)
            if span and span.total_seconds() > 60:
                return True
    return not timer.calendars
