from collections.abc import Collection
from datetime import datetime

from scheduler_tui.model.run import BY_PAUSE, UNFINISHED, Run, RunFilter
from storage.codecs import microseconds
from storage.run_search import rare_matches
from storage.table import RememberedTable
from storage.where import Where, marks


class RunTable(RememberedTable[Run, RunFilter]):
    def ready(self, now: datetime, targets: Collection[str], limit: int) -> list[Run]:
        rows = self.database.query(
            f"SELECT id FROM runs WHERE due_at <= ? {_aimed_at(targets)} {self._not_aside}"
            " ORDER BY due_at, id LIMIT ?",
            (microseconds(now), *targets, limit),
        )
        return self.several([id for (id,) in rows])

    def next_due(self, targets: Collection[str]) -> datetime | None:
        return self.earliest("due_at", f"{_aimed_at(targets)} {self._not_aside}", *targets)

    def blocked_on(self, key: str, limit: int | None = None) -> list[Run]:
        bound = "" if limit is None else f"LIMIT {limit:d}"
        return self.select(f"WHERE blocked = ? ORDER BY planned_at, id {bound}", key)

    def count_blocked(self, key: str) -> int:
        return int(self.database.query("SELECT COUNT(*) FROM runs WHERE blocked = ?", (key,))[0][0])

    def to_stop(self, host: str) -> list[Run]:
        return self.select(
            "WHERE host = ? AND stop_reason IS NOT NULL AND executing IS NOT NULL", host
        )

    def stranded(self, host: str) -> list[Run]:
        return self.select(
            "WHERE finished_at IS NULL AND state = 'running' AND (host = ? OR host IS NULL)"
            " AND due_at IS NULL AND blocked IS NULL AND NOT EXISTS"
            " (SELECT 1 FROM attempts WHERE run_id = runs.id AND attempts.finished_at IS NULL)",
            host,
        )

    def retrying_schedules(self) -> set[int]:
        rows = self.database.query(
            "SELECT schedule_id FROM runs WHERE finished_at IS NULL AND state = 'retrying'"
        )
        return {id for (id,) in rows if id is not None}

    def is_needed(self, run_id: int) -> bool:
        # COALESCE keeps PostgreSQL off the index of all live names, which it may take for tiny.
        return bool(
            self.database.query(
                "SELECT 1 FROM schedules"
                " WHERE booked_by = ? AND COALESCE(finished_at, deleted_at) IS NULL"
                " UNION ALL SELECT 1 FROM runs WHERE parent_run = ? AND finished_at IS NULL",
                (run_id, run_id),
            )
        )

    def latest_id(self) -> int:
        return int(self.database.query("SELECT MAX(id) FROM runs")[0][0] or 0)

    def unpark(self, now: datetime) -> None:
        self.database.query(
            "UPDATE runs SET due_at = ? WHERE blocked = ?", (microseconds(now), BY_PAUSE)
        )

    def _where(self, wanted: RunFilter) -> Where:
        where = Where()
        where.holds("schedule_id = ?", wanted.schedule_id)
        where.among("schedule_id", wanted.schedule_ids or None)
        where.among("state", wanted.states or None)
        where.holds("environment = ?", wanted.environment)
        where.holds("parent_run = ?", wanted.parent_run)
        where.holds("COALESCE(missed_until, planned_at) >= ?", wanted.planned_from)
        where.holds("planned_at <= ?", wanted.planned_through)
        where.holds("finished_at >= ?", wanted.finished_from)
        where.holds("finished_at <= ?", wanted.finished_through)
        where.holds("id > ?", wanted.after_id)
        where.contains("LOWER(name || ' ' || COALESCE(error, ''))", wanted.search)
        if wanted.search and not _is_narrow(wanted):
            where.among("id", rare_matches(self.database, wanted.search))
        if wanted.in_inbox:
            where.holds("in_inbox = 1")
        # Said even where the states imply it, so that the small index is used.
        if _wants_unfinished(wanted):
            where.holds("finished_at IS NULL")
            where.among("state", None if wanted.states else UNFINISHED)
        elif _wants_any_unsuccessful(wanted):
            where.holds("finished_at IS NOT NULL AND state <> 'succeeded'")
        return where


def _wants_unfinished(wanted: RunFilter) -> bool:
    return wanted.unfinished or bool(wanted.states and set(wanted.states) <= set(UNFINISHED))


def _is_narrow(wanted: RunFilter) -> bool:
    """Whether a small index of its own leads to what is wanted."""
    own = wanted.schedule_id or wanted.parent_run or wanted.in_inbox
    return bool(own or _wants_unfinished(wanted))


def _wants_any_unsuccessful(wanted: RunFilter) -> bool:
    unsuccessful = wanted.states and set(wanted.states).isdisjoint(("succeeded", *UNFINISHED))
    return bool(unsuccessful and not _is_narrow(wanted))


def _aimed_at(targets: Collection[str]) -> str:
    return f"AND (target IS NULL OR target IN ({marks(targets)}))"
