import json
from collections.abc import Collection, Sequence
from datetime import datetime

from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.triggers import Arrival, Signal, Troubles
from storage.codecs import microseconds
from storage.table import Table
from storage.tables.schedules import ScheduleTable
from storage.trip import Statement, Trip
from storage.where import marks

# A row of `triggers` is of the kind 'after', with the name of a schedule, or of the kind 'file',
# with the host that is to look, or '' for all.
WATCHING = "SELECT schedule_id FROM triggers WHERE kind = 'file' AND off = 0 AND name IN (?)"
_FOLLOWED = (
    "INSERT INTO signals (schedule_id, sender, run_id)"
    " SELECT triggers.schedule_id, triggers.name, ended.id FROM (SELECT id, (SELECT name"
    " FROM schedules WHERE id = runs.schedule_id AND deleted_at IS NULL) AS name"
    " FROM runs WHERE id IN (?)) AS ended"
    " JOIN triggers ON kind = 'after' AND triggers.name = ended.name WHERE off = 0"
)


def send_signals(trip: Trip, succeeded: list[int]) -> None:
    """From these runs to whichever schedules follow theirs. It reads nothing back."""
    if succeeded:
        trip.write(Statement(_FOLLOWED, (succeeded,)))


class TriggerTable:
    def __init__(self, schedules: ScheduleTable) -> None:
        self._schedules = schedules
        self.database = schedules.database

    def set(self, schedule: Schedule) -> None:
        self.database.query("DELETE FROM triggers WHERE schedule_id = ?", (schedule.id,))
        spec = schedule.spec
        rows = [("after", name) for name in spec.when.after_success]
        rows += [("file", spec.job.host or "")] if spec.when.on_file else []
        for kind, name in () if schedule.deleted_at else rows:
            self.database.query(
                "INSERT INTO triggers (schedule_id, kind, name, off) VALUES (?, ?, ?, ?)",
                (schedule.id, kind, name, int(schedule.off)),
            )

    def followers(self, name: str) -> list[Schedule]:
        sql = "SELECT schedule_id FROM triggers WHERE kind = 'after' AND name = ?"
        return self._among(sql, name)

    def orphans(self) -> list[tuple[int, str]]:
        rows = self.database.query(
            "SELECT schedule_id, name FROM triggers WHERE kind = 'after' AND off = 0"
            " AND (SELECT id FROM schedules WHERE name = triggers.name AND deleted_at IS NULL"
            " LIMIT 1) IS NULL ORDER BY schedule_id, name"
        )
        return [(row[0], row[1]) for row in rows]

    def watching(self, targets: Collection[str]) -> list[Schedule]:
        return self._among(WATCHING, ["", *targets])

    def unwatched(self) -> list[Schedule]:
        return self._among(
            "SELECT schedule_id FROM triggers WHERE kind = 'file' AND off = 0"
            " AND troubles IS NOT NULL"
        )

    def troubles(self, schedule_id: int) -> Troubles:
        sql = "SELECT troubles FROM triggers WHERE schedule_id = ? AND troubles IS NOT NULL"
        rows = self.database.query(sql, (schedule_id,))
        return dict(json.loads(rows[0][0])) if rows else {}

    def set_troubles(self, schedule_id: int, troubles: Troubles) -> None:
        sql = "UPDATE triggers SET troubles = ? WHERE schedule_id = ?"
        self.database.query(sql, (json.dumps(troubles) if troubles else None, schedule_id))

    def lock(self, ids: Collection[int]) -> list[Schedule]:
        trip = Trip()
        clauses = f"WHERE id IN (?) ORDER BY id {self.database.row_lock}"
        found = self._schedules.ask(trip, clauses, list(ids))
        self.database.send(trip)
        return found

    def take_signals(self, most: int) -> list[Signal]:
        sql = "SELECT id, schedule_id, sender, run_id FROM signals ORDER BY id LIMIT ?"
        rows = self.database.query(sql, (most,))
        if ids := [row[0] for row in rows]:
            trip = Trip()
            trip.write(Statement("DELETE FROM signals WHERE id IN (?)", (ids,)), len(ids))
            self.database.send(trip)
        return [Signal(*row[1:]) for row in rows]

    def rename_sender(self, old: str, new: str) -> None:
        self.database.query("UPDATE signals SET sender = ? WHERE sender = ?", (new, old))

    def _among(self, sql: str, *parameters: object) -> list[Schedule]:
        trip = Trip()
        ids = trip.ask(lambda row: int(row[0]), sql, *parameters)
        self.database.send(trip)
        return self._schedules.several(sorted(ids))


class ArrivalTable(Table[Arrival]):
    def present(self, schedule_id: int) -> dict[str, int]:
        sql = "SELECT key, touched FROM arrivals WHERE schedule_id = ? AND gone_at IS NULL"
        return {row[0]: row[1] for row in self.database.query(sql, (schedule_id,))}

    def with_keys(self, schedule_id: int, keys: Sequence[str]) -> list[Arrival]:
        return self.select(f"WHERE schedule_id = ? AND key IN ({marks(keys)})", schedule_id, *keys)

    def waiting(self, schedule: Schedule, most: int) -> list[Arrival]:
        clauses = "WHERE schedule_id = ? AND id > ? ORDER BY id LIMIT ?"
        return self.select(clauses, schedule.id, schedule.last_arrival or 0, most)

    def count_waiting(self, schedule: Schedule) -> int:
        sql = "SELECT COUNT(*) FROM arrivals WHERE schedule_id = ? AND id > ?"
        return int(self.database.query(sql, (schedule.id, schedule.last_arrival or 0))[0][0])

    def add_all(self, schedule: Schedule, arrivals: Sequence[Arrival]) -> None:
        trip, paths = Trip(), [each.path for each in arrivals]
        sql = "DELETE FROM arrivals WHERE schedule_id = ? AND id > ? AND path IN (?)"
        trip.write(Statement(sql, (schedule.id, schedule.last_arrival or 0, paths)))
        for statement in self.database.inserts(self.name, list(map(self.new_row, arrivals))):
            trip.write(statement)
        self.database.send(trip)

    def forget(self, ids: Sequence[int]) -> None:
        for id in ids:
            self.database.query("DELETE FROM arrivals WHERE id = ?", (id,))

    def mark_gone(self, schedule_id: int, keys: Sequence[str], now: datetime) -> None:
        self.database.query(
            "UPDATE arrivals SET gone_at = ?"
            f" WHERE schedule_id = ? AND key IN ({marks(keys)}) AND gone_at IS NULL",
            (microseconds(now), schedule_id, *keys),
        )

    def prune(self, schedule: Schedule, gone_before: datetime) -> None:
        self.database.query(
            "DELETE FROM arrivals WHERE schedule_id = ? AND gone_at < ? AND id <= ?",
            (schedule.id, microseconds(gone_before), schedule.last_arrival or 0),
        )
