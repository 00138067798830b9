from collections.abc import Sequence
from datetime import datetime

from scheduler_tui.model.task import Attempt
from storage.codecs import instant, microseconds
from storage.table import Table
from storage.where import marks


class AttemptTable(Table[Attempt]):
    def of_run(self, run_id: int, from_id: int = 0) -> list[Attempt]:
        return self.select("WHERE run_id = ? AND id >= ? ORDER BY id", run_id, from_id)

    def of_task(self, task_id: int) -> list[Attempt]:
        return self.select("WHERE task_id = ? ORDER BY number", task_id)

    def remote_of(self, run_id: int) -> Attempt | None:
        order = "finished_at IS NOT NULL, waits IS NULL, id DESC"
        return self.first(f"WHERE run_id = ? AND via IS NOT NULL ORDER BY {order}", run_id)

    def waiting_elsewhere(self) -> list[Attempt]:
        return self.select("WHERE finished_at IS NULL AND waits IS NOT NULL")

    def count_by_step(self, run_id: int) -> dict[int, tuple[int, datetime | None]]:
        sql = "SELECT step, COUNT(*), MIN(started_at) FROM attempts WHERE run_id = ? GROUP BY step"
        rows = self.database.query(sql, (run_id,))
        return {step: (count, instant(first) if first else None) for step, count, first in rows}

    def ids_of(self, run_ids: Sequence[int]) -> list[int]:
        sql = f"SELECT id FROM attempts WHERE run_id IN ({marks(run_ids)})"
        return [id for (id,) in self.database.query(sql, run_ids)]

    def go_on_after(self, id: int) -> None:
        if id > self.database.last_id(self.name):
            self.database.set_last_id(self.name, id)

    def open_on(self, host: str) -> list[Attempt]:
        return self.select("WHERE host = ? AND finished_at IS NULL", host)

    def leased_elsewhere(self, host: str) -> list[Attempt]:
        return self.select("WHERE host <> ? AND finished_at IS NULL AND lease IS NOT NULL", host)

    def renew(self, ids: Sequence[int], now: datetime) -> list[int]:
        rows = self.database.query(
            "UPDATE attempts SET renewed_at = ? WHERE id IN (SELECT id FROM attempts"
            f" WHERE id IN ({marks(ids)}) AND finished_at IS NULL {self.database.free_row_lock})"
            " RETURNING id",
            (microseconds(now), *ids),
        )
        return [id for (id,) in rows]

    def open_runs(self) -> list[int]:
        sql = "SELECT run_id FROM attempts WHERE finished_at IS NULL ORDER BY run_id"
        return [id for (id,) in self.database.query(sql)]
