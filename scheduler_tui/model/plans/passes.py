"""What a loop asks of the store in a pass, and what it is told."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from scheduler_tui.frozen import frozen
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.snapshot import Snapshot
from scheduler_tui.model.plans.writes import Writes
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.task import Attempt, Task
from scheduler_tui.model.team.host import Host
from scheduler_tui.model.team.people import Team


@frozen
class StoreInfo:
    uuid: str
    version: int
    # Why no loop may work on this store: it is a copy, or has moved.
    sealed: str | None
    # A store that has moved takes no changes either.
    moved: bool = False
    # Whether the database holds people to their environments.
    enforced: bool = False


@dataclass
class SetAside:
    """Schedules and runs that the store refuses every write of. They would always come first."""

    schedules: set[int] = field(default_factory=set)
    runs: set[int] = field(default_factory=set)


@frozen(kw_only=True)
class Scope:
    """The work that is a loop's to do."""

    host: str
    # Its name and labels.
    targets: tuple[str, ...]
    # For `tick`: nothing later than this fires.
    fire_through: datetime | None = None
    # For `run --wait`: nothing fires, and only these runs start.
    only: Collection[int] | None = None
    # As far as is known. An `Outlook` is right in any case, and a pass finds the host's row.
    is_drained: bool = False


@frozen(kw_only=True)
class Order:
    """How much of that work one pass takes on."""

    # Those that it has results for.
    attempts: Collection[Attempt]
    most_firings: int
    # How many more jobs the host may run.
    room: int
    # From the last `Outlook`.
    next_in_pools: Collection[int]


@frozen(kw_only=True)
class Found:
    """What a pass has locked, and the little that it needs in order to read the rest."""

    info: StoreInfo
    hosts: list[Host]
    team: Team
    # Says who else can write to the store. Only root asks.
    other_writer: str | None
    due: list[Schedule]
    overdue: list[Schedule]
    # Another host may have taken one of these just before the lock: the snapshot tells.
    ready: list[Task]
    to_admit: list[Task]


@frozen(kw_only=True)
class Outlook:
    """What lies ahead for a loop."""

    next_firing: datetime | None = None
    next_task: datetime | None = None
    next_message: datetime | None = None
    has_admissions: bool = False
    has_signals: bool = False
    has_requests: bool = False
    # Whether this host has files to look for.
    watches_files: bool = False
    # The tasks whose turn it is for a pool's free slots, if this host may run them.
    next_in_pools: tuple[int, ...] = ()
    # The reason for each of the host's attempts that is to be stopped.
    stops: dict[int, str] = field(default_factory=dict)
    is_retired: bool = False
    is_drained: bool = False

    def next_due(self, now: datetime, *, has_room: bool = True) -> datetime | None:
        has_news = self.has_admissions or self.has_signals or self.has_requests
        times = [self.next_firing, now if has_news else None]
        if has_room:
            times += [self.next_task, now if self.next_in_pools else None]
        return min(filter(None, times), default=None)


class Pass(Protocol):
    """An open transaction that has locked what it `found`. Other hosts' passes go on beside it."""

    @property
    def found(self) -> Found: ...
    def pauses_ending_after(self, since: datetime) -> list[Pause]: ...
    def read(self, new_runs: int, count_up_to: int) -> tuple[Snapshot, int]:
        """Also gives how much is due for all hosts, counting no further than it is told."""

    def write(self, writes: Writes) -> None: ...
    def outlook(self) -> Outlook:
        """As it is after the writes."""
