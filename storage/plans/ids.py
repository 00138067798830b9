"""Ids for rows that are not written yet."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count

from scheduler_tui.model.plans.snapshot import Numbered
from storage.database import Database
from storage.trip import Statement, Trip

_RESERVE = (
    "SELECT nextval((SELECT pg_get_serial_sequence(?, 'id')::regclass))"
    " FROM generate_series(1, ?::int)"
)


class CountedIds:
    """For SQLite, where the one writer can simply count on."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[Numbered, Iterator[int]] = {}

    def take(self, table: Numbered) -> int:
        if table not in self._counts:
            self._counts[table] = count(self._database.last_id(table) + 1)
        return next(self._counts[table])

    def expect(self, table: Numbered, count: int, trip: Trip | None = None) -> None:
        return None


class ReservedIds:
    """For PostgreSQL, from its sequences. One that is reserved and not taken is a gap."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._spare: dict[Numbered, deque[int]] = defaultdict(deque)

    def take(self, table: Numbered) -> int:
        if not self._spare[table]:
            # People see the ids of runs, so those get no gaps that can be avoided.
            self.expect(table, 1 if table == "runs" else 256)
        return self._spare[table].popleft()

    def expect(self, table: Numbered, count: int, trip: Trip | None = None) -> None:
        """Asks along with `trip`, if one is being prepared."""
        spare, own = self._spare[table], trip or Trip()
        if count > len(spare):
            statement = Statement(_RESERVE, (table, count - len(spare)))
            own.add(statement, lambda got: spare.extend(id for (id,) in got.rows))
        if trip is None:
            self._database.send(own)


def ids_for(database: Database) -> CountedIds | ReservedIds:
    return ReservedIds(database) if database.is_server else CountedIds(database)
