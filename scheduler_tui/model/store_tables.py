"""What the core asks of each of a store's tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.alerts.rule import Delivery, DeliveryFilter, Rule
from scheduler_tui.model.alerts.stall import Queue
from scheduler_tui.model.change import Change, ChangeFilter
from scheduler_tui.model.failures.group import FailureGroup, Member
from scheduler_tui.model.flow_records import Deployment, FlowVersion
from scheduler_tui.model.names import NameUse
from scheduler_tui.model.output.output_index import OutputIndex, Printer
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.reports.run_count import RunCount
from scheduler_tui.model.run import Run, RunFilter, RunState
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, SortKey, Vitals
from scheduler_tui.model.slot import Holder, Pool
from scheduler_tui.model.starts.hook import Hook
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.model.team.people import Person, Team

Value = TypeVar("Value")
Filter = TypeVar("Filter", contravariant=True)
# The tables whose rows are kept for a time only.
Aging = Literal["runs", "events", "deliveries", "pauses", "flow_versions", "schedules"]
# Bytes that a job printed, after the offset at which they start.
Piece = tuple[int, bytes]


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

    def several(self, ids: Sequence[int]) -> list[Value]:
        """Those that exist, in this order."""

    def ids(self, where: Filter) -> list[int]: ...
    def count(self, where: Filter) -> int: ...


class Schedules(ListedRows[Schedule, ScheduleFilter], Protocol):
    def named(self, name: str, environment: str | None = None) -> Schedule | None:
        """One that is neither finished nor deleted, else the newest with that name."""

    def live_named(self, name: str) -> list[Schedule]:
        """Those that are neither finished nor deleted: one an environment at most."""

    def use_of(self, name: str, environment: str) -> NameUse: ...
    def undeleted_named(
        self, names: Collection[str], environment: str | None = None
    ) -> dict[str, Schedule]:
        """As `named`, for many names at once, passing over deleted schedules."""

    def sources(self, prefix: str) -> list[tuple[str, str]]:
        """Each source that begins so, with each environment where it has undeleted schedules."""

    def with_uuid(self, uuid: str) -> Schedule | None: ...
    def names(
        self,
        prefix: str = "",
        limit: int = 1000,
        environment: str | None = None,
        *,
        only_shared: bool = False,
    ) -> list[str]: ...
    def count_by_flow(self, where: ScheduleFilter) -> dict[str, int]:
        """In the order of listings. Commands count under the empty name."""

    def status_keys(self, where: ScheduleFilter) -> list[tuple[int, str]]:
        """Each id, in order, with a key that is shared only by schedules of the same status."""

    def sort_values(self, where: ScheduleFilter, by: SortKey) -> dict[int, Any]:
        """By id, in the order of listings. Times and durations are in seconds."""

    def vitals(self) -> list[Vitals]:
        """Of those that are neither finished nor deleted, in the order of listings."""

    def count_by_pool(self) -> list[tuple[str, str, int]]:
        """Each pool and environment, with how many there are neither finished nor deleted."""

    def due(self, now: datetime, limit: int) -> list[Schedule]: ...
    def forget_alerts(self, rule_id: int) -> None: ...
    def at_boot(self) -> list[Schedule]: ...
    def next_due(self) -> datetime | None:
        """When a schedule next fires, or is overdue for a success."""

    def unpark(self, now: datetime, only: int | None = None) -> None: ...


class Runs(ListedRows[Run, RunFilter], Protocol):
    def stranded(self, host: str) -> list[Run]:
        """Running on this host or on none, with nothing that would move them on."""

    def staying_on(self, host: str) -> list[int]:
        """The ids of those whose `stays_on` is this host."""

    def with_occurrence(self, schedule_id: int, occurrence: str) -> Run | None: ...
    def retrying_schedules(self) -> set[int]: ...
    def needed(self, run_ids: Sequence[int]) -> set[int]:
        """Those that a pending reminder or an unfinished run refers to."""

    def latest_successes(self, schedule_ids: Collection[int], each: int) -> list[Run]: ...
    def beside(self, run: Run, states: Sequence[RunState], *, later: bool) -> Run | None:
        """The nearest of its schedule's runs that is in one of the states."""

    def latest_durations(self, schedule_ids: Collection[int], each: int) -> dict[int, list[int]]:
        """How many microseconds each one's latest successes took."""

    def failure_groups(self, wanted: RunFilter) -> list[FailureGroup]:
        """The largest first."""

    def members(self, wanted: RunFilter, most: int = ...) -> list[Member]:
        """In the order of their names."""

    def latest_id(self) -> int:
        """Inside a transaction, every run that is made later has a higher one."""


class Tasks(Rows[Task], Protocol):
    def of_run(self, run_id: int) -> list[Task]:
        """In the order of their steps."""

    def open_of(self, run_id: int) -> list[Task]: ...
    def warned(self, run_id: int) -> list[Task]: ...
    def steps_of(self, run_id: int) -> list[Task]:
        """Without their items."""

    def count_items(self, run_id: int) -> list[tuple[int, str, int]]:
        """For each step and state, how many items' tasks there are."""

    def items_of(self, run_id: int, step: int, limit: int, offset: int = 0) -> list[Task]:
        """Those that failed, then those under way, then the rest."""

    def ready(self, now: datetime, targets: Collection[str]) -> list[Task]: ...
    def in_line(self, key: str, limit: int) -> list[Task]:
        """The first that wait for the key's slots."""

    def count_in_line(self, key: str) -> int: ...
    def unpark(self, now: datetime) -> None:
        """Has the loops look again at all that a pause holds back."""


class Attempts(Rows[Attempt], Protocol):
    def of_run(self, run_id: int, from_id: int = 0) -> list[Attempt]:
        """Oldest first."""

    def of_task(self, task_id: int) -> list[Attempt]: ...
    def count_by_step(self, run_id: int) -> dict[int, tuple[int, datetime | None]]:
        """How many each step has had, and when its first started."""

    def ids_of(self, run_ids: Sequence[int]) -> list[int]: ...
    def go_on_after(self, id: int) -> None:
        """Keeps the ids up to this one from being given out."""

    def remote_of(self, run_id: int) -> Attempt | None:
        """Of those that run elsewhere: one that waits, else one that is open, else the latest."""

    def waiting_elsewhere(self) -> list[Attempt]: ...

    def open_on(self, host: str) -> list[Attempt]: ...
    def leased_elsewhere(self, host: str) -> list[Attempt]:
        """The open ones of all other hosts that have a lease."""

    def renew(self, ids: Sequence[int], now: datetime) -> list[int]:
        """Outside a transaction, on a server. Gives those that were renewed, once committed."""

    def open_runs(self) -> list[int]:
        """The ids of the runs that are executing, on any host."""


class Changes(ListedRows[Change, ChangeFilter], Protocol):
    def latest_after(self, since: datetime | None) -> datetime | None:
        """The latest time among those written after the last one that is dated up to `since`."""

    def dated_after(self, at: datetime) -> list[Change]: ...


class Output(Protocol):
    """Jobs' output, where it has to be readable away from the host that holds the files."""

    def append(self, attempt_id: int, start: int, data: bytes) -> None: ...
    def keep(self, pieces: Mapping[int, Sequence[Piece]], limit: int) -> None:
        """By the attempt's id, in one round trip and with no lock.

        Keeps `limit` bytes of each, and the rest of the piece in which its tail begins.
        """

    def end(self, attempt_id: int) -> int: ...
    def read(self, attempt_id: int, offset: int, limit: int) -> Piece:
        """About `limit` of the next kept bytes from `offset` on, with no gap in them."""

    def printers(self, run_ids: Sequence[int]) -> list[Printer]:
        """The newest run's first, and each run's in the order that they began."""

    def whole(self, attempt_ids: Sequence[int]) -> dict[int, list[Piece]]:
        """In one round trip."""

    def open_index(self, path: Path) -> OutputIndex: ...


class People(NamedRows[Person], Protocol):
    def team_for(self, name: str) -> Team:
        """Enough of the team to tell what this person may do. One query."""

    def can_log_in(self, name: str) -> bool:
        """Whether it names a Unix user or a database role, whichever this store goes by."""

    def admit(self) -> list[str]:
        """Grants what the roles say, where the database can. Returns warnings."""

    def other_writer(self) -> str | None:
        """Says how somebody other than this user can write to the store, if anybody can."""


class Slots(Protocol):
    def taken(self, key: str) -> dict[int, Holder]:
        """Who is in each of the key's slots that is taken."""


class Pools(NamedRows[Pool], Protocol):
    def size_of(self, name: str) -> int: ...


class Pauses(Rows[Pause], Protocol):
    def ending_after(self, instant: datetime) -> list[Pause]: ...
    def of_schedule(self, schedule_id: int, after: datetime) -> list[Pause]: ...


class Hooks(Rows[Hook], Protocol):
    def all(self) -> list[Hook]: ...
    def of_schedule(self, schedule_id: int) -> list[Hook]: ...
    def with_digest(self, digest: str) -> Hook | None: ...
    def digests(self) -> set[str]: ...


class RunCounts(Protocol):
    def all(self) -> list[RunCount]:
        """Summed over the hosts. Writing a plan counts the runs that it ends."""


class Rules(Rows[Rule], Protocol):
    def all(self) -> list[Rule]: ...
    def hearing(self, schedule_id: int | None) -> list[Rule]:
        """Those of this schedule, and those of all."""


class Mutes(Rows[Mute], Protocol):
    def ending_after(self, instant: datetime) -> list[Mute]: ...
    def remove_ended(self, now: datetime) -> None: ...


class Deliveries(ListedRows[Delivery, DeliveryFilter], Protocol):
    def next_due(self) -> datetime | None: ...
    def first_due(self, now: datetime, but_rules: list[int]) -> Delivery | None: ...
    def put_off(self, rule_id: int, now: datetime, until: datetime) -> None:
        """Moves all of the rule's that are due."""

    def update_all(self, ids: list[int], **changes: Any) -> None: ...
    def told_between(self, rule_id: int, start: datetime, end: datetime) -> list[Delivery]:
        """Oldest first."""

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
    def next_number(self, flow: str, *, tested: bool = False) -> int: ...
    def of_flow(self, flow: str) -> list[FlowVersion]:
        """The highest number first."""


class Deployments(Rows[Deployment], Protocol):
    def live(self, flow: str | None = None, environment: str | None = None) -> list[Deployment]: ...
    def history(self, flow: str, environment: str) -> list[Deployment]:
        """Newest first."""
