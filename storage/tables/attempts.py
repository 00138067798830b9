from scheduler_tui.model.run import Attempt
from storage.table import Table


class AttemptTable(Table[Attempt]):
    def of_run(self, run_id: int) -> list[Attempt]:
        return self.select("WHERE run_id = ? ORDER BY id", run_id)

    def go_on_after(self, id: int) -> None:
        if id > self.database.last_id(self.name):
            self.database.set_last_id(self.name, id)

    def open_on(self, host: str) -> list[Attempt]:
        return self.select("WHERE host = ? AND finished_at IS NULL", host)

    def open_runs(self) -> list[int]:
        sql = "SELECT run_id FROM attempts WHERE finished_at IS NULL ORDER BY run_id"
        return [id for (id,) in self.database.query(sql)]
