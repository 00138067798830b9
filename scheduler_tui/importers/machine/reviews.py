"""Reviews all that a scan has found, and finds the places that were taken over."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from scheduler_tui.errors import BadInput, NotFound, SchedulerError
from scheduler_tui.importers.crontab.places import place_of
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.machine.anacron.review import review_anacrontab
from scheduler_tui.importers.machine.anacron.table import ANACRONTAB, AnacronTable
from scheduler_tui.importers.machine.at.queue import AtQueue
from scheduler_tui.importers.machine.at.review import review_at
from scheduler_tui.importers.machine.cron_jobs import COMMENTED
from scheduler_tui.importers.machine.crontabs import Table, find_tables
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.scan import Scan
from scheduler_tui.importers.machine.split import split_folders
from scheduler_tui.importers.place import Place
from scheduler_tui.importers.review import PART, Candidate, Names, Review
from scheduler_tui.importers.systemd.naming import timers_named
from scheduler_tui.importers.systemd.place import TimerPlace
from scheduler_tui.importers.systemd.review import review_timer
from scheduler_tui.importers.systemd.search import find_timers
from scheduler_tui.workspace.workspace import Workspace

_STARTS_OUR_LOOP = re.compile(r"\bscheduler(_tui)?['\"]?\s+(--store[ =]\S+\s+)?(tick|daemon)\b")


def review_all(
    ws: Workspace, scan: Scan, files: Collection[str] = (), *, split: bool = False
) -> tuple[list[Review], list[str]]:
    """Writes nothing. Also returns what it had to leave out, each with the cause."""
    machine, names, left_out = scan.machine, Names(ws), list(scan.unreadable)
    makers = dict(_review_makers(ws, scan, names))
    for file in set(files) - set(makers) - {job.file for job in scan.timers}:
        raise NotFound(f"the scan has no file {file}; name it as `scheduler scan --json` does")
    # Packages install many templates that nobody has asked for.
    timers = (job for job in scan.timers if job.file in files or not (files or job.name[-1] == "@"))
    # These have names of their own, which a name made up for a cron line must not take.
    of_timers, reviews = [_review_timer(ws, scan, job, names) for job in timers], []
    for file in filter(makers.__contains__, files or makers):
        try:
            review = makers[file]()
        except SchedulerError as error:
            is_known = any(each.startswith(f"{file}: ") for each in left_out)
            is_idle = any(each.file == file and each.passed_over for each in scan.tables)
            left_out += [] if is_known or is_idle else [str(error)]
            continue
        review.again = ["all", file, *machine.naming]
        _park_idle_jobs(review, {job.line: job for job in scan.jobs if job.file == file})
        if all(each.parked for each in review.candidates):
            review.differences = []
        if split:
            split_folders(ws, machine, review, names)
        reviews.append(review)
    return [*reviews, *of_timers], left_out


def review_job(ws: Workspace, scan: Scan, job: Job) -> tuple[Review, list[Candidate]]:
    """What one row would become. A script comes with the rest of its folder, in order."""
    if job.kind == "run-parts" and not (job.runner and job.runner.kind in ("cron", "anacron")):
        raise BadInput("no crontab or anacrontab runs its folder; add it as a new schedule")
    if job in scan.timers:
        review = _review_timer(ws, scan, job, Names(ws))
        if review.bad:
            raise BadInput(review.bad[0].cause)
        return review, review.candidates
    row = job.runner or job
    file = AtQueue(scan.machine).folder if row.kind == "at" else row.file
    reviews, left_out = review_all(ws, scan, [file], split=bool(job.runner))
    if not reviews:
        raise BadInput(left_out[-1] if left_out else f"{file} cannot be read")
    (review,) = reviews
    own = f"at:{os.path.basename(row.file)}" if row.kind == "at" else None
    chosen = [c for c in review.candidates if c.line == row.line and own in (None, c.source)]
    if not chosen or (job.runner and PART not in chosen[0].source):
        causes = [each.cause for each in review.bad if each.number == row.line]
        causes = [each for each in causes if not own or each.startswith(f"job {row.name[3:]}:")]
        raise BadInput(causes[0] if causes else "it does not run there, or has changed since")
    return review, chosen


def is_ours_to_move(machine: Machine, review: Review) -> bool:
    """Without root, only a user's own crontab and timers are."""
    if not machine.is_live or os.geteuid() == 0:
        return True
    key = review.place.key
    if isinstance(review.place, TimerPlace):
        return not review.refusal
    return not review.refusal and (not key or os.access(os.path.dirname(key), os.W_OK))


def all_places(machine: Machine) -> list[Place]:
    """Every place that may hold something that was taken over."""
    places: list[Place] = [table.place for table in find_tables(machine)]
    if machine.has(ANACRONTAB):
        places.append(AnacronTable(machine, machine.real(ANACRONTAB)))
    timers = (each for each in find_timers(machine.root, machine.zone)[0] if each.taken_over)
    return [*places, AtQueue(machine), *map(TimerPlace, timers)]


def place_named(machine: Machine, file: str) -> Place:
    """As after `export --hand-back --system`."""
    if os.path.abspath(file) == (queue := AtQueue(machine)).key:
        return queue
    if file.endswith(".timer"):
        timer, *others = timers_named(file, machine.root, machine.zone)
        if others:
            raise BadInput(f"name one instance, such as {timer.name}", field="system")
        return TimerPlace(timer)
    table = AnacronTable(machine, file)
    return table if table.is_the_machines else place_of(file, system=True)


def _review_makers(
    ws: Workspace, scan: Scan, names: Names
) -> Iterator[tuple[str, Callable[[], Review]]]:
    """At's come first, since one of them may be about to start."""
    machine = scan.machine
    if (queue := AtQueue(machine)).read():
        yield queue.folder, partial(review_at, ws, queue, names)
    for table in scan.tables:
        yield table.file, partial(_review_table, ws, machine, table, names)
    if machine.has(ANACRONTAB):
        anacron = AnacronTable(machine, machine.real(ANACRONTAB))
        yield ANACRONTAB, partial(review_anacrontab, ws, anacron, None, names)


def _review_table(ws: Workspace, machine: Machine, table: Table, names: Names) -> Review:
    cron = machine.dialect.name
    review = review_crontab(ws, table.place, machine.zone, cron, names, commented=True)
    # The scan knows better which of its jobs run, and the others are parked.
    review.refusal, review.warnings = None, [w for w in review.warnings if "runs none" not in w]
    review.bad = [] if table.passed_over else review.bad
    return review


def _review_timer(ws: Workspace, scan: Scan, job: Job, names: Names) -> Review:
    review = review_timer(ws, scan.timers[job], scan.machine.zone, names)
    _park_idle_jobs(review, {0: job})
    return review


def _park_idle_jobs(review: Review, jobs: dict[int, Job]) -> None:
    """What does not run now must not come to life, and what starts our own loop must stay."""
    for index, each in enumerate(review.candidates):
        job = jobs.get(each.line)
        if each.parked or job is None or job.note == COMMENTED:
            continue
        if _STARTS_OUR_LOOP.search(job.command):
            cause = "it starts the scheduler's own loop"
        elif not job.will_run:
            cause = job.note or "; ".join(job.problems)
        else:
            continue
        notes = [f"It stays off, and where it is: {cause}.", *each.differences]
        review.candidates[index] = replace(each, parked=True, differences=notes)
