from itertools import count

from storage.database import Database


class SlotTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def holders(self, key: str) -> list[int]:
        return list(self._held(key).values())

    def take(self, key: str, size: int, run_id: int) -> bool:
        memory = self.database.memory
        if memory.recall("slots", (key, run_id)):
            return True
        if taken := self._insert(key, size, run_id):
            memory.keep("slots", (key, run_id), True)
        return taken

    def release(self, run_id: int, key: str | None = None) -> list[str]:
        which = "FROM slots WHERE run_id = ? AND name = COALESCE(?, name)"
        columns = "name, EXISTS (SELECT 1 FROM runs WHERE blocked = slots.name)"
        query = self.database.query_keeping_memory
        if self.database.is_server:
            # It saves a round trip. SQLite has RETURNING only from 3.35.
            rows = query(f"DELETE {which} RETURNING {columns}", (run_id, key))
        elif rows := query(f"SELECT {columns} {which}", (run_id, key)):
            query(f"DELETE {which}", (run_id, key))
        for name, _ in rows:
            self.database.memory.drop("slots", (name, run_id))
        return [name for name, is_awaited in rows if is_awaited]

    def _insert(self, key: str, size: int, run_id: int) -> bool:
        held = self._held(key)
        if run_id in held.values():
            return True
        if len(held) >= size:
            return False
        free = next(slot for slot in count() if slot not in held)
        self.database.query_keeping_memory(
            "INSERT INTO slots (name, slot, run_id) VALUES (?, ?, ?)", (key, free, run_id)
        )
        return True

    def _held(self, key: str) -> dict[int, int]:
        rows = self.database.query("SELECT slot, run_id FROM slots WHERE name = ?", (key,))
        return {row[0]: row[1] for row in rows}
