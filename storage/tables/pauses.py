from datetime import datetime

from scheduler_tui.model.pause import Pause
from storage.codecs import microseconds
from storage.table import Table


class PauseTable(Table[Pause]):
    def ending_after(self, instant: datetime) -> list[Pause]:
        return self.select("WHERE ends_at > ? ORDER BY ends_at", microseconds(instant))

    def of_schedule(self, schedule_id: int, after: datetime) -> list[Pause]:
        return [
            each
            for each in self.select("WHERE schedule_id = ?", schedule_id)
            if each.ends_at > after
        ]
