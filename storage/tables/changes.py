from datetime import datetime
from typing import ClassVar

from scheduler_tui.model.change import ANSWERS, Change, ChangeFilter
from storage.codecs import instant, microseconds
from storage.qualifiers import subject_qualifier
from storage.table import ListedTable
from storage.where import Where, marks

_SEARCHED = (
    "LOWER(subject || ' ' || action || ' ' || actor"
    " || ' ' || COALESCE(change_ref, '') || ' ' || COALESCE(reason, ''))"
)
_ENVIRONMENT = "COALESCE((SELECT environment FROM schedules WHERE id = changes.schedule_id), '')"
_LAST_DELETIONS = (
    "SELECT MAX(changes.id) FROM changes JOIN schedules ON schedules.id = changes.schedule_id"
    " WHERE schedules.deleted_at IS NOT NULL AND changes.action = 'delete' GROUP BY schedules.id"
)


class ChangeTable(ListedTable[Change, ChangeFilter]):
    derived: ClassVar = {"qualifier": subject_qualifier("changes")}

    def latest_after(self, since: datetime | None) -> datetime | None:
        query = self.database.query
        sql = "SELECT id FROM changes WHERE at <= ? ORDER BY id DESC LIMIT 1"
        earlier = query(sql, (microseconds(since),)) if since else []
        sql = "SELECT MAX(at) FROM changes WHERE id > ?"
        ((latest,),) = query(sql, earlier[0] if earlier else (0,))
        return None if latest is None else instant(latest)

    def dated_after(self, at: datetime) -> list[Change]:
        return self.select("WHERE at > ? ORDER BY id", microseconds(at))

    def _where(self, wanted: ChangeFilter) -> Where:
        where = Where()
        where.holds("schedule_id = ?", wanted.schedule_id)
        if wanted.schedule_id and not wanted.with_answers:
            where.holds(f"action NOT IN ({marks(ANSWERS)})", *ANSWERS)
        where.holds("actor = ?", wanted.actor)
        where.holds("at >= ?", wanted.since)
        where.holds("id >= ? AND batch = ?", wanted.batch, wanted.batch)
        where.contains(_SEARCHED, wanted.search, _ENVIRONMENT)
        if wanted.still_deleted:
            where.holds(f"id IN ({_LAST_DELETIONS})")
        return where
