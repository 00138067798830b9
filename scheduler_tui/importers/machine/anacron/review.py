"""An anacrontab's jobs as the schedules that they would become."""

from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from hashlib import sha256
from typing import Any

from scheduler_tui.errors import BadInput, Conflict
from scheduler_tui.formats.files.input_files import STANDARD_INPUT
from scheduler_tui.importers.crontab.dialects import CRONIE
from scheduler_tui.importers.crontab.lines import JobLine
from scheduler_tui.importers.crontab.meaning import Meaning, meaning_of
from scheduler_tui.importers.machine.anacron.syntax import SETTINGS, Entry, Plan, parse_anacrontab
from scheduler_tui.importers.machine.anacron.table import AnacronTable
from scheduler_tui.importers.place import BadLine
from scheduler_tui.importers.review import Names, Review, candidate_for
from scheduler_tui.importers.systemd.timers import SYSTEMD_PATH
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.starts.backlog import INSTANT
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.timing.zones import find_zone
from scheduler_tui.workspace.schedules.unfinished_handovers import unfinished_at
from scheduler_tui.workspace.workspace import Workspace

# Its variables and its mail are as under cronie.
_ANACRON = replace(CRONIE, label="anacron", path=SYSTEMD_PATH, knows=("RANDOM_DELAY", "7"))
_DIFFERENCES = [
    "Anacron runs a job at its first chance of the day. Here that is a fixed time, and a missed"
    " run is made up as soon as a loop runs, at any hour and on battery too.",
    "Anacron runs its jobs one after another. Here they may overlap, unless they share a --pool.",
]


def review_anacrontab(
    ws: Workspace, table: AnacronTable, zone: str | None = None, names: Names | None = None
) -> Review:
    """Writes nothing."""
    zone, names = find_zone(zone) if zone else table.machine.zone, names or Names(ws)
    again = ["anacrontab", table.key, *table.machine.naming, "--zone", zone]
    review = Review(table, table.read(), again)
    with located(table.label):
        entries, review.bad = parse_anacrontab(review.content)
    if table.path == STANDARD_INPUT:
        review.refusal = BadInput("name the file that anacron reads", field="take_over")
    move, seen, now = unfinished_at(ws, table.key), Counter[str](), ws.now()
    for entry in entries:
        source = _source(entry, seen)
        if entry.mark and not (move and entry.mark in move.sources):
            review.taken_over += 1
            continue
        plan = table.plan(entry, now, zone)
        try:
            meaning = _meaning(entry, plan, "root" if table.is_the_machines else None, zone, now)
        except BadInput as error:
            review.bad.append(BadLine(entry.number, str(error)))
            continue
        facts = (source, meaning.spec, meaning.differences)
        candidate = candidate_for(ws, names, *facts, line=entry.number, mail=meaning.mail)
        if table.is_the_machines:
            check = partial(_require_no_run, table, entry, zone, table.last_run(entry, now, zone))
            candidate = replace(candidate, done_through=plan.first - INSTANT, left_off=check)
        review.candidates.append(replace(candidate, owed=bool(plan.owed)))
    review.bad.sort()
    review.differences = list(_DIFFERENCES)
    if not table.is_the_machines:
        review.differences.append("When these jobs last ran is unknown, so each starts afresh.")
    if any("MAILTO" not in entry.variables for entry in entries):
        review.differences.append("With no MAILTO, output is kept with the run and not mailed.")
    return review


def _require_no_run(
    table: AnacronTable, entry: Entry, zone: str, last: date | None, now: datetime
) -> dict[str, Any]:
    """Anacron may begin at any moment, such as while a take-over waits for its second."""
    if table.last_run(entry, now, zone) != last:
        raise Conflict(f"anacron has just begun {entry.name}; try again")
    return {}


def _meaning(entry: Entry, plan: Plan, user: str | None, zone: str, now: datetime) -> Meaning:
    variables = {name: value for name, value in entry.variables.items() if name not in SETTINGS}
    variables["RANDOM_DELAY"] = entry.variables.get("RANDOM_DELAY", "").partition("#")[0].strip()
    if entry.variables.get("NO_MAIL_OUTPUT"):
        variables.pop("MAILTO", None)
    wall = wall_time(plan.first, zone)
    times, identity = f"{wall.minute} {wall.hour} * * *", (entry.command, None, variables)
    line = JobLine(entry.number, times, user, entry.command, None, variables, identity)
    meaning = meaning_of(line, zone, now, _ANACRON)
    name = f"job-{entry.name}" if entry.name.isdigit() else entry.name
    typed = {"name": name, "missed": "latest", "overlap": "skip", "unset_var": "RANDOM_DELAY"}
    if entry.period.days != 1:
        typed |= {"every": entry.period.words, "start": plan.first.isoformat()}
    if plan.owed:
        meaning.differences.append("It is overdue, so it runs as soon as the import turns it on.")
    return replace(meaning, spec=build_spec(typed | {"cwd": "/"}, now, Origin("/"), meaning.spec))


def _source(entry: Entry, seen: Counter[str]) -> str:
    work = (entry.name, tuple(entry.period), entry.command, sorted(entry.variables.items()))
    digest = sha256(ascii(work).encode()).hexdigest()[:16]
    seen[digest] += 1
    return entry.mark or f"anacron:{digest}" + (f".{seen[digest]}" if seen[digest] > 1 else "")
