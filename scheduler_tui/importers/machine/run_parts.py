"""Folders of scripts, such as /etc/cron.daily, and which of the scripts run-parts runs."""

import re
import stat
from collections.abc import Iterator, Sequence
from posixpath import basename

from scheduler_tui.importers.crontab.dialects import BUSYBOX, CRONIE
from scheduler_tui.importers.crontab.shell import commands_in
from scheduler_tui.importers.machine.guards import stopping_guard
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine

_USUAL = [f"/etc/cron.{each}" for each in ("hourly", "daily", "weekly", "monthly", "yearly")]
_LEFT_OVER = re.compile(r"(~|,v?|\.(cfsaved|rpmsave|rpmorig|rpmnew|swp))$")
_RED_HATS_LISTS = ("jobs.deny", "jobs.allow")


def folder_of(command: str) -> str | None:
    """The folder, if running all of it is all that the command does."""
    if "run-parts" not in command:
        return None
    working = [each for each in commands_in(command) if each.work]
    if len(working) != 1 or basename(working[0].work[0]) != "run-parts":
        return None
    words = [each for each in working[0].work[1:] if each not in ("--report", "-v", "--verbose")]
    return words[0].rstrip("/") if len(words) == 1 and words[0].startswith("/") else None


def scripts_in(machine: Machine, folder: str) -> Iterator[tuple[str, str | None]]:
    """In the order in which they run, each with why run-parts passes over it."""
    for name in machine.names_in(folder):
        path = f"{folder}/{name}"
        if not (name[0] == "." or name in _RED_HATS_LISTS or stat.S_ISDIR(machine.mode(path))):
            yield path, _why_passed_over(machine, folder, name)


def script_jobs(machine: Machine, others: Sequence[Job], taken: set[str]) -> Iterator[Job]:
    """`taken` has the folders whose lines were taken over."""
    runners: dict[str, Job | None] = {each: None for each in _USUAL if each not in taken}
    for job in sorted(others, key=lambda job: job.will_run):
        if (folder := folder_of(job.command)) and (job.will_run or folder not in taken):
            runners[folder] = job
    for folder, runner in runners.items():
        for path, cause in scripts_in(machine, folder):
            job = Job("run-parts", basename(path), path, "root", path, "", runner=runner)
            if runner and runner.will_run:
                job.user, job.when, job.times = runner.user, runner.when, runner.times
                job.next_run, job.is_spread = runner.next_run, True
            else:
                job.stop(f"nothing runs {folder}")
            text = machine.peek(path, 4000)
            if cause:
                job.stop(f"run-parts ignores it: {cause}")
            elif guard := stopping_guard(machine, text):
                job.rest(guard.words)
            elif (first := re.match(r"#! *(/[^ \t\n]+)", text)) and machine.has(first[1]) is False:
                ending = ", as it has Windows line ends" if first[1].endswith("\r") else ""
                job.problems.append(f"its interpreter {first[1].strip()} is missing{ending}")
            yield job


def _why_passed_over(machine: Machine, folder: str, name: str) -> str | None:
    if machine.dialect is CRONIE:
        denied, allowed = (machine.peek(f"{folder}/{each}").split() for each in _RED_HATS_LISTS)
        if name in denied or (allowed and name not in allowed):
            return "jobs.deny or jobs.allow says so"
        if _LEFT_OVER.search(name):
            return "its name is a backup's"
    elif not re.fullmatch(r"[\w.-]+" if machine.dialect is BUSYBOX else r"(?a)[\w-]+", name):
        return "its name has a dot" if "." in name else "its name is not allowed"
    if machine.has(path := f"{folder}/{name}") is False:
        return "it is a link to nothing"
    return "it is not executable" if machine.has(path) and not machine.mode(path) & 0o111 else None
