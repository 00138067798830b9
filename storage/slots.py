from itertools import count

from storage.database import Database


class SlotTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def holders(self, key: str) -> list[int]:
        return list(self._held(key).values())

    def take(self, key: str, size: int, run_id: int) -> bool:
        held = self._held(key)
        if run_id in held.values():
            return True
        if len(held) >= size:
            return False
        free = next(slot for slot in count() if slot not in held)
        self.database.query(
            "INSERT INTO slots (name, slot, run_id) VALUES (?, ?, ?)", (key, free, run_id)
        )
        return True

    def release(self, run_id: int, key: str | None = None) -> list[str]:
        rows = self.database.query(
            "DELETE FROM slots WHERE run_id = ? AND name = COALESCE(?, name) RETURNING name",
            (run_id, key),
        )
        return [name for (name,) in rows]

    def _held(self, key: str) -> dict[int, int]:
        rows = self.database.query("SELECT slot, run_id FROM slots WHERE name = ?", (key,))
        return {row[0]: row[1] for row in rows}
