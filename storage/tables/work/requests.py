from dataclasses import replace

from scheduler_tui.model.starts.request import Request
from storage.table import Table
from storage.trip import Trip

_UNSEALED = "FROM scheduler_store WHERE sealed IS NULL"
# Only the columns that storage/postgres/grants.py lets a runner fill.
_LEAVE = (
    "INSERT INTO requests (schedule_id, data, key, change_ref, reason)"
    f" SELECT ?, ?, ?, ?, ? {_UNSEALED} RETURNING id"
)


class RequestTable(Table[Request]):
    def leave(self, request: Request) -> Request | None:
        if not self.database.is_server:
            with self.database.transaction():
                return self.add(request) if self.database.query(f"SELECT 1 {_UNSEALED}") else None
        trip = Trip()
        trip.writes = True
        self.database.lock_names(trip, [self.name])
        values = request.schedule_id, request.data, request.key, request.change_ref, request.reason
        left = trip.ask(lambda row: replace(request, id=row[0]), _LEAVE, *values)
        self.database.send(trip)
        return next(iter(left), None)

    def keep_out(self) -> None:
        """Until the transaction ends. A runner may not take the store's lock, so this stands in."""
        trip = Trip()
        self.database.lock_names(trip, [self.name])
        self.database.send(trip)

    def unanswered(self, most: int) -> list[Request]:
        return self.select("WHERE run_id IS NULL ORDER BY id LIMIT ?", most)
