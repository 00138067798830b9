"""Finds and removes what is past keeping, a stretch of ids at a time, so that no step is long."""

from datetime import datetime

from scheduler_tui.model.store_tables import Aging
from storage.codecs import microseconds
from storage.database import Database
from storage.waits import DISARMED
from storage.where import marks

# For each table: a time that is never after its row was made, and when a row may go.
_MADE = {
    "runs": "planned_at",
    "events": "at",
    "deliveries": "created_at",
    "pauses": "starts_at",
    "flow_versions": "at",
    "schedules": "created_at",
}
# A one-time schedule or a reminder that is over. A file's stays, or applying the file again
# would run it again; and so does one that a rule names.
_SPENT = (
    "kind <> 'repeat' AND schedules.finished_at IS NOT NULL AND source IS NULL AND NOT EXISTS"
    " (SELECT 1 FROM rules WHERE rules.schedule_id = schedules.id OR runs_id = schedules.id)"
)
_EXPIRED = {
    # A flow that a step called stays as long as that step, whose retry goes on from it.
    "runs": "finished_at < ? AND in_inbox = 0"
    " AND (called_by IS NULL OR (SELECT id FROM tasks WHERE id = called_by) IS NULL)"
    " AND (schedule_id IS NULL OR (SELECT later.id"
    " FROM runs later WHERE later.schedule_id = runs.schedule_id AND later.id > runs.id"
    " ORDER BY later.id LIMIT 1 OFFSET {newer}) IS NOT NULL"
    f" OR (SELECT {_SPENT} FROM schedules WHERE id = runs.schedule_id))",
    # A schedule that is still held or stopped is found by that event.
    "events": f"at < ? AND NOT (kind IN ('held', 'stopped') AND {DISARMED})",
    "deliveries": "created_at < ? AND due_at IS NULL",
    # A schedule that no loop has reached since still has to know what the pause covered.
    "pauses": "ends_at < ? AND NOT EXISTS (SELECT 1 FROM schedules WHERE next_at < pauses.ends_at)",
    # Only the copies that `flow test` keeps, once no test needs them. Deployed versions stay.
    "flow_versions": "at < ? AND number < 0 AND NOT EXISTS (SELECT 1 FROM runs"
    " WHERE schedule_id IS NULL AND name = flow_versions.flow"
    " AND (version = flow_versions.number OR finished_at IS NULL))",
    "schedules": f"finished_at < ? AND {_SPENT} AND NOT EXISTS (SELECT 1 FROM runs"
    " WHERE schedule_id = schedules.id"
    " AND (runs.finished_at IS NULL OR runs.finished_at >= ? OR in_inbox = 1))",
}


class RetentionQueries:
    def __init__(self, database: Database) -> None:
        self.database = database

    def expired(
        self, table: Aging, after_id: int, size: int, cutoff: datetime, now: datetime, last: int
    ) -> tuple[list[int], int | None]:
        page = self.database.query(
            f"SELECT id, {_MADE[table]} FROM {table} WHERE id > ? ORDER BY id LIMIT ?",
            (after_id, size),
        )
        if not page:
            return [], None
        end, made = page[-1]
        condition = _EXPIRED[table].format(newer=last - 1)
        rows = self.database.query(
            f"SELECT id FROM {table} WHERE id > ? AND id <= ? AND {condition}",
            (after_id, end, *[microseconds(cutoff)] * condition.count("?")),
        )
        # Ids rise with time, so nothing after a recent row is old. But a pause is booked ahead,
        # and a version has its commit's date.
        in_order = table not in ("pauses", "flow_versions")
        recent = in_order and microseconds(cutoff) <= made <= microseconds(now)
        return [id for (id,) in rows], None if recent or len(page) < size else end

    def remove(self, table: Aging, ids: list[int]) -> None:
        if table == "schedules":
            own = f"WHERE schedule_id IN ({marks(ids)})"
            self.database.query(f"DELETE FROM pauses {own}", ids)
            # These go on record under the schedule's name alone.
            for record in ("changes", "events"):
                self.database.query(f"UPDATE {record} SET schedule_id = NULL {own}", ids)
        self.database.query(f"DELETE FROM {table} WHERE id IN ({marks(ids)})", ids)

    def days(self) -> int | None:
        days: int | None = self.database.query("SELECT keep_days FROM scheduler_store")[0][0]
        return days

    def set_days(self, days: int) -> None:
        self.database.query("UPDATE scheduler_store SET keep_days = ?", (days,))
