"""Schedules as people see them: with their status, their next run and their latest ones."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from heapq import merge
from itertools import groupby, islice
from typing import Literal, get_args

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.mute import Mute, Muted
from scheduler_tui.model.pause import PauseIndex
from scheduler_tui.model.reports.health import median
from scheduler_tui.model.run import FAILURES, Run, RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.status import Status, failures_shown, status_of
from scheduler_tui.timing.text.words import describe
from scheduler_tui.timing.zone_data import zone_rules
from scheduler_tui.workspace.reports.forecast import next_run
from scheduler_tui.workspace.reports.ordering import Order, ids_in_order
from scheduler_tui.workspace.workspace import Workspace

_PAGE = 100
_RAN: tuple[RunState, ...] = ("succeeded", "cancelled", *FAILURES)
# What people filter by: a status, or how its runs are going.
Condition = Status | Literal["running", "failing"]
CONDITIONS: tuple[Condition, ...] = (*reversed(get_args(Status)), "running", "failing")


@frozen
class Listed:
    schedule: Schedule
    status: Status
    status_reason: str | None
    when: str
    next_run: datetime | None
    # Newest first.
    recent: list[Run]
    # The latest that started: neither one that is queued, nor one skipped or missed.
    last_run: Run | None = None
    mute: Mute | None = None

    @property
    def failures(self) -> int:
        return failures_shown(self.schedule, self.status)

    @property
    def took(self) -> timedelta | None:
        """How long its latest run took, if that has ended."""
        run = self.last_run
        return run.duration(run.finished_at) if run and run.finished_at else None

    @property
    def current_run(self) -> Run | None:
        """A repeat's run that is paused at a wait does not count: it may wait for days."""
        runs = [run for run in (self.last_run, *self.recent) if run and not run.ended]
        if self.schedule.kind == "repeat":
            runs = [run for run in runs if run.state != "waiting"]
        return runs[0] if runs else None


class Lister:
    """Reads once what all schedules share, so make a new one for each look at the store."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._now = ws.now()
        self._pauses = PauseIndex(ws.store.pauses.ending_after(self._now))
        self._muted = Muted(ws.store.mutes.ending_after(self._now))
        self._retrying = ws.store.runs.retrying_schedules()

    @property
    def singled_out(self) -> set[int]:
        """The schedules whose status depends on a pause or a run of their own."""
        return set(filter(None, self._pauses.by_schedule)) | self._retrying

    def status(self, schedule: Schedule) -> tuple[Status, str | None]:
        pauses = self._pauses.of(schedule.id, schedule.environment)
        return status_of(schedule, pauses, schedule.id in self._retrying, self._now)

    def listed(self, schedule: Schedule, recent: int = 1) -> Listed:
        status, reason = self.status(schedule)
        pauses = self._pauses.of(schedule.id, schedule.environment)
        runs = self._ws.store.runs.find(RunFilter(schedule_id=schedule.id), recent)
        last = self._last_started(schedule, runs)
        try:
            zone_rules(schedule.spec.when.zone)
            when, coming = describe(schedule.spec.when), next_run(schedule, pauses, self._now)
        except Exception as error:  # A zone that the system has dropped, or a damaged row.
            return Listed(schedule, "held", unreadable(error), "?", None, runs, last)
        return Listed(
            schedule, status, reason, when, coming, runs, last, self._muted.over(schedule.id)
        )

    def _last_started(self, schedule: Schedule, recent: list[Run]) -> Run | None:
        if not recent or recent[0].started_at:
            return recent[0] if recent else None
        where = RunFilter(schedule_id=schedule.id, states=("running", "waiting", "retrying", *_RAN))
        return next((run for run in self._ws.store.runs.find(where, 5) if run.started_at), None)


def list_schedules(
    ws: Workspace,
    where: ScheduleFilter,
    *wanted: Condition,
    order: Order | None = None,
    limit: int | None = None,
) -> Iterator[Listed]:
    """With conditions, those that are in any of them."""
    lister, table = Lister(ws), ws.store.schedules
    parts = [_with_status(ws, lister, where, each) for each in wanted]
    schedules: Iterable[Schedule]
    if order:
        among = list(dict.fromkeys(each.id for part in parts for each in part)) if wanted else None
        ids = ids_in_order(ws, replace(where, deleted=None) if wanted else where, order, among)
        schedules = _read_in_pages(ws, ids[:limit])
    elif wanted:
        merged = merge(*parts, key=lambda each: (each.flow, each.name, each.id))
        schedules = (next(same) for _, same in groupby(merged, key=lambda each: each.id))
    else:
        schedules = table.each(where) if limit is None else table.find(where, limit)
    return map(lister.listed, islice(schedules, limit))


def _read_in_pages(ws: Workspace, ids: Sequence[int]) -> Iterator[Schedule]:
    for start in range(0, len(ids), _PAGE):
        yield from ws.store.schedules.several(ids[start : start + _PAGE])


def in_condition(ws: Workspace, wanted: Collection[Condition]) -> Callable[[Schedule], bool]:
    """Tells whether a schedule is in any of the conditions, by one look at the store."""
    return partial(_is_in, Lister(ws), _running(ws, wanted), wanted)


def _running(ws: Workspace, wanted: Collection[Condition]) -> set[int | None]:
    going = ws.store.runs.each(RunFilter(states=("running",))) if "running" in wanted else ()
    return {run.schedule_id for run in going}


def _is_in(
    lister: Lister, running: set[int | None], wanted: Collection[Condition], schedule: Schedule
) -> bool:
    failing = "failing" in wanted and schedule.failure_streak > 0
    return failing or schedule.id in running or lister.status(schedule)[0] in wanted


def ids_in_condition(
    ws: Workspace, where: ScheduleFilter, wanted: Collection[Condition]
) -> list[int]:
    """Of those in any of the conditions. Of schedules that are alike, only one is read.

    So one whose settings are damaged is taken for a sound one, until a loop has held it.
    """
    lister, table = Lister(ws), ws.store.schedules
    running, unlike = _running(ws, wanted), lister.singled_out
    verdicts: dict[str, bool] = {}

    def is_wanted(id: int, status_key: str) -> bool:
        if id in unlike or status_key not in verdicts:
            if (schedule := table.get(id)) is None:
                return False
            verdict = _is_in(lister, running, wanted, schedule)
            if id in unlike or schedule.spec.fault:
                return verdict
            verdicts[status_key] = verdict
        return verdicts[status_key]

    return [id for id, key in table.status_keys(where) if id in running or is_wanted(id, key)]


def _with_status(
    ws: Workspace, lister: Lister, where: ScheduleFilter, status: Condition
) -> Iterator[Schedule]:
    table = ws.store.schedules
    if status in ("running", "failing"):
        return _read_in_pages(ws, ids_in_condition(ws, where, [status]))
    if status == "deleted":
        where = replace(where, deleted=True)
    else:
        where = replace(where, finished=status == "finished")
    if status == "held":
        # Damage shows only when a schedule is read, and this is how a person looks for it.
        likely = table.each(where)
    else:
        likely = _read_in_pages(ws, ids_in_condition(ws, where, [status]))
    return (each for each in likely if lister.status(each)[0] == status)


def typical_duration(ws: Workspace, schedule_id: int) -> timedelta | None:
    return typical_durations(ws, [schedule_id]).get(schedule_id)


def typical_durations(ws: Workspace, schedule_ids: Collection[int]) -> dict[int, timedelta]:
    """The median of each one's last ten successes."""
    latest = ws.store.runs.latest_durations(schedule_ids, 10)
    return {
        id: timedelta(microseconds=median(filter(None, durations)))
        for id, durations in latest.items()
        if any(durations)
    }


def unreadable(error: Exception) -> str:
    return f"its settings cannot be used ({error})"
