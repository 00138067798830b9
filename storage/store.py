"""The store: every table over one connection."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

from scheduler_tui.errors import Conflict
from scheduler_tui.model.plans.passes import Order, Outlook, Pass, Scope, StoreInfo
from scheduler_tui.model.plans.snapshot import Snapshot
from scheduler_tui.model.plans.writes import Writes
from storage.database import Database
from storage.migrations.upgrade import migrate
from storage.plans.outlook import look_ahead
from storage.plans.passes import open_pass
from storage.plans.snapshot import Reader
from storage.plans.writes import add_writes
from storage.tables.catalog import Tables
from storage.tables.info import info_query, read_info
from storage.trip import Trip


class SqlStore(Tables):
    def __init__(self, database: Database) -> None:
        try:
            migrate(database)
        except BaseException:
            database.close()
            raise
        super().__init__(database)

    def narrow_to(self, schedule_ids: Collection[int]) -> None:
        among = f"IN ({', '.join(f'{id:d}' for id in schedule_ids) or 'NULL'})"
        self.schedules.narrow(f"id {among}")
        # A flow that a step called has no schedule, but that step has the outermost run's.
        caller = "SELECT tasks.schedule_id FROM tasks WHERE tasks.id = runs.called_by"
        self.runs.narrow(f"schedule_id {among} OR (called_by IS NOT NULL AND ({caller}) {among})")
        self.environments.narrow(variables="'{}'")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        outermost = not self.database.in_transaction
        with self.database.transaction():
            if outermost:
                _refuse_if_moved(self.info())
            yield

    def reading(self) -> AbstractContextManager[None]:
        return self.database.snapshot()

    @contextmanager
    def beside_passes(self, name: str) -> Iterator[StoreInfo]:
        trip = Trip()
        info = trip.ask(lambda row: read_info(self.database, row), info_query(self.database))
        self.database.lock_names(trip, [name])
        with self.database.shared_transaction(trip):
            _refuse_if_moved(info[0])
            yield info[0]

    def snapshot(self) -> Snapshot:
        return Reader(self).snapshot()

    def write(self, writes: Writes) -> None:
        trip = Trip()
        add_writes(trip, self, writes)
        # This transaction has the store to itself, so it needs no host's rows.
        self.run_counts.add(trip, "", writes.runs)
        self.database.send(trip)

    def open_pass(self, scope: Scope, order: Order, now: datetime) -> AbstractContextManager[Pass]:
        return open_pass(self, scope, order, now)

    def outlook(self, scope: Scope) -> Outlook:
        return look_ahead(self, scope)

    def info(self) -> StoreInfo:
        return read_info(self.database, self.database.query(info_query(self.database))[0])

    def damage(self) -> list[str]:
        return self.database.damage()

    def seal(self, reason: str | None, *, moved: bool = False) -> None:
        self.database.query("UPDATE scheduler_store SET sealed = ?, moved = ?", (reason, moved))

    def is_empty(self) -> bool:
        """As it was made: a few tables start with one row."""
        born_with = {"scheduler_store": 1, "environments": 1}
        return not any(
            self.database.query(f"SELECT 1 FROM {table} LIMIT 1 OFFSET {born_with.get(table, 0)}")
            for table in self.database.tables()
        )

    def fill_from(self, source: "SqlStore") -> dict[str, int]:
        """Takes all of its rows but its identity, and counts them by table."""
        from storage.store_copy import copy_tables

        source.requests.keep_out()
        uuid = self.info().uuid
        copied = copy_tables(source.database, self.database)
        self.database.query("UPDATE scheduler_store SET uuid = ?", (uuid,))
        return copied

    def generation(self) -> int:
        return self.database.generation()

    def wake_fileno(self) -> int | None:
        return self.database.wake_fileno()

    def close(self) -> None:
        self.database.close()


def _refuse_if_moved(info: StoreInfo) -> None:
    if info.moved:
        raise Conflict(info.sealed or "has moved", field="store")
