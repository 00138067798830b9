"""What the core asks of a store.

Write transactions exclude each other, on every database, so what one reads stays true until
it commits. A store belongs to the thread that opened it.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol, TypeVar

from scheduler_tui.model.alerts.event import Event, EventFilter
from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.model.alerts.stall import Queue
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.flow_records import Deployment, FlowVersion, StepRecord
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.run import Attempt, Run, RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, Vitals
from scheduler_tui.model.slot import Pool
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Environment, Person

Value = TypeVar("Value")
Filter = TypeVar("Filter", contravariant=True)
# The tables whose rows are kept for a time only.
Aging = Literal["runs", "events", "deliveries", "pauses", "flow_versions", "schedules"]
# Bytes that a job printed, after the offset at which they start.
Piece = tuple[int, bytes]


@dataclass(frozen=True)
class StoreInfo:
    uuid: str
    version: int
    # Why no loop may work on this store: it is a copy, or has moved.
    sealed: str | None
    # A store that has moved takes no changes either.
    moved: bool = False


class Rows(Protocol[Value]):
    def add(self, value: Value) -> Value:
        """Returns the value with its id, which is never reused."""

    def get(self, id: int) -> Value | None: ...
    def update(self, value: Value, /, **changes: Any) -> Value: ...
    def remove(self, value: Value) -> None: ...


class NamedRows(Rows[Value], Protocol[Value]):
    def named(self, name: str) -> Value | None: ...
    def all(self) -> list[Value]: ...


class ListedRows(Rows[Value], Protocol[Value, Filter]):
    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Value]: ...
    def each(self, where: Filter) -> Iterator[Value]:
        """As `find`, holding only a few values at a time."""

    def ids(self, where: Filter) -> list[int]: ...
    def count(self, where: Filter) -> int: ...


class BusyRows(ListedRows[Value, Filter], Protocol[Value, Filter]):
    # The ids that this connection leaves out of what is due or ready.
    set_aside: set[int]

    def several(self, ids: Sequence[int]) -> list[Value]:
        """Those that exist, in this order. Inside a transaction, `get` then has them at hand."""


class Schedules(BusyRows[Schedule, ScheduleFilter], Protocol):
    def named(self, name: str) -> Schedule | None:
        """The one that is neither finished nor deleted, else the newest with that name."""

    def holder_of(self, name: str) -> int | None:
        """The id of the one with that name that is neither finished nor deleted."""

    def undeleted_named(self, names: Collection[str]) -> dict[str, Schedule]:
        """As `named`, for many names at once, passing over deleted schedules."""

    def names_from(self, source: str) -> dict[int, str]:
        """The ids and names of what a source made, but for the deleted."""

    def with_uuid(self, uuid: str) -> Schedule | None: ...
    def names(self, prefix: str = "", limit: int = 1000) -> list[str]: ...
    def count_by_flow(self, where: ScheduleFilter) -> dict[str, int]:
        """In the order of listings. Commands count under the empty name."""

    def status_keys(self, where: ScheduleFilter) -> list[tuple[int, str]]:
        """Each id, in order, with a text that is equal where all that bears on a status is."""

    def vitals(self) -> list[Vitals]:
        """Of those that are neither finished nor deleted, in the order of listings."""

    def count_by_pool(self) -> list[tuple[str, str, int]]:
        """Each pool and environment, with how many there are neither finished nor deleted."""

    def due(self, now: datetime, limit: int) -> list[Schedule]: ...
    def count_due(self, now: datetime, most: int) -> int: ...
    def overdue(self, now: datetime) -> list[Schedule]: ...
    def at_boot(self) -> list[Schedule]: ...
    def next_due(self) -> datetime | None:
        """When `due` or `overdue` will next find something."""

    def unpark(self, now: datetime) -> None: ...


class Runs(BusyRows[Run, RunFilter], Protocol):
    def ready(self, now: datetime, targets: Collection[str], limit: int) -> list[Run]: ...
    def next_due(self, targets: Collection[str]) -> datetime | None: ...
    def blocked_on(self, key: str, limit: int | None = None) -> list[Run]:
        """In order of planned time."""

    def count_blocked(self, key: str) -> int: ...
    def to_stop(self, host: str) -> list[Run]: ...
    def stranded(self, host: str) -> list[Run]:
        """Running on this host or on none, with nothing that would move them on."""

    def retrying_schedules(self) -> set[int]: ...
    def is_needed(self, run_id: int) -> bool:
        """Whether a pending reminder or an unfinished run refers to it."""

    def latest_id(self) -> int: ...
    def unpark(self, now: datetime) -> None: ...


class Attempts(Rows[Attempt], Protocol):
    def of_run(self, run_id: int) -> list[Attempt]:
        """Oldest first."""

    def go_on_after(self, id: int) -> None:
        """Keeps the ids up to this one from being given out."""

    def open_on(self, host: str) -> list[Attempt]: ...
    def open_runs(self) -> list[int]:
        """The ids of the runs that are executing, on any host."""


class Changes(ListedRows[Change, ChangeFilter], Protocol):
    def latest_after(self, since: datetime | None) -> datetime | None:
        """The latest time among those written after the last one that is dated up to `since`."""

    def dated_after(self, at: datetime) -> list[Change]: ...


class Output(Protocol):
    """Jobs' output, where it has to be readable away from the host that holds the files."""

    def append(self, attempt_id: int, start: int, data: bytes) -> None: ...
    def end(self, attempt_id: int) -> int: ...
    def read(self, attempt_id: int, offset: int, limit: int) -> Piece:
        """About `limit` of the next kept bytes from `offset` on, with no gap in them."""

    def drop(self, attempt_id: int, start: int, end: int) -> None:
        """Removes the pieces that lie wholly between the two."""


class People(NamedRows[Person], Protocol):
    def look_up(self, name: str) -> tuple[bool, Person | None]:
        """Whether there is a team at all, and this person in it. One query."""

    def can_log_in(self, name: str) -> bool:
        """Whether it names a Unix user or a database role, whichever this store goes by."""

    def admit(self) -> list[str]:
        """Grants what the roles say, where the database can. Returns warnings."""

    def other_writer(self) -> str | None:
        """Says how somebody other than this user can write to the store, if anybody can."""


class Slots(Protocol):
    def holders(self, key: str) -> list[int]: ...
    def take(self, key: str, size: int, run_id: int) -> bool:
        """Whether the run now holds one of the key's slots."""

    def release(self, run_id: int, key: str | None = None) -> list[str]:
        """Gives up one key's slot, or all of the run's; returns the keys that runs wait for."""


class Pauses(Rows[Pause], Protocol):
    def ending_after(self, instant: datetime) -> list[Pause]: ...


class Rules(Rows[Rule], Protocol):
    def all(self) -> list[Rule]: ...
    def hearing(self, schedule_id: int | None) -> list[Rule]:
        """Those of this schedule, and those of all."""


class Deliveries(ListedRows[Delivery, DeliveryFilter], Protocol):
    def next_due(self) -> datetime | None: ...
    def first_due(self, now: datetime, but_rules: list[int]) -> Delivery | None: ...
    def put_off(self, rule_id: int, now: datetime, until: datetime) -> None:
        """Moves all of the rule's that are due."""

    def latest_tried(self, rule_id: int) -> Delivery | None: ...


class Retention(Protocol):
    def expired(
        self, table: Aging, after_id: int, size: int, cutoff: datetime, now: datetime, last: int
    ) -> tuple[list[int], int | None]:
        """Looks at `size` rows. Gives those that may go, and the id to go on after, if any.

        Runs in the inbox stay, and so do each schedule's `last` ones.
        """

    def remove(self, table: Aging, ids: list[int]) -> None: ...
    def days(self) -> int | None:
        """How long the store keeps things, if it has a setting of its own."""

    def set_days(self, days: int) -> None: ...


class Waits(Protocol):
    """What is due and has not started, less what a pause holds back."""

    def unfired(self, now: datetime) -> tuple[int, int | None]:
        """How many schedules are due, and the id of the one that has been so for longest."""

    def for_loops(self, now: datetime, most: int) -> list[Queue]:
        """The runs that are ready, by target; the oldest queues first."""

    def for_slots(self, now: datetime, most: int) -> list[Queue]:
        """The blocked runs, by key: the `most` oldest queues, and as many of the longest."""

    def first_for_loop(self, now: datetime, target: str | None, most: int) -> list[int]: ...
    def first_for_slot(self, now: datetime, key: str, most: int) -> list[int]: ...
    def for_nothing(self) -> list[int]:
        """The unfinished runs that have no process, no due time and no queue."""

    def unstarted(self) -> list[tuple[str, int, datetime]]:
        """Each host, how many of its claims have no process, and the time of the oldest."""

    def skipped_behind(self, most: int) -> list[tuple[int, int]]:
        """Runs that are still going, each with the first run that was skipped for it."""

    def disarmed(self) -> dict[int, datetime]:
        """Since when each schedule that is on has been held or stopped, oldest first."""


class Versions(Rows[FlowVersion], Protocol):
    def numbered(self, flow: str, number: int) -> FlowVersion | None: ...
    def of_flow(self, flow: str) -> list[FlowVersion]:
        """The highest number first."""


class Deployments(Rows[Deployment], Protocol):
    def live(self, flow: str | None = None, environment: str | None = None) -> list[Deployment]: ...
    def history(self, flow: str, environment: str) -> list[Deployment]:
        """Newest first."""


class Steps(Rows[StepRecord], Protocol):
    def of_run(self, run_id: int) -> list[StepRecord]: ...


class Store(Protocol):
    @property
    def location(self) -> str:
        """A path or a URL, without any password."""

    @property
    def schedules(self) -> Schedules: ...
    @property
    def runs(self) -> Runs: ...
    @property
    def attempts(self) -> Attempts: ...
    @property
    def slots(self) -> Slots: ...
    @property
    def pauses(self) -> Pauses: ...
    @property
    def changes(self) -> Changes: ...
    @property
    def events(self) -> ListedRows[Event, EventFilter]: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def deliveries(self) -> Deliveries: ...
    @property
    def retention(self) -> Retention: ...
    @property
    def waits(self) -> Waits: ...
    @property
    def hosts(self) -> NamedRows[Host]: ...
    @property
    def pools(self) -> NamedRows[Pool]: ...
    @property
    def environments(self) -> NamedRows[Environment]: ...
    @property
    def people(self) -> People: ...
    @property
    def versions(self) -> Versions: ...
    @property
    def deployments(self) -> Deployments: ...
    @property
    def steps(self) -> Steps: ...
    @property
    def output(self) -> Output: ...
    @property
    def is_server(self) -> bool:
        """Whether other machines can use it."""

    def transaction(self) -> AbstractContextManager[None]:
        """An inner one that fails undoes only its own work."""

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
