"""Reviews a crontab's jobs."""

from collections import Counter
from dataclasses import replace
from hashlib import sha256

from scheduler_tui.errors import BadInput
from scheduler_tui.importers.crontab.dialects import DEBIAN, Dialect, find_dialect
from scheduler_tui.importers.crontab.lines import JobLine, cause_of, parse_crontab
from scheduler_tui.importers.crontab.meaning import meaning_of
from scheduler_tui.importers.crontab.places import CrontabPlace
from scheduler_tui.importers.place import BadLine, unix_user
from scheduler_tui.importers.review import Names, Review, candidate_for, imported_as
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.zones import find_zone, system_zone
from scheduler_tui.workspace.access import is_team
from scheduler_tui.workspace.reports.selections import all_hosts
from scheduler_tui.workspace.schedules.unfinished_handovers import unfinished_at
from scheduler_tui.workspace.workspace import Workspace


def review_crontab(
    ws: Workspace,
    place: CrontabPlace,
    zone: str | None = None,
    dialect: str | None = None,
    names: Names | None = None,
    *,
    commented: bool = False,
) -> Review:
    """Writes nothing. Reviews that are imported together share their `names`."""
    zone, cron = find_zone(zone) if zone else system_zone(), find_dialect(dialect)
    again = ["crontab", *place.naming, "--zone", zone, "--dialect", cron.name]
    review = Review(place, place.read(), again, dialect=cron.name)
    with located(place.label):
        crontab = parse_crontab(review.content, system=place.system, dialect=cron)
    review.bad = crontab.bad
    if cause := place.why_passed_over(cron):
        review.warnings.append(f"Cron runs none of the jobs in {place.label}: {cause}.")
    review.refusal = _refusal(place, cause)
    move = unfinished_at(ws, place.key)
    unfinished = move.sources if move else []
    # A team's loop may run as anybody, and the jobs must go on running as their owner.
    own_user = unix_user() if is_team(ws) else None
    seen, names = Counter[str](), names or Names(ws)
    other_user = None if place.owner == unix_user() else place.owner
    review.commented = len(crontab.commented)
    for job in crontab.jobs + (crontab.commented if commented else []):
        source = _source(job, job.user or other_user or ws.actor, seen)
        existing = imported_as(ws, source)
        if existing and _was_misread(job, existing.spec, cron):
            review.warnings.append(
                f"{existing.ref} was imported as Debian's cron reads line {job.number}, which"
                f" {cron.label} reads otherwise. Fix its command or its path with"
                " `scheduler edit`."
            )
        if job.mark and job.mark not in unfinished:
            review.taken_over += 1
            continue
        try:
            owned = replace(job, user=job.user or other_user or own_user)
            meaning = meaning_of(owned, zone, ws.now(), cron)
        except BadInput as error:
            review.bad += [] if job.is_commented else [BadLine(job.number, cause_of(error))]
            continue
        if job.is_commented:
            meaning.differences.insert(0, "It is commented out, so it stays off.")
        parked = job.is_commented or not (meaning.spec.when.cron or meaning.spec.when.every)
        facts = (source, meaning.spec, meaning.differences)
        review.candidates.append(
            candidate_for(ws, names, *facts, line=job.number, mail=meaning.mail, parked=parked)
        )
    review.bad.sort()
    review.candidates.sort(key=lambda each: each.line)
    if review.candidates:
        review.differences = crontab.differences + _shared_differences(
            ws, review, cron, crontab.jobs
        )
    return review


def _refusal(place: CrontabPlace, passed_over: str | None) -> BadInput | None:
    if not place.cron_reads_it:
        return BadInput(
            f"cron does not run {place.label} itself; name no file to take over your own"
            " crontab, or name a system crontab",
            field="take_over",
        )
    if passed_over:
        return BadInput(
            f"cron does not read {place.label} ({passed_over}), so its jobs would come back to"
            " life. If that is meant, import it with --on",
            field="take_over",
        )
    return None


def _was_misread(job: JobLine, stored: Spec, dialect: Dialect) -> bool:
    command, stdin, _ = job.identity
    if (stored.command, stored.job.stdin) == (command, stdin) != (job.command, job.stdin):
        return True
    lacks_local = stored.job.path == DEBIAN.path and "/usr/local/bin" in dialect.path
    return lacks_local and "PATH" not in job.variables


def _source(job: JobLine, user: str, seen: Counter[str]) -> str:
    """Cron runs a line as often as it stands there, so each repeat has its own source."""
    command, stdin, variables = job.identity
    work = (user, job.times.lower(), command, stdin, sorted(variables.items()))
    digest = sha256(ascii(work).encode()).hexdigest()[:16]
    source = f"{'commented' if job.is_commented else 'crontab'}:{digest}"
    seen[source] += 1
    return job.mark or source + (f".{seen[source]}" if seen[source] > 1 else "")


def _shared_differences(
    ws: Workspace, review: Review, cron: Dialect, jobs: list[JobLine]
) -> list[str]:
    found = []
    if not cron.vixie:
        found.append(f"As under {cron.label}, the runs of one job never overlap.")
    elif any("MAILTO" not in job.variables for job in jobs):
        found.append(
            "With no MAILTO, cron mails a job's output to its user. Here it is kept with the run"
            " and not mailed; `scheduler notify add` sends alerts."
        )
    if review.bad and cron.name in ("debian", "ubuntu"):
        found.append(
            "One bad line makes cron ignore a whole file, so it may have run none of these."
        )
    if any(job.user for job in jobs):
        found.append("Only a loop run by root can start a job as another user.")
    if len(all_hosts(ws)) > 1:
        found.append("Any of this store's hosts may run them; `scheduler edit --host` names one.")
    return found
