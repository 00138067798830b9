"""Another program's jobs as the schedules that they would become, and their import."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.crontab.dialects import DEBIAN
from scheduler_tui.importers.place import BadLine, Place
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.fields.spec_fields import Fields
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import authorize_in
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.reports.selections import name_holder, select_schedules
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.edits import add_schedule, change_schedule
from scheduler_tui.workspace.schedules.enable import changeable
from scheduler_tui.workspace.workspace import Workspace

_BAD_LINES_SHOWN = 20
# Where one job became several schedules, this follows its source in each of theirs.
PART = "+part:"


@frozen
class Candidate:
    # 0 for a job that is no line of a file.
    line: int
    # Derived from the job's content, so it finds the schedule even after a rename.
    source: str
    spec: Spec
    mail: Fields | None
    differences: list[str]
    # What an earlier import made of it.
    existing: Schedule | None
    # It does not run where it is, as when its date never comes, so it stays off here too.
    parked: bool = False
    # Its runner has already done the work of the times up to this one.
    done_through: datetime | None = None
    # Its runner was about to make up for a missed run.
    owed: bool = False
    # Asked at the moment of turning it on: the schedule's facts that say where its runner stands.
    left_off: Callable[[datetime], dict[str, Any]] | None = None

    @property
    def mark(self) -> str:
        """What its place knows it by."""
        return self.source.partition(PART)[0]


@dataclass
class Review:
    place: Place
    content: bytes
    # The words after `scheduler import` that make this review again.
    again: list[str]
    candidates: list[Candidate] = field(default_factory=list)
    bad: list[BadLine] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    taken_over: int = 0
    # How many of its jobs are commented out.
    commented: int = 0
    # To be said even if nothing is imported.
    warnings: list[str] = field(default_factory=list)
    # Why its jobs cannot be taken over.
    refusal: SchedulerError | None = None
    # The name of the cron that it was read as, if it is a crontab.
    dialect: str | None = None

    def require_readable(self) -> None:
        if self.bad:
            lines = [str(line) for line in self.bad[:_BAD_LINES_SHOWN]]
            more = ["…"] if self.bad[_BAD_LINES_SHOWN:] else []
            summary = (
                f"{counted(len(self.bad), 'line')} of {self.place.label} cannot be read, so nothing"
                " was imported. Fix that, or import the rest with --skip-bad."
            )
            raise BadInput("\n".join([summary, *lines, *more]))


def import_jobs(
    ws: Workspace, candidates: Iterable[Candidate], *, on: bool = False
) -> list[tuple[Candidate, Schedule]]:
    """All or none. Returns those that it added or turned on."""
    done = []
    with ws.transaction() as now:
        for candidate in candidates:
            schedule = imported_as(ws, candidate.source)
            goes_on = on and not candidate.parked
            # Its runner has seen to every minute so far, even one that a jitter reaches back to.
            is_handed = goes_on and candidate.spec.when.kind != "once"
            handed = {"fired_through": max(now, candidate.done_through or now)} if is_handed else {}
            if is_handed and candidate.left_off:
                handed |= candidate.left_off(now)
            if schedule is None or (goes_on and schedule.off):
                # A missing change reference is no fault of the line, and must keep its field.
                authorize_in(ws, (schedule or candidate).spec.env)
            with located(f"line {candidate.line}" if candidate.line else candidate.spec.name):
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
                if goes_on and candidate.owed:
                    run_now(ws, schedule.id)
            done.append((candidate, schedule))
    return done


def candidate_for(
    ws: Workspace,
    names: "Names",
    source: str,
    spec: Spec,
    differences: list[str],
    *,
    line: int = 0,
    mail: Fields | None = None,
    parked: bool = False,
) -> Candidate:
    """With a free name, or else as an earlier import left it."""
    existing = imported_as(ws, source)
    spec = existing.spec if existing else replace(spec, name=names.free(spec))
    return Candidate(line, source, spec, mail, differences, existing, parked)


def imported_as(ws: Workspace, source: str, *, deleted: bool | None = False) -> Schedule | None:
    where = ScheduleFilter(source=source, deleted=deleted, newest_first=True)
    return next(iter(select_schedules(ws, where).first(1)), None)


class Names:
    """Hands out names that neither the store nor an earlier line has."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._given: set[str] = set()
        self._tried = Counter[str]()

    def free(self, spec: Spec) -> str:
        at_boot = spec.when.at_boot and not spec.when.after_boot and "boot" not in spec.name
        name = stem = f"{spec.name}-at-boot" if at_boot else spec.name
        while name in self._given or name_holder(self._ws, name):
            self._tried[stem] += 1
            name = f"{stem}-{self._tried[stem] + 1}"
        self._given.add(name)
        return name
