"""Reviews a crontab's jobs, and adds them as schedules."""

import os
import pwd
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from hashlib import sha256

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.dialects import DEBIAN, Dialect, find_dialect
from scheduler_tui.importers.crontab.lines import BadLine, JobLine, cause_of, parse_crontab
from scheduler_tui.importers.crontab.meaning import meaning_of
from scheduler_tui.importers.crontab.places import Place
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.zones import find_zone, system_zone
from scheduler_tui.workspace.access import authorize_in, is_team
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.reports.selections import all_hosts, name_holder, select_schedules
from scheduler_tui.workspace.schedules.edits import add_schedule, change_schedule
from scheduler_tui.workspace.schedules.enable import changeable
from scheduler_tui.workspace.schedules.unfinished_handovers import unfinished_at
from scheduler_tui.workspace.workspace import Workspace

_BAD_LINES_SHOWN = 20


@dataclass(frozen=True)
class Candidate:
    line: int
    # Derived from the line's content, so it finds the schedule even after a rename.
    source: str
    spec: Spec
    mail: Fields | None
    differences: list[str]
    # What an earlier import made of it.
    existing: Schedule | None
    # Its date never comes, which is how people keep a line without running it.
    parked: bool = False


@dataclass
class Review:
    place: Place
    content: bytes
    dialect: Dialect
    zone: str
    candidates: list[Candidate] = field(default_factory=list)
    bad: list[BadLine] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    taken_over: int = 0
    # To be said even if nothing is imported.
    warnings: list[str] = field(default_factory=list)

    def require_readable(self) -> None:
        if self.bad:
            lines = [str(line) for line in self.bad[:_BAD_LINES_SHOWN]]
            more = ["…"] if self.bad[_BAD_LINES_SHOWN:] else []
            summary = (
                f"{counted(len(self.bad), 'line')} of {self.place.label} cannot be read, so nothing"
                " was imported. Mend the crontab, or import the rest with --skip-bad."
            )
            raise BadInput("\n".join([summary, *lines, *more]))


def review_crontab(
    ws: Workspace, place: Place, zone: str | None = None, dialect: str | None = None
) -> Review:
    """Writes nothing."""
    zone = find_zone(zone) if zone else system_zone()
    review = Review(place, place.read(), find_dialect(dialect), zone)
    with located(place.label):
        crontab = parse_crontab(review.content, system=place.system, dialect=review.dialect)
    review.bad = crontab.bad
    if cause := place.why_passed_over(review.dialect):
        review.warnings.append(f"Cron runs none of the jobs in {place.label}: {cause}.")
    move = unfinished_at(ws, place.key)
    unfinished = move.sources if move else []
    # A team's loop may run as anybody, and the jobs must go on running as their owner.
    own_user = unix_user() if is_team(ws) else None
    seen, names = Counter[str](), _Names(ws)
    for job in crontab.jobs:
        source = _source(job, job.user or ws.actor, seen)
        existing = imported_as(ws, source)
        if existing and _was_misread(job, existing.spec, review.dialect):
            review.warnings.append(
                f"{existing.name} was imported as Debian's cron reads line {job.number}, which"
                f" {review.dialect.label} reads otherwise. Mend its command or its path with"
                " `scheduler edit`."
            )
        if job.mark and job.mark not in unfinished:
            review.taken_over += 1
            continue
        try:
            owned = replace(job, user=job.user or own_user)
            meaning = meaning_of(owned, zone, ws.now(), review.dialect)
        except BadInput as error:
            review.bad.append(BadLine(job.number, cause_of(error)))
            continue
        name = existing.name if existing else names.free(meaning.spec)
        spec = existing.spec if existing else replace(meaning.spec, name=name)
        parked = not (meaning.spec.when.cron or meaning.spec.when.every)
        review.candidates.append(
            Candidate(job.number, source, spec, meaning.mail, meaning.differences, existing, parked)
        )
    review.bad.sort()
    if review.candidates:
        review.differences = crontab.differences + _shared_differences(ws, review, crontab.jobs)
    return review


def import_jobs(
    ws: Workspace, candidates: Iterable[Candidate], *, on: bool = False
) -> list[tuple[Candidate, Schedule]]:
    """All or none. Returns those that it added or turned on."""
    done = []
    with ws.transaction() as now:
        # Cron has seen to every minute so far, even where a jitter would still reach back to one.
        handed = {"fired_through": now} if on else {}
        for candidate in candidates:
            schedule = imported_as(ws, candidate.source)
            goes_on = on and not candidate.parked
            if schedule is None or (goes_on and schedule.off):
                # A missing change reference is no fault of the line, and must keep its field.
                authorize_in(ws, (schedule or candidate).spec.env)
            with located(f"line {candidate.line}"):
                if schedule is None:
                    source = candidate.source
                    schedule = add_schedule(
                        ws, candidate.spec, off=not goes_on, source=source, **handed
                    )
                    if candidate.mail:
                        typed = candidate.mail | {"schedule": schedule.id}
                        add_rule(ws, draft_rule(ws, typed, Origin("/", DEBIAN.path), source))
                elif goes_on and schedule.off and not schedule.finished_at:
                    schedule = changeable(ws, schedule.id)
                    facts = {"off": False, "owner": ws.actor, **handed}
                    schedule = change_schedule(ws, schedule, "on", **facts)
                else:
                    continue
            done.append((candidate, schedule))
    return done


def imported_as(ws: Workspace, source: str, *, deleted: bool | None = False) -> Schedule | None:
    where = ScheduleFilter(source=source, deleted=deleted, newest_first=True)
    return next(iter(select_schedules(ws, where).first(1)), None)


def _was_misread(job: JobLine, stored: Spec, dialect: Dialect) -> bool:
    command, stdin, _ = job.identity
    if (stored.command, stored.job.stdin) == (command, stdin) != (job.command, job.stdin):
        return True
    lacks_local = stored.job.path == DEBIAN.path and "/usr/local/bin" in dialect.path
    return lacks_local and "PATH" not in job.variables


class _Names:
    """Hands out names that neither the store nor an earlier line has."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._given: set[str] = set()
        self._tried = Counter[str]()

    def free(self, spec: Spec) -> str:
        at_boot = spec.when.at_boot and "boot" not in spec.name
        name = stem = f"{spec.name}-at-boot" if at_boot else spec.name
        while name in self._given or name_holder(self._ws, name):
            self._tried[stem] += 1
            name = f"{stem}-{self._tried[stem] + 1}"
        self._given.add(name)
        return name


def _source(job: JobLine, user: str, seen: Counter[str]) -> str:
    """Cron runs a line as often as it stands there, so each repeat has its own source."""
    command, stdin, variables = job.identity
    work = (user, job.times.lower(), command, stdin, sorted(variables.items()))
    digest = sha256(ascii(work).encode()).hexdigest()[:16]
    seen[digest] += 1
    return job.mark or f"crontab:{digest}" + (f".{seen[digest]}" if seen[digest] > 1 else "")


def _shared_differences(ws: Workspace, review: Review, jobs: list[JobLine]) -> list[str]:
    found = []
    if not review.dialect.vixie:
        found.append(f"As under {review.dialect.label}, the runs of one job never overlap.")
    elif any("MAILTO" not in job.variables for job in jobs):
        found.append(
            "With no MAILTO, cron mails a job's output to its user. Here it is kept with the run"
            " and not mailed; `scheduler notify add` sends alerts."
        )
    if review.bad and review.dialect.name in ("debian", "ubuntu"):
        found.append(
            "One bad line makes cron ignore a whole file, so it may have run none of these."
        )
    if any(job.user for job in jobs):
        found.append("Only a loop run by root can start a job as another user.")
    if len(all_hosts(ws)) > 1:
        found.append("Any of this store's hosts may run them; `scheduler edit --host` names one.")
    return found


def unix_user() -> str | None:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return None
