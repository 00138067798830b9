import json
from collections.abc import Collection, Sequence
from datetime import datetime

from scheduler_tui.model.names import FullName
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.starts.triggers import Arrival, Senders, Signal, Troubles
from storage.codecs import microseconds
from storage.table import Table
from storage.tables.schedules import ScheduleTable
from storage.trip import Statement, Trip
from storage.where import marks

# A row of `triggers` is of the kind 'after', with the name and environment of a schedule and how
# its follower writes that; or of the kind 'file', with the host that is to look, or '' for all.
WATCHING = "SELECT schedule_id FROM triggers WHERE kind = 'file' AND off = 0 AND name IN (?)"
_FOLLOWED = (
    "INSERT INTO signals (schedule_id, sender, run_id)"
    " SELECT triggers.schedule_id, written, runs.id FROM runs"
    " CROSS JOIN schedules CROSS JOIN triggers WHERE runs.id IN (?)"
    " AND schedules.id = runs.schedule_id AND deleted_at IS NULL AND triggers.kind = 'after'"
    " AND triggers.name = schedules.name AND triggers.environment = schedules.environment"
    " AND triggers.off = 0"
)


def send_signals(trip: Trip, succeeded: list[int]) -> None:
    """From these runs to whichever schedules follow theirs. It reads nothing back."""
    if succeeded:
        trip.write(Statement(_FOLLOWED, (succeeded,)))


class TriggerTable:
    def __init__(self, schedules: ScheduleTable) -> None:
        self._schedules = schedules
        self.database = schedules.database

    def set(self, schedule: Schedule, senders: Senders) -> None:
        self.database.query("DELETE FROM triggers WHERE schedule_id = ?", (schedule.id,))
        spec, off = schedule.spec, bool(schedule.off or schedule.deleted_at)
        rows = [("after", written, *sender) for written, sender in senders.items()]
        rows += [("file", "", "", spec.job.host or "")] if spec.when.on_file else []
        for row in rows:
            self.database.query(
                "INSERT INTO triggers (kind, written, environment, name, schedule_id, off)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (*row, schedule.id, int(off)),
            )

    def senders(self, schedule_id: int) -> Senders:
        sql = "SELECT kind, written, environment, name FROM triggers WHERE schedule_id = ?"
        rows = self.database.query(sql, (schedule_id,))
        return {row[1]: FullName(*row[2:]) for row in rows if row[0] == "after"}

    def followers(self, sender: FullName) -> list[Schedule]:
        sql = (
            "SELECT schedule_id FROM triggers WHERE kind = 'after' AND environment = ? AND name = ?"
        )
        return [each for each in self._among(sql, *sender) if not each.deleted_at]

    def follow_own(self, sender: FullName) -> None:
        self.database.query(
            "UPDATE triggers SET environment = ? WHERE kind = 'after' AND name = ?"
            " AND written = name"
            " AND (SELECT environment FROM schedules WHERE id = triggers.schedule_id) = ?",
            (*sender, sender.environment),
        )

    def orphans(self) -> list[tuple[int, str, FullName]]:
        rows = self.database.query(
            "SELECT schedule_id, written, environment, name FROM triggers"
            " WHERE kind = 'after' AND off = 0 AND (SELECT id FROM schedules"
            " WHERE name = triggers.name AND environment = triggers.environment"
            " AND deleted_at IS NULL LIMIT 1) IS NULL ORDER BY schedule_id, written"
        )
        return [(row[0], row[1], FullName(*row[2:])) for row in rows]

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

    def rename_sender(self, schedule_id: int, old: str, new: str) -> None:
        sql = "UPDATE signals SET sender = ? WHERE schedule_id = ? AND sender = ?"
        self.database.query(sql, (new, schedule_id, old))

    def _among(self, sql: str, *parameters: object) -> list[Schedule]:
        trip = Trip()
        ids = trip.ask(lambda row: int(row[0]), sql, *parameters)
        self.database.send(trip)
        return self._schedules.several(sorted(set(ids)))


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
