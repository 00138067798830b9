"""Reads the week from the store a little at a time, so that keys are answered meanwhile."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from time import monotonic

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.reports.outside import OutsideJob
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.reports.listings import in_condition, typical_duration
from scheduler_tui.workspace.reports.selections import (
    pauses_after,
    schedules_by_id,
    schedules_due,
    select_changes,
    select_runs,
    select_schedules,
)
from scheduler_tui.workspace.reports.week import WEEK, Week
from scheduler_tui.workspace.reports.week_load import Load
from scheduler_tui.workspace.workspace import Workspace
from screens.widgets.query import Query

# More changes than this at once are not taken in one by one.
_FEW_CHANGES = 50
# Reading afresh takes no more than this share of the time.
_SHARE = 0.005
_SCREENFUL = 40


class Survey:
    """One reading of the week. `week` is None until it is counted, and `load` until weighed."""

    def __init__(
        self, ws: Workspace, zone: str, typed: str, outside: Sequence[OutsideJob] = ()
    ) -> None:
        self._ws = ws
        self._outside = outside
        self._now = ws.now()
        self._pauses = pauses_after(ws, self._now)
        self._question = zone, typed
        self._query = query = Query.read(typed)
        self._where = query.schedules(ws, ScheduleFilter(finished=False))
        self._has_status = in_condition(ws, query.conditions()) if query.status else None
        self._seen_change = max((each.id for each in self._changes(1)), default=0)
        self._durations: dict[int, timedelta | None] = {}
        self._steps: Iterator[None] | None = self._count()
        self._spent = 0.0
        self._rested_from = monotonic()
        # A small store's week is read whole before the first drawing.
        self.is_small = not select_schedules(ws, self._where).page(1, _SCREENFUL)
        self.failed = False
        self.week: Week | None = None
        self.load: Load | None = None

    @property
    def done(self) -> bool:
        return self._steps is None

    @property
    def rested(self) -> bool:
        """Whether another reading is affordable. That of a small store always is."""
        waited = monotonic() - self._rested_from
        return self.done and self._spent < max(0.05, waited * _SHARE)

    def answers(self, zone: str, typed: str) -> bool:
        return self._question == (zone, typed)

    def glimpse(self) -> Week:
        """Enough for a first screen: the schedules that are due soonest."""
        week = self._new_week()
        if self._query == Query():
            for schedule in schedules_due(self._ws, self._now + WEEK, _SCREENFUL):
                week.add(schedule)
        list(week.arrange())
        return week

    def work(self, seconds: float) -> None:
        began = monotonic()
        steps, self._steps = self._steps, None
        try:
            for _ in steps or ():
                if monotonic() - began > seconds:
                    self._steps = steps
                    break
        except SchedulerError:
            self.failed = True
            raise
        self._rested_from = monotonic()
        self._spent += self._rested_from - began

    def take_in_changes(self) -> bool:
        """Brings the week up to date with what people did. False if only a new reading can."""
        if pauses_after(self._ws, self._now) != self._pauses:
            return False
        changes = [each for each in self._changes(_FEW_CHANGES) if each.id > self._seen_change]
        if self.week is None or not changes:
            return True
        is_plain = self._query == Query() and all(each.schedule_id for each in changes)
        if len(changes) == _FEW_CHANGES or not is_plain:
            return False
        for schedule in schedules_by_id(
            self._ws, list({each.schedule_id or 0 for each in changes})
        ):
            self.week.replace(schedule)
        self._seen_change = changes[0].id
        self._steps = self._weigh(self.week)
        return True

    def is_behind(self, now: datetime) -> bool:
        """Whether its first line has passed."""
        week = self.week
        day = week and next((each for each in week.days if each.lines), None)
        return bool(week and day and week.entry(day, 0).at <= now)

    def _changes(self, limit: int) -> list[Change]:
        return select_changes(self._ws, ChangeFilter()).first(limit)

    def _new_week(self) -> Week:
        return Week(self._now, self._question[0], self._pauses)

    def _count(self) -> Iterator[None]:
        week, ws, where = self._new_week(), self._ws, self._where
        for schedule in select_schedules(ws, where).each():
            if self._has_status is None or self._has_status(schedule):
                week.add(schedule)
            yield
        waiting = RunFilter(states=("waiting",), search=where.search, environment=where.environment)
        for run in () if self._query.status else select_runs(ws, waiting).each():
            if where.flows is None or run.spec.flow in where.flows:
                week.add(run)
            yield
        # They have no status, tag or environment, so only a text can match one.
        text = (where.search or "").casefold()
        is_plain = not self._query.status and where == ScheduleFilter(
            finished=False, search=where.search
        )
        for job in self._outside if is_plain else ():
            if text in f"{job.name} {job.kind}".casefold():
                week.add(job)
            yield
        yield from week.arrange()
        self.week = week
        yield from self._weigh(week)

    def _weigh(self, week: Week) -> Iterator[None]:
        load = Load(week)
        yield from load.work(self._duration)
        self.load = load

    def _duration(self, schedule_id: int) -> timedelta | None:
        if schedule_id not in self._durations:
            self._durations[schedule_id] = typical_duration(self._ws, schedule_id)
        return self._durations[schedule_id]
