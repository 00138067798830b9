"""What starts a schedule besides the clock: other schedules' successes, and files that arrive."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from scheduler_tui.frozen import frozen
from scheduler_tui.model.names import FullName
from scheduler_tui.model.schedule import Schedule

# Why a host cannot read a schedule's folder, and since when, by the host's name.
Troubles = dict[str, list[str]]
# Which schedule is meant by each name that is written in an `after_success`.
Senders = dict[str, FullName]


class Signal(NamedTuple):
    """Tells a schedule of a success. The pass that records one may not change that schedule."""

    schedule_id: int
    # As the schedule has written it.
    sender: str
    run_id: int


@frozen(kw_only=True)
class Arrival:
    """One version of a file, once it has stopped changing."""

    id: int = 0
    schedule_id: int
    # Of its path, size and time of modification. It is unique within the schedule.
    key: str
    path: str
    # False if `path` only stands for a name that is not UTF-8.
    is_named: bool = True
    # Its ctime, which tells a file that was put back from a folder that was mounted again.
    touched: int
    found_at: datetime
    gone_at: datetime | None = None


class Triggers(Protocol):
    def set(self, schedule: Schedule, senders: Senders) -> None:
        """Notes what it now waits for."""

    def senders(self, schedule_id: int) -> Senders: ...
    def followers(self, sender: FullName) -> list[Schedule]:
        """Those that wait for a success of that name, even if they are off."""

    def follow_own(self, sender: FullName) -> None:
        """Those of its environment that wait for its bare name now mean it."""

    def orphans(self) -> list[tuple[int, str, FullName]]:
        """Each schedule that is on, with a sender that does not exist: as written, and in full."""

    def watching(self, targets: Collection[str]) -> list[Schedule]:
        """Those whose files a host with this name and these labels looks for."""

    def unwatched(self) -> list[Schedule]:
        """Those that are on, and whose folder some host cannot read."""

    def troubles(self, schedule_id: int) -> Troubles: ...
    def set_troubles(self, schedule_id: int, troubles: Troubles) -> None: ...
    def lock(self, ids: Collection[int]) -> list[Schedule]:
        """Against passes, until the transaction ends."""

    def take_signals(self, most: int) -> list[Signal]:
        """Removes the oldest, and returns them in order."""

    def rename_sender(self, schedule_id: int, old: str, new: str) -> None: ...


class Arrivals(Protocol):
    """They are written only under their schedule's lock, so its ids commit in order."""

    def present(self, schedule_id: int) -> dict[str, int]:
        """When each that has not gone was touched, by its key."""

    def with_keys(self, schedule_id: int, keys: Sequence[str]) -> list[Arrival]: ...
    def waiting(self, schedule: Schedule, most: int) -> list[Arrival]:
        """The first of those that have had no run."""

    def count_waiting(self, schedule: Schedule) -> int: ...
    def add_all(self, schedule: Schedule, arrivals: Sequence[Arrival]) -> None:
        """Each takes the place of an earlier version that is still waiting."""

    def update(self, value: Arrival, /, **changes: object) -> Arrival: ...
    def forget(self, ids: Sequence[int]) -> None: ...
    def mark_gone(self, schedule_id: int, keys: Sequence[str], now: datetime) -> None: ...
    def prune(self, schedule: Schedule, gone_before: datetime) -> None: ...
