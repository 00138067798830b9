"""Finds what is due and has not started. Each query costs what waits, not what is stored."""

from datetime import datetime

from scheduler_tui.model.alerts.stall import Queue
from scheduler_tui.model.limits import START_FAILURES
from storage.codecs import instant, microseconds
from storage.database import Database
from storage.tables.work.runs import NOTHING_MOVES_IT

_NOW = "FROM pauses WHERE ends_at > ? AND starts_at <= ?"
_UNPAUSED = (
    f"NOT EXISTS (SELECT 1 {_NOW} AND schedule_id IS NULL AND pauses.environment IS NULL)"
    f" AND environment NOT IN (SELECT COALESCE(pauses.environment, '') {_NOW}"
    " AND schedule_id IS NULL)"
    f" AND {{id}} NOT IN (SELECT schedule_id {_NOW} AND schedule_id IS NOT NULL)"
)
# A pause holds back neither a flow between two steps nor what a person asked for.
_TASKS = (
    "FROM tasks WHERE (SELECT COUNT(*) FROM runs WHERE runs.id = run_id AND (runs.state = 'running'"
    " OR ((actor IS NOT NULL OR called_by IS NOT NULL) AND runs.state <> 'waiting')"
    f" OR ({_UNPAUSED.format(id='COALESCE(runs.schedule_id, 0)')}))) = 1"
)
_DUE = f"{_TASKS} AND due_at <= ?"
# COALESCE keeps the planners on the index of tasks that wait.
_IN_LINE = f"{_TASKS} AND COALESCE(due_at, 0) = 0"
# Of runs, each of which may have many tasks that wait.
_SIZES = (
    "COUNT(DISTINCT run_id),"
    " COUNT(DISTINCT (SELECT id FROM runs WHERE runs.id = run_id AND cause = 'schedule')),"
    " COUNT(DISTINCT schedule_id)"
)
# Whether an event's schedule is on, but held or stopped.
DISARMED = (
    "(SELECT COUNT(*) FROM schedules WHERE schedules.id = events.schedule_id AND off = 0"
    " AND COALESCE(finished_at, deleted_at) IS NULL"
    f" AND (held IS NOT NULL OR start_failures >= {START_FAILURES})) = 1"
)


class WaitQueries:
    def __init__(self, database: Database) -> None:
        self._query = database.query

    def unfired(self, now: datetime) -> tuple[int, int | None]:
        due = f"FROM schedules WHERE due_at <= ? AND {_UNPAUSED.format(id='id')}"
        first = self._query(f"SELECT id {due} ORDER BY due_at, id LIMIT 1", _times(now, 7))
        if not first:
            return 0, None
        return int(self._query(f"SELECT COUNT(*) {due}", _times(now, 7))[0][0]), first[0][0]

    def for_loops(self, now: datetime, most: int) -> list[Queue]:
        sql = f"SELECT target, {_SIZES} {_DUE} GROUP BY 1 ORDER BY MIN(due_at) LIMIT ?"
        return self._queues(sql, *_times(now, 7), most)

    def first_for_loop(self, now: datetime, target: str | None, most: int) -> list[int]:
        sql = f"SELECT run_id {_DUE} AND COALESCE(target, '') = ? ORDER BY due_at, 1"
        return self._ids(f"{sql} LIMIT ?", *_times(now, 7), target or "", most)

    def for_slots(self, now: datetime, most: int) -> list[Queue]:
        sql = f"SELECT waits_for, {_SIZES} {_IN_LINE} AND waits_for > '' GROUP BY 1 ORDER BY"
        queues = self._queues(f"{sql} MIN(planned_at) LIMIT ?", *_times(now, 6), most)
        if len(queues) == most:
            queues += self._queues(f"{sql} 2 DESC LIMIT ?", *_times(now, 6), most)
        return list({queue.key: queue for queue in queues}.values())

    def first_for_slot(self, now: datetime, key: str, most: int) -> list[int]:
        sql = f"SELECT run_id {_IN_LINE} AND waits_for = ? ORDER BY planned_at, 1 LIMIT ?"
        return self._ids(sql, *_times(now, 6), key, most)

    def for_nothing(self) -> list[int]:
        return self._ids(
            "SELECT id FROM runs WHERE finished_at IS NULL"
            f" AND state IN ('queued', 'running', 'retrying') AND {NOTHING_MOVES_IT}"
        )

    def unstarted(self) -> list[tuple[str, int, datetime]]:
        rows = self._query(
            "SELECT host, COUNT(*), MIN(claimed_at) FROM attempts"
            " WHERE finished_at IS NULL AND pid IS NULL AND via IS NULL GROUP BY host"
        )
        return [(host, int(count), instant(at)) for host, count, at in rows]

    def skipped_behind(self, most: int) -> list[tuple[int, int]]:
        rows = self._query(
            "SELECT id, (SELECT later.id FROM runs later WHERE later.schedule_id = runs.schedule_id"
            " AND later.id > runs.id AND later.state = 'skipped'"
            " AND later.reason = 'overlap' AND later.finished_at >= runs.started_at"
            # A flow was in nobody's way until its last wait ended.
            " AND NOT EXISTS (SELECT 1 FROM tasks WHERE run_id = runs.id AND tasks.reason = 'timer'"
            " AND tasks.finished_at > later.finished_at) ORDER BY later.id LIMIT 1)"
            " FROM runs WHERE finished_at IS NULL AND state IN ('running', 'retrying')"
        )
        return sorted((holder, skipped) for holder, skipped in rows if skipped)[:most]

    def disarmed(self) -> dict[int, datetime]:
        # Each hold and each stop is an event, and events have an index by kind.
        rows = self._query(
            f"SELECT schedule_id, at FROM events WHERE kind IN ('held', 'stopped') AND {DISARMED}"
        )
        return {id: instant(at) for id, at in sorted(rows, key=lambda row: row[1])}

    def _queues(self, sql: str, *parameters: object) -> list[Queue]:
        return [Queue(key, *map(int, sizes)) for key, *sizes in self._query(sql, parameters)]

    def _ids(self, sql: str, *parameters: object) -> list[int]:
        return [id for (id,) in self._query(sql, parameters)]


def _times(now: datetime, count: int) -> list[int]:
    return [microseconds(now)] * count
