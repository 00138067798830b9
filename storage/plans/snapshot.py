"""The planner's view of the store. It reads a row when it is first asked for, or ahead of that.

With one row come the others of its kind that the plan may want, so round trips stay few.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import TypeVar

from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.snapshot import Locks, Snapshot
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import pool_of
from scheduler_tui.model.task import Attempt, Place, Task
from scheduler_tui.model.team.people import Environment, Team
from storage.codecs import instant
from storage.plans.ids import ids_for
from storage.tables.catalog import Tables
from storage.trip import Row, Trip

Key = TypeVar("Key")
Value = TypeVar("Value")

LINE = "SELECT planned_at, run_id, id, waits_for FROM tasks WHERE waits_for"
# Only as many as the pool has slots can be served, however long its line is. One more tells
# whether it goes on.
POOL_LINE = (
    f"{LINE} = ? ORDER BY planned_at, run_id, id"
    " LIMIT 1 + COALESCE((SELECT slots FROM pools WHERE name = ?), 1)"
)


class Lookup(dict[Key, Value]):
    def __init__(self, read: Callable[[Key], Value]) -> None:
        self._read = read
        self._told = 0

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._read(key)
        return value

    def lacking(self, keys: Iterable[Key | None]) -> list[Key]:
        return [key for key in set(keys) if key is not None and key not in self]

    def newly_read(self) -> list[Value]:
        """Since the last call. Going through all at each read would cost their number squared."""
        count, self._told = len(self) - self._told, len(self)
        return list(islice(reversed(self.values()), count))


class Reader:
    """Holds what has been read, so that a pass can fill it ahead."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.schedules = Lookup(self._schedule)
        self.runs = Lookup(self._run)
        self.tasks = Lookup(self._tasks)
        self._attempts = Lookup(self._attempts_of)
        self.holders = Lookup(tables.slots.taken)
        self.lines = Lookup(self._line)
        self.pool_sizes = Lookup(tables.pools.size_of)
        self.rules = Lookup(tables.rules.only_of)
        self.mutes = Lookup(tables.mutes.only_of)
        self.ids = ids_for(tables.database)
        self.team: Team | None = None
        self.environments: dict[str, Environment] = {}
        self.pauses: list[Pause] = []
        self.pauses_since: datetime | None = None

    def snapshot(self, locks: Locks | None = None) -> Snapshot:
        tables = self._tables
        return Snapshot(
            schedules=self.schedules,
            runs=self.runs,
            tasks=self.tasks,
            ended_items=Lookup(tables.tasks.ended_items),
            attempts=self._attempts,
            holders=self.holders,
            lines=self.lines,
            pool_sizes=self.pool_sizes,
            rules=self.rules,
            mutes=self.mutes,
            pauses_ending_after=self.pauses_ending_after,
            team=self._team,
            environments=self._environments,
            expect_runs=self._read_runs,
            ids=self.ids,
            locks=locks,
        )

    def pauses_ending_after(self, since: datetime) -> list[Pause]:
        if self.pauses_since is None or since < self.pauses_since:
            self.pauses, self.pauses_since = self._tables.pauses.ending_after(since), since
        return [pause for pause in self.pauses if pause.ends_at > since]

    def ask_for_mutes(self, trip: Trip, schedule_ids: list[int]) -> Callable[[], None]:
        """Only to save a server's round trip. Few passes need them."""
        table = self._tables.mutes
        if not (schedule_ids and self._tables.is_server):
            return lambda: None
        found = table.ask(trip, "WHERE schedule_id IS NULL OR schedule_id IN (?)", schedule_ids)
        none = dict.fromkeys([None, *schedule_ids])
        return lambda: self.mutes.update(none | {each.schedule_id: each for each in found})

    def _team(self) -> Team:
        if self.team is None:
            self.team = {person.name: person for person in self._tables.people.all()}
        return self.team

    def _environments(self) -> dict[str, Environment]:
        if not self.environments:
            self.environments = {each.name: each for each in self._tables.environments.all()}
        return self.environments

    def _schedule(self, id: int) -> Schedule | None:
        started_by_rules = (rule.runs_id for rules in self.rules.values() for rule in rules)
        ids = self.schedules.lacking([id, *started_by_rules])
        self.schedules.update((each.id, each) for each in self._tables.schedules.several(ids))
        return self.schedules.get(id)

    def _run(self, id: int) -> Run | None:
        self._read_runs([id])
        return self.runs[id]

    def _read_runs(self, wanted: Iterable[int]) -> None:
        parents = (run.parent_run for run in self.runs.newly_read() if run)
        senders = (schedule.booked_by for schedule in self.schedules.newly_read() if schedule)
        with_tasks = [*wanted, *self._at_turns()]
        trip, ids = Trip(), self.runs.lacking([*with_tasks, *parents, *senders])
        found = self._tables.runs.ask(trip, "WHERE id IN (?)", ids)
        take_in = self.ask_for_tasks(trip, self.tasks.lacking(with_tasks))
        self._tables.database.send(trip)
        take_in()
        self.runs.update(dict.fromkeys(ids) | {run.id: run for run in found})

    def ask_for_tasks(self, trip: Trip, run_ids: list[int]) -> Callable[[], None]:
        """Returns what to call once the trip is made."""
        ask = self._tables.tasks.ask
        steps = ask(trip, "WHERE run_id IN (?) AND item = 0", run_ids)
        items = ask(trip, "WHERE run_id IN (?) AND item > 0 AND finished_at IS NULL", run_ids)

        def take_in() -> None:
            self.tasks.update((id, []) for id in run_ids)
            for task in steps + items:
                self.tasks[task.run_id].append(task)

        return take_in

    def _tasks(self, run_id: int) -> list[Task]:
        trip = Trip()
        take_in = self.ask_for_tasks(trip, self.tasks.lacking([run_id, *self._at_turns()]))
        self._tables.database.send(trip)
        take_in()
        return self.tasks[run_id]

    def _attempts_of(self, run_id: int) -> list[Attempt]:
        begun = (run.id for run in self.runs.values() if run and run.started_at)
        trip, ids = Trip(), self._attempts.lacking([run_id, *begun])
        found = self._tables.attempts.ask(trip, "WHERE run_id IN (?) ORDER BY id", ids)
        self._tables.database.send(trip)
        self._attempts.update((id, []) for id in ids)
        for attempt in found:
            self._attempts[attempt.run_id].append(attempt)
        return self._attempts[run_id]

    def _at_turns(self) -> Iterator[int]:
        """The runs that have a schedule's turn, or are next for it."""
        for key, holders in self.holders.items():
            if not pool_of(key):
                yield from (holder.run_id for holder in holders.values())
                yield from (place.run_id for place in self.lines.get(key, [])[:1])

    def _line(self, key: str) -> list[Place]:
        query, pool = self._tables.database.query, pool_of(key)
        rows = query(POOL_LINE, (key, pool)) if pool else query(f"{LINE} = ?", (key,))
        return sorted(map(place_of, rows))


def place_of(row: Row) -> Place:
    return Place(instant(row[0]), row[1], row[2])
