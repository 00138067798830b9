from scheduler_tui.model.slot import Pool
from storage.database import Database
from storage.table import NamedTable


class SlotTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def taken(self, key: str) -> dict[int, int]:
        rows = self.database.query("SELECT slot, run_id FROM slots WHERE name = ?", (key,))
        return {row[0]: row[1] for row in rows}


class PoolTable(NamedTable[Pool]):
    def size_of(self, name: str) -> int:
        return (self.named(name) or Pool(name=name)).slots
