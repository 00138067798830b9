"""Every table, over one connection."""

from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.alerts.rule import Delivery, Rule
from scheduler_tui.model.change import Change
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.passes import SetAside
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Pool
from scheduler_tui.model.starts.hook import Hook
from scheduler_tui.model.starts.request import Request
from scheduler_tui.model.starts.triggers import Arrival
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Environment, Person
from storage.database import Database
from storage.retention import RetentionQueries
from storage.table import NamedTable
from storage.tables.changes import ChangeTable
from storage.tables.events import EventTable
from storage.tables.flows import DeploymentTable, VersionTable
from storage.tables.hooks import HookTable
from storage.tables.pauses import PauseTable
from storage.tables.people import PeopleTable
from storage.tables.rules import DeliveryTable, MuteTable, RuleTable
from storage.tables.schedules import ScheduleTable
from storage.tables.triggers import ArrivalTable, TriggerTable
from storage.tables.work.attempts import AttemptTable
from storage.tables.work.output import OutputTable
from storage.tables.work.requests import RequestTable
from storage.tables.work.run_counts import RunCountTable
from storage.tables.work.runs import RunTable
from storage.tables.work.slots import PoolTable, SlotTable
from storage.tables.work.tasks import TaskTable
from storage.track_records import TrackRecordQueries
from storage.waits import WaitQueries


class Tables:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.location = database.location
        self.is_server = database.is_server
        self.boundary = database.boundary
        self.schedules = ScheduleTable(database, "schedules", Schedule)
        self.triggers = TriggerTable(self.schedules)
        self.arrivals = ArrivalTable(database, "arrivals", Arrival)
        self.runs = RunTable(database, "runs", Run)
        self.attempts = AttemptTable(database, "attempts", Attempt)
        self.slots = SlotTable(database)
        self.pauses = PauseTable(database, "pauses", Pause)
        self.hooks = HookTable(database, "hooks", Hook)
        self.requests = RequestTable(database, "requests", Request)
        self.run_counts = RunCountTable(database)
        self.changes = ChangeTable(database, "changes", Change)
        self.events = EventTable(database, "events", Event)
        self.rules = RuleTable(database, "rules", Rule)
        self.deliveries = DeliveryTable(database, "deliveries", Delivery)
        self.mutes = MuteTable(database, "mutes", Mute)
        self.retention = RetentionQueries(database)
        self.track_records = TrackRecordQueries(database)
        self.waits = WaitQueries(database)
        self.hosts = NamedTable(database, "hosts", Host)
        self.pools = PoolTable(database, "pools", Pool)
        self.environments = NamedTable(database, "environments", Environment)
        self.people = PeopleTable(database, "people", Person)
        self.versions = VersionTable(database, "flow_versions", FlowVersion)
        self.deployments = DeploymentTable(database, "deployments", Deployment)
        self.tasks = TaskTable(database, "tasks", Task)
        self.output = OutputTable(database)

        self.set_aside = SetAside()
