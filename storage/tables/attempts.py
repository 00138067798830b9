from collections.abc import Sequence

from scheduler_tui.model.task import Attempt
from storage.table import Table
from storage.where import marks


class AttemptTable(Table[Attempt]):
    def of_run(self, run_id: int) -> list[Attempt]:
        return self.select("WHERE run_id = ? ORDER BY id", run_id)

    def ids_of(self, run_ids: Sequence[int]) -> list[int]:
        sql = f"SELECT id FROM attempts WHERE run_id IN ({marks(run_ids)})"
        return [id for (id,) in self.database.query(sql, run_ids)]

    def go_on_after(self, id: int) -> None:
        if id > self.database.last_id(self.name):
            self.database.set_last_id(self.name, id)

    def open_on(self, host: str) -> list[Attempt]:
        return self.select("WHERE host = ? AND finished_at IS NULL", host)

    def open_runs(self) -> list[int]:
        sql = "SELECT run_id FROM attempts WHERE finished_at IS NULL ORDER BY run_id"
        return [id for (id,) in self.database.query(sql)]
