"""Moves jobs from their runner to us and back, so that exactly one of the two fires each minute.

Cron reads its tables and starts its jobs just after each minute begins, and a schedule that is
turned on or off counts from that moment. So the place and the store must both change in the
middle of one and the same minute.
"""

import os
import shlex
import signal
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TypeVar

from scheduler_tui.engine.service.install import installed_service
from scheduler_tui.errors import Conflict, NotAllowed, SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.importers.place import WRITE_SECONDS, Place, unix_user
from scheduler_tui.importers.review import PART, Candidate, Review, import_jobs, imported_as
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.reports.selections import select_changes, select_schedules
from scheduler_tui.workspace.schedules.edits import change_schedule
from scheduler_tui.workspace.schedules.enable import changeable
from scheduler_tui.workspace.schedules.unfinished_handovers import (
    Move,
    moving,
    set_unfinished,
    unfinished_at,
)
from scheduler_tui.workspace.workspace import Workspace

Result = TypeVar("Result")
Wait = Callable[[float], None]

_FIRST_SAFE_SECOND = 5
_LAST_SAFE_SECOND = 60 - WRITE_SECONDS - 2
_MOST_SKEW = 20


@frozen
class HandedBack:
    schedules: list[Schedule]
    notes: list[str]
    backup: Path | None


def runs_unattended(ws: Workspace) -> bool:
    return any(host.mode == "daemon" for host in running_loops(ws)) or bool(installed_service(ws))


def take_over_refusal(ws: Workspace, review: Review) -> SchedulerError | None:
    if review.refusal:
        return review.refusal
    if not runs_unattended(ws):
        return Conflict(
            "nothing would run the jobs. First `scheduler service install`,"
            " or start `scheduler daemon --detach`",
            field="take_over",
        )
    users = {each.spec.job.user for each in review.candidates if not each.parked}
    if os.geteuid() != 0 and users - {None, unix_user()}:
        return NotAllowed("only root can run other users' jobs", field="take_over")
    return None


def take_over(
    ws: Workspace, review: Review, candidates: Sequence[Candidate], wait: Wait = time.sleep
) -> tuple[list[tuple[Candidate, Schedule]], Path | None]:
    """Returns what it added or turned on, and the place's backup."""
    if refusal := take_over_refusal(ws, review):
        raise refusal
    # A finished schedule would not stand in for its line.
    candidates = [each for each in candidates if not (each.existing and each.existing.finished_at)]
    place, earlier = review.place, unfinished_at(ws, review.place.key)
    # A parked job never runs there, so it stays as it is.
    moved = [each for each in candidates if not each.parked]
    sources = list(dict.fromkeys(each.mark for each in moved))
    others = {each.mark for each in review.candidates}.difference(sources)
    left = sorted(others.intersection(earlier.sources)) if earlier else []
    rest = replace(earlier, sources=left) if earlier and left else None
    if not moved:
        if earlier and earlier.place == place.key:
            set_unfinished(ws, place.key, rest)
        return import_jobs(ws, candidates), None
    after = place.taken(review.content, {each.mark: each.line for each in moved})
    again = ["import", *review.again, *(["--skip-bad"] if review.bad else [])]
    # After what names the place, and before the other flags.
    again.insert(again.index("--zone") if "--zone" in again else len(again), "--take-over")
    move = _move("take-over", place, [*sources, *left], "nowhere", again)
    switch = _Switch(ws, place, review.content, lambda: after, move, rest)
    return switch.make(lambda: import_jobs(ws, candidates, on=True), wait)


def hand_back(
    ws: Workspace, place: Place, wait: Wait = time.sleep, just_off: Collection[int] = ()
) -> HandedBack:
    """Gives the place its jobs again, and turns their schedules off. Missed runs stay missed.

    `just_off` are those that have this moment gone to other places, which may have the same line.
    """
    before = place.read()
    notes, marks = list[str](), place.marks(before)
    known, parts = dict[str, Schedule](), _parts(ws) if marks else {}
    earlier = unfinished_at(ws, place.key)
    unfinished = earlier.sources if earlier else []
    sources = set(unfinished)

    def schedules_of(source: str) -> list[Schedule]:
        """Those that are on come first."""
        sources = (source, *sorted(parts.get(source, ())))
        found = (imported_as(ws, each, deleted=None) for each in sources)
        return sorted(filter(None, found), key=lambda each: not _is_on(each))

    for source, stays in marks.items():
        schedule = next(iter(schedules_of(source)), None)
        if source in unfinished or (schedule and (_is_on(schedule) or schedule.id in just_off)):
            sources.add(source)
            notes += _lost_in_handing_back(ws, place, schedule) if schedule else []
        elif not (schedule and schedule.kind == "once" and schedule.fired_through):
            cause = f"{schedule.ref} is not on" if schedule else "this store does not have it"
            notes.append(f"{stays}, since {cause}.")
    if not (sources or earlier):
        return HandedBack([], notes, None)

    def turn_off_all() -> list[Schedule]:
        # Runs that are queued stay so: they are for minutes that cron has let pass.
        found = {source: schedules_of(source) for source in sorted(sources)}
        known.update({source: each[0] for source, each in found.items() if each})
        return [
            change_schedule(ws, changeable(ws, each.id), "off", off=True)
            for each in chain(*found.values())
            if _is_on(each)
        ]

    again = ["export", "--hand-back", *place.naming]
    move = _move("hand-back", place, sorted(sources), "twice", again)
    switch = _Switch(ws, place, before, lambda: place.given_back(before, sources, known), move)
    schedules, backup = switch.make(turn_off_all, wait)
    return HandedBack(schedules, notes, backup)


def _parts(ws: Workspace) -> dict[str, set[str]]:
    """The sources of the schedules that each job was split into."""
    found: dict[str, set[str]] = {}
    for schedule in select_schedules(ws, ScheduleFilter(kinds=("repeat",))).each():
        if PART in (source := schedule.source or ""):
            found.setdefault(source.partition(PART)[0], set()).add(source)
    return found


def _move(kind: str, place: Place, sources: list[str], result: str, again: list[str]) -> Move:
    what = place.key or f"the crontab of {unix_user() or os.geteuid()}"
    trouble = f"the {kind} of {what} was cut short, so its jobs may run {result}"
    return Move(sources, place.key, trouble, f"finish it with `scheduler {shlex.join(again)}`")


def _is_on(schedule: Schedule) -> bool:
    return schedule.is_live and not schedule.off


def _lost_in_handing_back(ws: Workspace, place: Place, schedule: Schedule) -> list[str]:
    notes = []
    changes = select_changes(ws, ChangeFilter(schedule_id=schedule.id)).each()
    if any(change.action in ("edit", "restore") for change in changes):
        notes.append(f"{schedule.ref} was edited here; {place.runner} gets it as it was before.")
    if schedule.delay and schedule.next_at and schedule.next_at <= ws.now():
        notes.append(f"{schedule.ref} was waiting out its jitter; that one run is left out.")
    elif schedule.next_at and schedule.next_at == schedule.extra_run and not schedule.when.at_boot:
        notes.append(f"{schedule.ref} still owed a run from before its take-over; it is left out.")
    return notes


@frozen
class _Switch:
    """A place's new content and a change to the store, of which both happen or neither."""

    ws: Workspace
    place: Place
    before: bytes
    # Asked after the change to the store, on which it may depend.
    after: Callable[[], bytes]
    move: Move
    # What remains of an earlier move that was cut short.
    rest: Move | None = None

    def make(self, change: Callable[[], Result], wait: Wait) -> tuple[Result, Path]:
        while True:
            if seconds := _until_safe(self.ws):
                wait(seconds)
            if self.place.read() != self.before:
                raise Conflict(f"{self.place.label} was changed meanwhile; try again")
            try:
                with _undisturbed(), ExitStack() as locks:
                    return self._write_both(change, locks)
            except _TooLate:
                continue

    def _write_both(self, change: Callable[[], Result], locks: ExitStack) -> tuple[Result, Path]:
        ws, backup = self.ws, None
        earlier = unfinished_at(ws, self.place.key)
        try:
            with ws.transaction() as now:
                result = change()
                if _until_safe(ws) or now.timestamp() // 60 != ws.clock().timestamp() // 60:
                    raise _TooLate
                backup = self._back_up(now)
                locks.enter_context(moving(ws))
                set_unfinished(ws, self.place.key, self.move)
                self.place.write(self.after())
        except BaseException:
            if backup:
                self._put_back(backup)
                set_unfinished(ws, self.place.key, earlier)
            raise
        set_unfinished(ws, self.place.key, self.rest)
        return result, backup

    def _back_up(self, now: datetime) -> Path:
        folder = self.ws.spool.crontab_backups
        ending = ".crontab" if self.place.runner == "cron" else f".{self.place.runner}"
        try:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            descriptor, name = tempfile.mkstemp(ending, f"{now:%Y%m%d-%H%M%S}-", folder)
            with open(descriptor, "wb") as file:
                file.write(self.before)
                file.flush()
                os.fsync(descriptor)
        except OSError as error:
            raise SchedulerError(f"no backup can be made in {folder}: {error.strerror}") from None
        return Path(name)

    def _put_back(self, backup: Path) -> None:
        try:
            if self.place.read() != self.before:
                self.place.write(self.before)
        except SchedulerError as error:
            raise SchedulerError(
                f"the schedules are as they were, but {self.place.label} may not be ({error})."
                f" Run this command again, or put back {backup}"
            ) from None


class _TooLate(Exception):
    """The store took so long that the minute is nearly over."""


def _until_safe(ws: Workspace) -> float:
    """Cron goes by this machine's clock, and a shared store by its server's."""
    skew = ws.skew()
    if abs(skew) > _MOST_SKEW:
        raise Conflict(f"this machine's clock is {abs(skew):.0f}s off the store's; set it right")
    earlier = (ws.clock().timestamp() - max(skew, 0)) % 60
    safe = _FIRST_SAFE_SECOND <= earlier < _LAST_SAFE_SECOND - abs(skew)
    return 0 if safe else (_FIRST_SAFE_SECOND - earlier) % 60 + 0.01


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Ctrl+C and a dropped login wait until both writes are over."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
