"""The store: every table over one connection."""

from collections.abc import Iterator
from contextlib import contextmanager

from scheduler_tui.errors import Conflict
from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.rule import Delivery, Rule
from scheduler_tui.model.change import Change
from scheduler_tui.model.flow_records import Deployment, FlowVersion, StepRecord
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.run import Attempt, Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Pool
from scheduler_tui.model.store import StoreInfo
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Environment, Person
from storage.database import Database
from storage.migrations.upgrade import check_version, migrate
from storage.retention import RetentionQueries
from storage.table import NamedTable
from storage.tables.attempts import AttemptTable
from storage.tables.changes import ChangeTable
from storage.tables.events import EventTable
from storage.tables.flows import DeploymentTable, StepTable, VersionTable
from storage.tables.output import OutputTable
from storage.tables.pauses import PauseTable
from storage.tables.people import PeopleTable
from storage.tables.rules import DeliveryTable, RuleTable
from storage.tables.runs import RunTable
from storage.tables.schedules import ScheduleTable
from storage.tables.slots import SlotTable
from storage.waits import WaitQueries


class SqlStore:
    def __init__(self, database: Database) -> None:
        try:
            migrate(database)
        except BaseException:
            database.close()
            raise
        self.database = database
        self.location = database.location
        self.is_server = database.is_server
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
        self.waits = WaitQueries(database)
        self.hosts = NamedTable(database, "hosts", Host)
        self.pools = NamedTable(database, "pools", Pool)
        self.environments = NamedTable(database, "environments", Environment)
        self.people = PeopleTable(database, "people", Person)
        self.versions = VersionTable(database, "flow_versions", FlowVersion)
        self.deployments = DeploymentTable(database, "deployments", Deployment)
        self.steps = StepTable(database, "steps", StepRecord)
        self.output = OutputTable(database)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        outermost = not self.database.in_transaction
        with self.database.transaction():
            # `info` also notices that a later program has migrated the store meanwhile.
            if outermost and (info := self.info()).moved:
                raise Conflict(info.sealed or "has moved", field="store")
            yield

    def info(self) -> StoreInfo:
        database = self.database
        info: StoreInfo | None = database.memory.recall("info", None)
        if info is None:
            (row,) = database.query("SELECT uuid, version, sealed, moved FROM scheduler_store")
            info = StoreInfo(row[0], row[1], row[2], bool(row[3]))
            check_version(database, info.version)
            database.memory.keep("info", None, info)
        return info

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
