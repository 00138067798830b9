from collections.abc import Collection
from datetime import datetime

from scheduler_tui.model.task import PAUSE, Task
from storage.codecs import microseconds
from storage.table import Table
from storage.where import marks


class TaskTable(Table[Task]):
    def of_run(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? ORDER BY step, item", run_id)

    def open_of(self, run_id: int) -> list[Task]:
        return self.select("WHERE run_id = ? AND finished_at IS NULL ORDER BY step, item", run_id)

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
