from collections.abc import Mapping, Sequence
from pathlib import Path

from scheduler_tui.model.output.output_index import OutputIndex, Printer
from scheduler_tui.model.store_tables import Piece
from storage.database import Database
from storage.trip import Statement, Trip
from storage.where import marks

_APPEND = (
    "INSERT INTO output (attempt_id, starts, ends, data)"
    " SELECT id, ?, ?, ? FROM attempts WHERE id = ? ON CONFLICT DO NOTHING"
)
_DROP = "DELETE FROM output WHERE attempt_id = ? AND ends > ? AND ends <= ? AND starts >= ?"


class OutputTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def append(self, attempt_id: int, start: int, data: bytes) -> None:
        self.database.query(_APPEND, (start, start + len(data), data, attempt_id))

    def keep(self, pieces: Mapping[int, Sequence[Piece]], limit: int) -> None:
        """Like the files, the copy keeps the head and the tail."""
        trip, head = Trip(), limit // 2
        for attempt_id, new in pieces.items():
            for start, data in new:
                trip.write(Statement(_APPEND, (start, start + len(data), data, attempt_id)))
            if (end := new[-1][0] + len(new[-1][1])) > limit:
                trip.write(Statement(_DROP, (attempt_id, head, end - head, head)))
        self.database.send(trip)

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

    def printers(self, run_ids: Sequence[int]) -> list[Printer]:
        rows = self.database.query(
            f"SELECT run_id, id, output_bytes FROM attempts WHERE run_id IN ({marks(run_ids)})"
            " ORDER BY run_id DESC, id",
            run_ids,
        )
        return list(map(Printer._make, rows))

    def whole(self, attempt_ids: Sequence[int]) -> dict[int, list[Piece]]:
        pieces: dict[int, list[Piece]] = {}
        for attempt_id, start, data in self.database.query(
            "SELECT attempt_id, starts, data FROM output"
            f" WHERE attempt_id IN ({marks(attempt_ids)}) ORDER BY attempt_id, ends",
            attempt_ids,
        ):
            pieces.setdefault(attempt_id, []).append((start, bytes(data)))
        return pieces

    def open_index(self, path: Path) -> OutputIndex:
        # Not at the top: a PostgreSQL store does not otherwise load sqlite-utils.
        from storage.sqlite.output_index import SqliteIndex

        return SqliteIndex(path)
