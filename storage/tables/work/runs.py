from collections.abc import Collection, Sequence
from typing import ClassVar

from scheduler_tui.model.failures.group import FailureGroup, Member
from scheduler_tui.model.limits import LARGEST_NUMBER
from scheduler_tui.model.run import UNFINISHED, Run, RunFilter, RunState
from storage.codecs import instant
from storage.qualifiers import ref, run_qualifier
from storage.run_search import rare_matches
from storage.table import ListedTable
from storage.trip import Trip
from storage.where import Where, marks

# Of a row of `runs`: it has no process or called flow, and no task that is due or in a line.
NOTHING_MOVES_IT = (
    "(SELECT COUNT(*) FROM attempts WHERE run_id = runs.id AND attempts.finished_at IS NULL) = 0"
    " AND runs.reason <> 'flow'"
    " AND (SELECT COUNT(tasks.due_at) + COUNT(waits_for) FROM tasks WHERE run_id = runs.id) = 0"
)
STAYING = (
    "SELECT id FROM runs WHERE target = ? AND finished_at IS NULL"
    " AND COALESCE(started_at, called_by) IS NOT NULL"
)
_DURATIONS = (
    "SELECT finished_at - started_at FROM runs WHERE schedule_id = ? AND state = 'succeeded'"
    " ORDER BY id DESC LIMIT ?"
)
_SCHEDULES_A_TRIP = 500
_REF = ref(run_qualifier())


class RunTable(ListedTable[Run, RunFilter]):
    derived: ClassVar = {"qualifier": run_qualifier()}

    def stranded(self, host: str) -> list[Run]:
        return self.select(
            "WHERE finished_at IS NULL AND state = 'running' AND (host = ? OR host IS NULL)"
            f" AND {NOTHING_MOVES_IT}",
            host,
        )

    def staying_on(self, host: str) -> list[int]:
        return sorted(id for (id,) in self.database.query(STAYING, (host,)))

    def with_occurrence(self, schedule_id: int, occurrence: str) -> Run | None:
        return self.first("WHERE schedule_id = ? AND occurrence = ?", schedule_id, occurrence)

    def retrying_schedules(self) -> set[int]:
        rows = self.database.query(
            "SELECT schedule_id FROM runs WHERE finished_at IS NULL AND state = 'retrying'"
        )
        return {id for (id,) in rows if id is not None}

    def needed(self, run_ids: Sequence[int]) -> set[int]:
        trip = Trip()
        # COALESCE keeps PostgreSQL off the index of all live names, which it may take for tiny.
        found = trip.ask(
            lambda row: int(row[0]),
            "SELECT booked_by FROM schedules"
            " WHERE booked_by IN (?) AND COALESCE(finished_at, deleted_at) IS NULL"
            " UNION SELECT parent_run FROM runs WHERE parent_run IN (?) AND finished_at IS NULL",
            *[list(run_ids)] * 2,
        )
        self.database.send(trip)
        return set(found)

    def latest_successes(self, schedule_ids: Collection[int], each: int) -> list[Run]:
        trip = Trip()
        clauses = "WHERE schedule_id = ? AND state = 'succeeded' ORDER BY id DESC LIMIT ?"
        found = [self.ask(trip, clauses, id, each) for id in schedule_ids]
        self.database.send(trip)
        return [run for runs in found for run in runs]

    def beside(self, run: Run, states: Sequence[RunState], *, later: bool) -> Run | None:
        side = "id > ? ORDER BY id" if later else "id < ? ORDER BY id DESC"
        clauses = f"WHERE schedule_id = ? AND state IN ({marks(states)}) AND {side}"
        return self.first(clauses, run.schedule_id, *states, run.id)

    def latest_durations(self, schedule_ids: Collection[int], each: int) -> dict[int, list[int]]:
        ids = list(schedule_ids)
        found: dict[int, list[int]] = {}
        for start in range(0, len(ids), _SCHEDULES_A_TRIP):
            trip = Trip()
            for id in ids[start : start + _SCHEDULES_A_TRIP]:
                found[id] = trip.ask(lambda row: int(row[0] or 0), _DURATIONS, id, each)
            self.database.send(trip)
        return found

    def failure_groups(self, wanted: RunFilter) -> list[FailureGroup]:
        where = self._where(wanted)
        rows = self.database.query(
            f"SELECT alike.*, {_REF}, symptom FROM (SELECT symptom_key, COUNT(*) AS size,"
            " COUNT(DISTINCT environment || '/' || name),"
            " MIN(finished_at), MAX(finished_at), MAX(id) AS latest"
            f" FROM runs {where} GROUP BY symptom_key) alike CROSS JOIN runs"
            " WHERE id = latest ORDER BY size DESC, latest DESC",
            where.parameters,
        )
        return [
            FailureGroup(key, size, names, instant(first), instant(last), *latest)
            for key, size, names, first, last, *latest in rows
        ]

    def members(self, wanted: RunFilter, most: int = LARGEST_NUMBER) -> list[Member]:
        where = self._where(wanted)
        sql = f"SELECT {_REF}, schedule_id, COUNT(*) FROM runs {where}"
        sql += " GROUP BY name, schedule_id, environment"
        rows = self.database.query(sql + " ORDER BY 1, 2 LIMIT ?", [*where.parameters, most])
        return list(map(Member._make, rows))

    def latest_id(self) -> int:
        return int(self.database.query("SELECT MAX(id) FROM runs")[0][0] or 0)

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
        more = " || ' ' || COALESCE(symptom, '')" if wanted.symptoms_too else ""
        where.contains(
            f"LOWER(name || ' ' || COALESCE(error, ''){more})", wanted.search, "environment"
        )
        if wanted.search and not _is_narrow(wanted):
            where.among("id", rare_matches(self.database, wanted.search))
        if wanted.without_rules:
            # Put so that counting them reads only an index.
            others = "SELECT id FROM runs WHERE schedule_id IS NULL AND cause <> 'event'"
            where.holds(f"(schedule_id IS NOT NULL OR id IN ({others}))")
        where.among("id", wanted.ids or None)
        where.among("symptom_key", wanted.symptom_keys or None)
        if wanted.asking is not None:
            asking = "SELECT run_id FROM tasks WHERE reason = 'approval'"
            where.holds(f"id {'IN' if wanted.asking else 'NOT IN'} ({asking})")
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
    own = wanted.schedule_id or wanted.parent_run or wanted.in_inbox or wanted.asking
    return bool(own or _wants_unfinished(wanted))


def _wants_any_unsuccessful(wanted: RunFilter) -> bool:
    unsuccessful = wanted.states and set(wanted.states).isdisjoint(("succeeded", *UNFINISHED))
    return bool(unsuccessful and not _is_narrow(wanted))
