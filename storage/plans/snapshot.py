"""The planner's view of the store. It reads a row when it is first asked for, or ahead of that."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import TypeVar

from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.snapshot import Locks, Snapshot
from scheduler_tui.model.slot import pool_of
from scheduler_tui.model.task import Place
from scheduler_tui.model.team.people import Team
from storage.codecs import instant
from storage.plans.ids import ids_for
from storage.tables.catalog import Tables
from storage.trip import Row

Key = TypeVar("Key")
Value = TypeVar("Value")

LINE = "SELECT planned_at, run_id, id, waits_for FROM tasks WHERE waits_for"
# Only as many as the pool has slots can be served, however long its line is.
POOL_LINE = (
    f"{LINE} = ? ORDER BY planned_at, run_id"
    " LIMIT COALESCE((SELECT slots FROM pools WHERE name = ?), 1)"
)


class Lookup(dict[Key, Value]):
    def __init__(self, read: Callable[[Key], Value]) -> None:
        self._read = read

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._read(key)
        return value


class Reader:
    """Holds what has been read, so that a pass can fill it ahead."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.schedules = Lookup(tables.schedules.get)
        self.runs = Lookup(tables.runs.get)
        self.open_tasks = Lookup(tables.tasks.open_of)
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
            latest_attempts=Lookup(tables.attempts.latest_of),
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

    def _line(self, key: str) -> list[Place]:
        query, pool = self._tables.database.query, pool_of(key)
        rows = query(POOL_LINE, (key, pool)) if pool else query(f"{LINE} = ?", (key,))
        return sorted(map(place_of, rows))


def place_of(row: Row) -> Place:
    return Place(instant(row[0]), row[1], row[2])
