"""What the planner has decided, as rows for the store to write."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from scheduler_tui.frozen import changed
from scheduler_tui.model.alerts.event import Event
from scheduler_tui.model.alerts.rule import Delivery
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Holder
from scheduler_tui.model.task import Attempt, Task

Row = TypeVar("Row", Schedule, Run, Task, Attempt)
# A slot's key and number, and who is in it.
Slot = tuple[str, int, Holder]


class Edits(Generic[Row]):
    """However often a row changes in one plan, it is written once."""

    def __init__(self) -> None:
        # Each row that was added or changed, as it is now.
        self.rows: dict[int, Row] = {}
        # For the changed ones: the row as it was read, and its new values.
        self.changes: dict[int, tuple[Row, dict[str, Any]]] = {}

    def add(self, row: Row) -> Row:
        self.rows[row.id] = row
        return row

    def change(self, row: Row, facts: dict[str, Any]) -> Row:
        """`row` may be from before an earlier change, which is kept."""
        id = row.id
        if id not in self.rows:
            self.changes[id] = row, facts
        else:
            row = self.rows[id]
            if id in self.changes:
                self.changes[id][1].update(facts)
        return self.add(changed(row, facts))

    def added(self) -> list[Row]:
        return [row for id, row in self.rows.items() if id not in self.changes]


@dataclass
class Writes:
    schedules: Edits[Schedule] = field(default_factory=Edits)
    runs: Edits[Run] = field(default_factory=Edits)
    tasks: Edits[Task] = field(default_factory=Edits)
    attempts: Edits[Attempt] = field(default_factory=Edits)
    # Those that never started leave no record.
    removed_attempts: list[int] = field(default_factory=list)
    taken: set[Slot] = field(default_factory=set)
    freed: set[Slot] = field(default_factory=set)
    # The runs that succeeded. Each sends a signal to the schedules that run after its own.
    succeeded: list[int] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
