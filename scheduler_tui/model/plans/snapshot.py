"""What the planner may read of the store."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Holder
from scheduler_tui.model.task import Attempt, Place, Task
from scheduler_tui.model.team.people import Environment, Team

Numbered = Literal["runs", "tasks", "attempts"]


class Ids(Protocol):
    """Ids for new rows, which the planner needs before they are written."""

    def take(self, table: Numbered) -> int: ...
    def expect(self, table: Numbered, count: int) -> None:
        """Says that so many are about to be taken, so that a server is asked only once."""


class Locks(NamedTuple):
    """What a pass may change. A schedule's lock covers its runs; a run without one has its own."""

    schedules: Collection[int]
    pools: Collection[str]


@frozen(kw_only=True)
class Snapshot:
    """Every key has a value. A pass reads the usual ones ahead; others are read when asked for."""

    schedules: Mapping[int, Schedule | None]
    runs: Mapping[int, Run | None]
    # These three are by the run's id. Items that have ended may be many, so they are apart.
    tasks: Mapping[int, list[Task]]
    ended_items: Mapping[int, list[Task]]
    attempts: Mapping[int, list[Attempt]]
    # By a slot's key: who is in each slot that is taken, and the front of its line.
    holders: Mapping[str, dict[int, Holder]]
    lines: Mapping[str, list[Place]]
    pool_sizes: Mapping[str, int]
    # By the schedule that they hear of; None has those that hear of all.
    rules: Mapping[int | None, list[Rule]]
    # By the same keys. One may be over.
    mutes: Mapping[int | None, Mute | None]
    pauses_ending_after: Callable[[datetime], list[Pause]]
    team: Callable[[], Team]
    environments: Callable[[], Mapping[str, Environment]]
    # Says that these runs are about to be asked for, so that they are read together.
    expect_runs: Callable[[Iterable[int]], None]
    ids: Ids
    # None when the whole store is locked.
    locks: Locks | None = None
