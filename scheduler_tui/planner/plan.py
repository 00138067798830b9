"""A plan: the store as a snapshot has it, with the changes that have been decided so far."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.event import Event, EventKind
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.pause import Pause, pauses_of
from scheduler_tui.model.plans.snapshot import Snapshot
from scheduler_tui.model.plans.writes import Edits, Writes
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Holder
from scheduler_tui.model.spec import Spec
from scheduler_tui.model.starts.triggers import Arrival
from scheduler_tui.model.task import Attempt, Place, Task, telling_attempt

Part = TypeVar("Part", Task, Attempt)


@frozen(kw_only=True)
class Context:
    """What the planner needs besides the rows that it changes."""

    host: str
    max_ahead: timedelta
    # The version that a run of these settings would begin with, and one by its flow and number.
    version_for: Callable[[Spec], FlowVersion]
    version: Callable[[str, int], FlowVersion]
    # The last so many bytes that an attempt printed.
    output: Callable[[Attempt, int], str]
    # The first so many of a schedule's files that have had no run.
    arrivals: Callable[[Schedule, int], list[Arrival]]
    # The ids of a schedule's runs that were queued before this plan.
    queued: Callable[[int], list[int]]
    # Letters and digits that no other store will come up with.
    random_word: Callable[[], str]
    is_enforced: Callable[[], bool] = lambda: False
    # A `tick` fires nothing that is due after this.
    horizon: datetime | None = None


class Plan:
    def __init__(self, snapshot: Snapshot, context: Context, now: datetime) -> None:
        self.snapshot = snapshot
        self.context = context
        self.now = now
        self.writes = Writes()
        # Events that the rules have yet to hear of, each with its run as it was then.
        self.unheard: list[tuple[Event, Run | None]] = []
        # Tasks that this plan has given a due time, so that it can start them too.
        self.newly_due: list[Task] = []
        # `remind` steps. Booking makes a schedule, which needs the whole store's lock.
        self.to_book: list[Task] = []
        # The latest success of each schedule that keeps no log. Its earlier ones can go.
        self.unlogged: dict[int, int] = {}
        # Set on a second try, if the store may be refusing a run that a rule calls for.
        self.rule_runs_refused: str | None = None
        self._open_tasks: dict[int, dict[int, Task]] = {}
        self._steps: dict[int, dict[int, Task]] = {}
        self._just_ended: dict[int, Attempt] = {}
        self._holders: dict[str, dict[int, Holder]] = {}
        self._lines: dict[str, list[Place]] = {}

    def may_change(self, schedule_id: int | None) -> bool:
        locks = self.snapshot.locks
        return locks is None or schedule_id is None or schedule_id in locks.schedules

    def may_take_from(self, pool: str) -> bool:
        return self.snapshot.locks is None or pool in self.snapshot.locks.pools

    def schedule(self, id: int | None) -> Schedule | None:
        if id is None:
            return None
        return self.writes.schedules.rows.get(id) or self.snapshot.schedules[id]

    def change_schedule(self, schedule: Schedule, /, **facts: Any) -> Schedule:
        assert self.may_change(schedule.id), "the schedule is not locked"
        return self.writes.schedules.change(schedule, facts)

    def wake(self, schedule: Schedule | None) -> None:
        """If successes or files have set it off, the next pass fires it."""
        if schedule and schedule.triggered_at and schedule.armed:
            due_at = min(self.now, self.context.horizon or self.now)
            self.change_schedule(schedule, due_at=due_at, parked=False)

    def pauses_of(self, about: Schedule | Run, since: datetime) -> list[Pause]:
        """Those that apply to it and end after `since`."""
        id = about.schedule_id if isinstance(about, Run) else about.id
        return pauses_of(self.snapshot.pauses_ending_after(since), id, about.environment)

    def find_run(self, id: int) -> Run | None:
        return self.writes.runs.rows.get(id) or self.snapshot.runs[id]

    def run(self, id: int) -> Run:
        """For one that must be there, as the run of a task is."""
        run = self.find_run(id)
        assert run, "the run is gone"
        return run

    def add_run(self, run: Run) -> Run:
        self._open_tasks[run.id], self._steps[run.id] = {}, {}
        return self.writes.runs.add(run)

    def change_run(self, run: Run, /, **facts: Any) -> Run:
        return self.writes.runs.change(run, facts)

    def open_tasks(self, run_id: int) -> dict[int, Task]:
        """By id. Only `tasks.py` changes what this gives."""
        if run_id not in self._open_tasks:
            self._open_tasks[run_id] = {
                each.id: each for each in self.snapshot.tasks[run_id] if not each.finished_at
            }
        return self._open_tasks[run_id]

    def steps(self, run_id: int) -> dict[int, Task]:
        """The task of each step that has one, open or ended, by the step's index."""
        changed = self.writes.tasks.rows
        return {step: changed.get(task.id, task) for step, task in self._steps_of(run_id).items()}

    def _steps_of(self, run_id: int) -> dict[int, Task]:
        """As they were read or made. They are kept apart, as a plan may hold thousands of items."""
        if run_id not in self._steps:
            tasks = self.snapshot.tasks[run_id]
            self._steps[run_id] = {task.step: task for task in tasks if not task.item}
        return self._steps[run_id]

    def add_task(self, task: Task) -> None:
        """Only for `tasks.py`."""
        self.writes.tasks.add(task)
        if not task.item:
            self._steps_of(task.run_id)[task.step] = task

    def ended_items(self, run_id: int, step: int) -> list[Task]:
        tasks = self._of_run(run_id, self.snapshot.ended_items, self.writes.tasks)
        own = (task for task in tasks if task.step == step and task.item and task.finished_at)
        return sorted(own, key=lambda task: task.item)

    def attempts(self, run_id: int) -> list[Attempt]:
        """Oldest first."""
        attempts = self._of_run(run_id, self.snapshot.attempts, self.writes.attempts)
        return [each for each in attempts if each.id not in self.writes.removed_attempts]

    def _of_run(self, id: int, read: Mapping[int, list[Part]], edits: Edits[Part]) -> list[Part]:
        is_new = id in self.writes.runs.rows and id not in self.writes.runs.changes
        rows = {} if is_new else {row.id: row for row in read[id]}
        rows.update((row.id, row) for row in edits.rows.values() if row.run_id == id)
        return list(rows.values())

    def add_attempt(self, attempt: Attempt) -> Attempt:
        return self.writes.attempts.add(attempt)

    def change_attempt(self, attempt: Attempt, /, **facts: Any) -> Attempt:
        changed = self._just_ended[attempt.run_id] = self.writes.attempts.change(attempt, facts)
        return changed

    def output_of(self, run: Run, size: int) -> str:
        """The end of what was printed by the attempt that failed it, or else by its latest."""
        # A command's is the one that has just ended, which spares a read.
        attempt = None if run.version else self._just_ended.get(run.id)
        if attempt is None and run.started_at:
            attempt = telling_attempt(run, self.attempts(run.id))
        return self.context.output(attempt, size) if attempt and attempt.output_bytes != 0 else ""

    def holders(self, key: str) -> dict[int, Holder]:
        """Who is in each slot that is taken. Only `slots.py` changes what this gives."""
        if key not in self._holders:
            self._holders[key] = dict(self.snapshot.holders[key])
        return self._holders[key]

    def line(self, key: str) -> list[Place]:
        """The tasks that wait for the key's slots. Only `tasks.py` changes what this gives."""
        if key not in self._lines:
            self._lines[key] = list(self.snapshot.lines[key])
        return self._lines[key]

    def add_event(
        self,
        kind: EventKind,
        message: str,
        about: Schedule | Run | None = None,
        streak: int = 0,
        *,
        keep: bool = True,
    ) -> None:
        """An event that is not kept stays out of the log, but rules still hear of it."""
        run = about if isinstance(about, Run) else None
        event = Event(
            kind=kind,
            at=self.now,
            message=mask_credentials(message),
            schedule_id=run.schedule_id if run else about.id if about else None,
            subject=about.name if about else None,
            qualifier=about.qualifier if about else None,
            run_id=run.id if run else None,
            streak=streak,
        )
        if keep:
            self.writes.events.append(event)
        self.unheard.append((event, run))
