from scheduler_tui.model.store import Piece
from storage.database import Database


class OutputTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def append(self, attempt_id: int, start: int, data: bytes) -> None:
        self.database.query(
            "INSERT INTO output (attempt_id, starts, ends, data)"
            " SELECT id, ?, ?, ? FROM attempts WHERE id = ? ON CONFLICT DO NOTHING",
            (start, start + len(data), data, attempt_id),
        )

    def end(self, attempt_id: int) -> int:
        sql = "SELECT MAX(ends) FROM output WHERE attempt_id = ?"
        return int(self.database.query(sql, (attempt_id,))[0][0] or 0)

    def read(self, attempt_id: int, offset: int, limit: int) -> Piece:
        rows = self.database.query(
            "SELECT starts, data FROM output WHERE attempt_id = ? AND ends > ? AND ends <= ? +"
            " (SELECT MIN(ends) FROM output WHERE attempt_id = ? AND ends > ?) ORDER BY ends",
            (attempt_id, offset, limit, attempt_id, offset),
        )
        start = rows[0][0] if rows else offset
        joined = bytearray()
        for starts, data in rows:
            if starts != start + len(joined):
                break
            joined += data
        return max(start, offset), bytes(joined[max(0, offset - start) :])

    def drop(self, attempt_id: int, start: int, end: int) -> None:
        self.database.query(
            "DELETE FROM output WHERE attempt_id = ? AND ends > ? AND ends <= ? AND starts >= ?",
            (attempt_id, start, end, start),
        )
