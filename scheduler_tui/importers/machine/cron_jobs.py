"""A crontab's jobs, and what is wrong with each under that machine's cron."""

import re
from contextlib import suppress
from datetime import datetime

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.dialects import CRONIE, Dialect
from scheduler_tui.importers.crontab.lines import JobLine, cause_of, lines_of, parse_crontab
from scheduler_tui.importers.crontab.names import name_for
from scheduler_tui.importers.crontab.times import times_of
from scheduler_tui.importers.machine.crontabs import Table
from scheduler_tui.importers.machine.guards import stopping_guard
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import SYSTEMD_RUNS, Machine
from scheduler_tui.importers.machine.programs import program_problem
from scheduler_tui.importers.place import BadLine
from scheduler_tui.model.fields.when_input import build_when
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.when import When
from scheduler_tui.timing.zones import find_zone

# Debian's cron takes no longer command.
_LONGEST_COMMAND = 998
_IS_REFUSED = re.compile("does not know|takes no step")
COMMENTED = "commented out"


def cron_jobs(machine: Machine, table: Table, now: datetime) -> list[Job]:
    """A line that cannot be read is listed too, since somebody meant it to run."""
    cron = machine.dialect
    try:
        crontab = parse_crontab(table.content, system=not table.owner, dialect=cron)
    except BadInput as error:
        if not table.passed_over:
            machine.unreadable.append(f"{table.file}: {error}")
        return []
    lines, jobs, refused = lines_of(table.content), [], list[BadLine]()
    # A variable that we refuse is no fault to cron.
    bad = [each for each in crontab.bad if not re.match(r"\s*[^\s=]+\s*=", lines[each.number - 1])]
    for line in (each for each in crontab.jobs + crontab.commented if not each.mark):
        try:
            job, refusal = _job(machine, table, line, now)
            jobs.append(job)
            refused += [BadLine(line.number, refusal)] if refusal else []
        except BadInput as error:
            bad += [] if line.is_commented else [BadLine(line.number, cause_of(error))]
    for each in bad if jobs or not table.passed_over else ():
        text, name = lines[each.number - 1].strip()[:2000], f"line-{each.number}"
        jobs.append(Job("cron", name, table.file, table.owner or "", text, "", line=each.number))
        jobs[-1].stop(f"the line cannot be read: {each.cause.rstrip('.')}")
    jobs.sort(key=lambda job: job.line)
    _judge_file(machine, table, [job for job in jobs if job.note != COMMENTED], bad + refused)
    return jobs


def _judge_file(machine: Machine, table: Table, jobs: list[Job], bad: list[BadLine]) -> None:
    cron, content, cause = machine.dialect, table.content, table.passed_over
    last = content.rpartition(b"\n")[2].strip()
    is_cut = cron.vixie and last[:1] not in (b"", b"#")
    # Debian's cron drops a whole file for one fault, and cronie only the line.
    if cron.vixie and cron is not CRONIE:
        cause = cause or ("it has no final newline" if is_cut else None)
        cause = cause or (f"line {min(bad).number} cannot be read" if bad else None)
        cause = cause or ("it has a byte order mark" if content[:3] == b"\xef\xbb\xbf" else None)
    is_absent = machine.lacks("cron", "crond", "supercronic", "fcron", "crontab")
    faulty, last_line = {each.number for each in bad}, content.count(b"\n") + 1
    for job in jobs:
        if cause and not (job.line in faulty and cause.startswith("line ")):
            job.stop(f"cron ignores this file: {cause}")
        elif is_cut and job.line == last_line:
            job.stop("cron ignores this line: it has no final newline")
        if b"\r\n" in content:
            job.problems.append("the file has Windows line ends, which cron leaves in the command")
        if is_absent:
            job.stop("cron is not installed")


def _job(machine: Machine, table: Table, line: JobLine, now: datetime) -> tuple[Job, str | None]:
    """With why cron refuses the line, if it does."""
    cron, user, unlike = machine.dialect, line.user or table.owner or "root", list[str]()
    typed = times_of(line, cron, now, unlike)
    job = Job("cron", name_for(line), table.file, user, line.command, line.times, line=line.number)
    if typed:
        zone = _zone(line, cron, machine.zone)
        when = When("cron", zone, cron=(typed["cron"].lower(),)) if "cron" in typed else None
        job.times = [when or build_when(typed | {"zone": zone}, now)]
        job.when = describe(job.times[0])
    job.is_spread = "~" in line.times or bool(cron is CRONIE and line.variables.get("RANDOM_DELAY"))
    if line.is_commented:
        job.rest(COMMENTED)
        return job, None
    faults = [each.partition(". Here")[0] for each in unlike if each.startswith(cron.label)]
    if refusal := _refusal(machine, line, faults):
        job.stop(refusal)
        return job, refusal
    if not typed:
        job.stop("its date never comes")
    job.problems += faults
    if line.variables.get("CRON_TZ") and "CRON_TZ" not in cron.knows:
        job.problems.append(f"{cron.label} ignores CRON_TZ")
    if line.stdin is not None:
        job.problems.append("an unescaped % ends its command, and the rest is input; write \\%")
    if guard := stopping_guard(machine, line.command):
        if guard.exists and guard.path != SYSTEMD_RUNS:
            job.rest(guard.words)
        else:
            job.stop(guard.words)
    elif found := program_problem(machine, line.command, line.variables.get("PATH") or cron.path):
        job.problems.append(found)
    return job, None


def _refusal(machine: Machine, line: JobLine, faults: list[str]) -> str | None:
    cron = machine.dialect
    if line.user and machine.lacks_user(line.user):
        return f"there is no user {line.user}"
    if cron.vixie and cron is not CRONIE and len(line.command) > _LONGEST_COMMAND:
        return f"its command has over {_LONGEST_COMMAND} characters"
    return next(filter(_IS_REFUSED.search, faults), None) if cron.vixie else None


def _zone(line: JobLine, cron: Dialect, zone: str) -> str:
    if "CRON_TZ" in cron.knows and (named := line.variables.get("CRON_TZ")):
        with suppress(BadInput):
            return find_zone(named)
    return zone
