from scheduler_tui.model.slot import Holder, Pool
from storage.database import Database
from storage.table import NamedTable

SLOTS = "SELECT name, slot, run_id, task_id FROM slots WHERE name"


class SlotTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def taken(self, key: str) -> dict[int, Holder]:
        rows = self.database.query(f"{SLOTS} = ?", (key,))
        return {slot: Holder(*holder) for _, slot, *holder in rows}


class PoolTable(NamedTable[Pool]):
    def size_of(self, name: str) -> int:
        return (self.named(name) or Pool(name=name)).slots
