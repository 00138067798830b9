"""The store: every table over one connection."""

from collections.abc import Iterator
from contextlib import contextmanager

from scheduler_tui.model.change import Change
from scheduler_tui.model.event import Event
from scheduler_tui.model.host import Host
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.rule import Delivery, Rule
from scheduler_tui.model.run import Attempt, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Pool
from scheduler_tui.model.store import StoreInfo
from scheduler_tui.model.team import Environment, Person
from storage.attempts import AttemptTable
from storage.changes import ChangeTable
from storage.database import Database
from storage.events import EventTable
from storage.migrations import check_version, migrate
from storage.pauses import PauseTable
from storage.retention import RetentionQueries
from storage.rules import DeliveryTable, RuleTable
from storage.runs import RunTable
from storage.schedules import ScheduleTable
from storage.slots import SlotTable
from storage.table import NamedTable


class SqlStore:
    def __init__(self, database: Database) -> None:
        try:
            migrate(database)
        except BaseException:
            database.close()
            raise
        self.database = database
        self.location = database.location
        self.schedules = ScheduleTable(database, "schedules", Schedule)
        self.runs = RunTable(database, "runs", Run)
        self.attempts = AttemptTable(database, "attempts", Attempt)
        self.slots = SlotTable(database)
        self.pauses = PauseTable(database, "pauses", Pause)
        self.changes = ChangeTable(database, "changes", Change)
        self.events = EventTable(database, "events", Event)
        self.rules = RuleTable(database, "rules", Rule)
        self.deliveries = DeliveryTable(database, "deliveries", Delivery)
        self.retention = RetentionQueries(database)
        self.hosts = NamedTable(database, "hosts", Host)
        self.pools = NamedTable(database, "pools", Pool)
        self.environments = NamedTable(database, "environments", Environment)
        self.people = NamedTable(database, "people", Person)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        outermost = not self.database.in_transaction
        with self.database.transaction():
            if outermost:
                # A later program may have migrated the store since this one opened it.
                self.info()
            yield

    def info(self) -> StoreInfo:
        (row,) = self.database.query("SELECT uuid, version, sealed FROM scheduler_store")
        info = StoreInfo(*row)
        check_version(self.database, info.version)
        return info

    def seal(self, reason: str | None) -> None:
        self.database.query("UPDATE scheduler_store SET sealed = ?", (reason,))

    def generation(self) -> int:
        return self.database.generation()

    def wake_fileno(self) -> int | None:
        return self.database.wake_fileno()

    def close(self) -> None:
        self.database.close()
