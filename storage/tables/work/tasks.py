from collections.abc import Collection
from datetime import datetime

from scheduler_tui.model.run import FAILURES
from scheduler_tui.model.task import PAUSE, Task
from storage.codecs import microseconds
from storage.table import Table
from storage.where import marks


class TaskTable(Table[Task]):
    def of_run(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? ORDER BY step, item", run_id)

    def open_of(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? AND finished_at IS NULL ORDER BY step, item", run_id)

    def steps_of(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? AND item = 0 ORDER BY step", run_id)

    def warned(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? AND warnings <> '[]' ORDER BY step, item", run_id)

    def count_items(self, run_id: int) -> list[tuple[int, str, int]]:
        sql = (
            "SELECT step, state, COUNT(*) FROM tasks WHERE run_id = ? AND item > 0"
            " GROUP BY step, state"
        )
        return [(step, state, n) for step, state, n in self.database.query(sql, (run_id,))]

    def items_of(self, run_id: int, step: int, limit: int, offset: int = 0) -> list[Task]:
        rank = f"CASE WHEN state IN ({marks(FAILURES)}) THEN 0 WHEN finished_at IS NULL THEN 1"
        return self.select(
            "WHERE run_id = ? AND item > 0 AND step = ?"
            f" ORDER BY {rank} ELSE 2 END, item LIMIT ? OFFSET ?",
            *(run_id, step, *FAILURES, limit, offset),
        )

    def ended_items(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? AND item > 0 AND finished_at IS NOT NULL", run_id)

    def ready(self, now: datetime, targets: Collection[str]) -> list[Task]:
        aimed = f"(target IS NULL OR target IN ({marks(targets)}))"
        return self.select(f"WHERE due_at <= ? AND {aimed}", microseconds(now), *targets)

    def in_line(self, key: str, limit: int) -> list[Task]:
        return self.select(
            "WHERE waits_for = ? ORDER BY planned_at, run_id, id LIMIT ?", key, limit
        )

    def count_in_line(self, key: str) -> int:
        sql = "SELECT COUNT(*) FROM tasks WHERE waits_for = ?"
        return int(self.database.query(sql, (key,))[0][0])

    def unpark(self, now: datetime) -> None:
        self.database.query(
            "UPDATE tasks SET due_at = ? WHERE waits_for = ?", (microseconds(now), PAUSE)
        )
