"""What the core asks of a store.

A `transaction` excludes every other writer, so what it reads stays true until it commits. Loops'
passes lock only what they work on. A store belongs to the thread that opened it.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Protocol

from scheduler_tui.model.alerts.event import Event, EventFilter
from scheduler_tui.model.plans.passes import Order, Outlook, Pass, Scope, SetAside, StoreInfo
from scheduler_tui.model.plans.snapshot import Snapshot
from scheduler_tui.model.plans.writes import Writes
from scheduler_tui.model.reports.health import TrackRecords
from scheduler_tui.model.starts.request import Requests
from scheduler_tui.model.starts.triggers import Arrivals, Triggers
from scheduler_tui.model.store_tables import (
    Attempts,
    Changes,
    Deliveries,
    Deployments,
    Hooks,
    ListedRows,
    Mutes,
    NamedRows,
    Output,
    Pauses,
    People,
    Pools,
    Retention,
    Rules,
    RunCounts,
    Runs,
    Schedules,
    Slots,
    Tasks,
    Versions,
    Waits,
)
from scheduler_tui.model.team.boundary import Boundary
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Environment


class Store(Protocol):
    @property
    def location(self) -> str:
        """A path or a URL, without any password."""

    @property
    def schedules(self) -> Schedules: ...
    @property
    def triggers(self) -> Triggers: ...
    @property
    def arrivals(self) -> Arrivals: ...
    @property
    def runs(self) -> Runs: ...
    @property
    def attempts(self) -> Attempts: ...
    @property
    def slots(self) -> Slots: ...
    @property
    def pauses(self) -> Pauses: ...
    @property
    def hooks(self) -> Hooks: ...
    @property
    def requests(self) -> Requests: ...
    @property
    def run_counts(self) -> RunCounts: ...
    @property
    def changes(self) -> Changes: ...
    @property
    def events(self) -> ListedRows[Event, EventFilter]: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def deliveries(self) -> Deliveries: ...
    @property
    def mutes(self) -> Mutes: ...
    @property
    def retention(self) -> Retention: ...
    @property
    def track_records(self) -> TrackRecords: ...
    @property
    def waits(self) -> Waits: ...
    @property
    def hosts(self) -> NamedRows[Host]: ...
    @property
    def pools(self) -> Pools: ...
    @property
    def environments(self) -> NamedRows[Environment]: ...
    @property
    def people(self) -> People: ...
    @property
    def versions(self) -> Versions: ...
    @property
    def deployments(self) -> Deployments: ...
    @property
    def tasks(self) -> Tasks: ...
    @property
    def output(self) -> Output: ...
    @property
    def boundary(self) -> Boundary | None: ...
    @property
    def is_server(self) -> bool:
        """Whether other machines can use it."""

    def narrow_to(self, schedule_ids: Collection[int]) -> None:
        """From now on it finds no other schedules or their runs, and no environment's variables."""

    def transaction(self) -> AbstractContextManager[None]:
        """An inner one that fails undoes only its own work."""

    def reading(self) -> AbstractContextManager[None]:
        """Reads inside it see one moment. It takes no lock, and needs no right to write."""

    def beside_passes(self, name: str) -> AbstractContextManager[StoreInfo]:
        """For rows that no pass changes, or that it locks. It excludes people and its like."""

    def snapshot(self) -> Snapshot:
        """Inside a transaction."""

    def write(self, writes: Writes) -> None: ...
    def open_pass(
        self, scope: Scope, order: Order, now: datetime
    ) -> AbstractContextManager[Pass]: ...
    def outlook(self, scope: Scope) -> Outlook: ...
    @property
    def set_aside(self) -> SetAside:
        """What this connection's passes leave out."""

    def damage(self) -> list[str]:
        """What the database's own check of its integrity finds."""

    def info(self) -> StoreInfo: ...
    def is_empty(self) -> bool: ...
    def seal(self, reason: str | None, *, moved: bool = False) -> None: ...
    def generation(self) -> int:
        """Differs from the last answer if another connection has committed since. Cheap."""

    def wake_fileno(self) -> int | None:
        """A descriptor that is readable when another host has written; `generation` clears it."""

    def close(self) -> None: ...
