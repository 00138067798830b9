from scheduler_tui.model.run import Attempt
from storage.table import Table


class AttemptTable(Table[Attempt]):
    def of_run(self, run_id: int) -> list[Attempt]:
        return self.select("WHERE run_id = ? ORDER BY id", run_id)

    def open_on(self, host: str) -> list[Attempt]:
        return self.select("WHERE host = ? AND finished_at IS NULL", host)
