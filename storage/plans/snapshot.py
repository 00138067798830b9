"""The planner's view of the store. It reads a row when it is first asked for, or ahead of that.

With one row come the others of its kind that the plan may want, so round trips stay few.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import TypeVar

from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.snapshot import Locks, Snapshot
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import pool_of
from scheduler_tui.model.task import Attempt, Place, Task
from scheduler_tui.model.team.people import Team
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
    f"{LINE} = ? ORDER BY planned_at, run_id"
    " LIMIT 1 + COALESCE((SELECT slots FROM pools WHERE name = ?), 1)"
)


class Lookup(dict[Key, Value]):
    def __init__(self, read: Callable[[Key], Value]) -> None:
        self._read = read

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._read(key)
        return value

    def lacking(self, keys: Iterable[Key | None]) -> list[Key]:
        return [key for key in set(keys) if key is not None and key not in self]


class Reader:
    """Holds what has been read, so that a pass can fill it ahead."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.schedules = Lookup(self._schedule)
        self.runs = Lookup(self._run)
        self.open_tasks = Lookup(self._open_tasks)
        self._latest_attempts = Lookup(self._latest_attempt)
        self.holders = Lookup(tables.slots.taken)
        self.lines = Lookup(self._line)
        self.pool_sizes = Lookup(tables.pools.size_of)
        self.rules = Lookup(tables.rules.only_of)
        self.ids = ids_for(tables.database)
        self.team: Team | None = None
        self.pauses: list[Pause] = []
        self.pauses_since: datetime | None = None

    def snapshot(self, locks: Locks | None = None) -> Snapshot:
        tables = self._tables
        return Snapshot(
            schedules=self.schedules,
            runs=self.runs,
            open_tasks=self.open_tasks,
            latest_attempts=self._latest_attempts,
            holders=self.holders,
            lines=self.lines,
            pool_sizes=self.pool_sizes,
            rules=self.rules,
            pauses_ending_after=self.pauses_ending_after,
            team=self._team,
            environments=cache(lambda: {each.name: each for each in tables.environments.all()}),
            ids=self.ids,
            locks=locks,
        )

    def pauses_ending_after(self, since: datetime) -> list[Pause]:
        if self.pauses_since is None or since < self.pauses_since:
            self.pauses, self.pauses_since = self._tables.pauses.ending_after(since), since
        return [pause for pause in self.pauses if pause.ends_at > since]

    def _team(self) -> Team:
        if self.team is None:
            self.team = {person.name: person for person in self._tables.people.all()}
        return self.team

    def _schedule(self, id: int) -> Schedule | None:
        started_by_rules = (rule.runs_id for rules in self.rules.values() for rule in rules)
        ids = self.schedules.lacking([id, *started_by_rules])
        self.schedules.update((each.id, each) for each in self._tables.schedules.several(ids))
        return self.schedules.get(id)

    def _run(self, id: int) -> Run | None:
        parents = (run.parent_run for run in self.runs.values() if run)
        senders = (schedule.booked_by for schedule in self.schedules.values() if schedule)
        ids = self.runs.lacking([id, *parents, *senders, *self._at_turns()])
        found = {run.id: run for run in self._tables.runs.several(ids)}
        self.runs.update(dict.fromkeys(ids) | found)
        return self.runs[id]

    def _open_tasks(self, run_id: int) -> list[Task]:
        trip, ids = Trip(), self.open_tasks.lacking([run_id, *self._at_turns()])
        tasks = self._tables.tasks.ask(trip, "WHERE finished_at IS NULL AND run_id IN (?)", ids)
        self._tables.database.send(trip)
        self.open_tasks.update((id, []) for id in ids)
        for task in tasks:
            self.open_tasks[task.run_id].append(task)
        return self.open_tasks[run_id]

    def _latest_attempt(self, run_id: int) -> Attempt | None:
        begun = (run.id for run in self.runs.values() if run and run.started_at)
        ids = self._latest_attempts.lacking([run_id, *begun])
        self._latest_attempts.update(dict.fromkeys(ids) | self._tables.attempts.latest_of_each(ids))
        return self._latest_attempts[run_id]

    def _at_turns(self) -> Iterator[int]:
        """The runs that have a schedule's turn, or are next for it."""
        for key, holders in self.holders.items():
            if not pool_of(key):
                yield from holders.values()
                yield from (place.run_id for place in self.lines.get(key, [])[:1])

    def _line(self, key: str) -> list[Place]:
        query, pool = self._tables.database.query, pool_of(key)
        rows = query(POOL_LINE, (key, pool)) if pool else query(f"{LINE} = ?", (key,))
        return sorted(map(place_of, rows))


def place_of(row: Row) -> Place:
    return Place(instant(row[0]), row[1], row[2])
