import json
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, ClassVar, cast

from scheduler_tui.model.names import NameUse
from scheduler_tui.model.run import FAILURES
from scheduler_tui.model.schedule import Schedule, ScheduleFilter, SortKey, Vitals, tag_mark
from storage.codecs import faulty_spec, microseconds
from storage.qualifiers import is_shared, qualifier
from storage.table import ListedTable
from storage.trip import Row
from storage.where import Where, marks

_NAMES_AT_ONCE = 500
_LIVE = "finished_at IS NULL AND deleted_at IS NULL"
_TABLES = ("state", "skips")
_LAST_CHARACTER = "\U0010ffff"
_STATUS_KEY = (
    "environment || ' ' || off || ' ' || start_failures"
    " || CASE WHEN deleted_at IS NULL THEN '' ELSE ' deleted' END"
    " || CASE WHEN finished_at IS NULL THEN '' ELSE ' finished' END"
    " || CASE WHEN held IS NULL THEN '' ELSE ' held' END"
    " || CASE WHEN next_at IS NULL THEN ' untimed' ELSE '' END"
    " || CASE WHEN failure_streak = 0 THEN '' ELSE ' failing' END"
)
_RESULTS = ("succeeded", *FAILURES)
_LAST_DURATION = (
    "SELECT runs.finished_at - started_at FROM runs"
    f" WHERE schedule_id = schedules.id AND runs.state IN ({marks(_RESULTS)})"
    " ORDER BY runs.id DESC LIMIT 1"
)
_LAST_START = (
    "SELECT started_at FROM runs WHERE schedule_id = schedules.id AND started_at IS NOT NULL"
    " ORDER BY runs.id DESC LIMIT 1"
)
_DIVERTED = "(parked = 1 OR skips <> '{}')"
_SORTED_BY: dict[SortKey, str] = {
    "name": "name",
    "next": "due_at",
    "last": f"({_LAST_START})",
    "failures": "failure_streak",
    "duration": f"({_LAST_DURATION})",
}


class ScheduleTable(ListedTable[Schedule, ScheduleFilter]):
    derived: ClassVar = {"qualifier": qualifier("schedules")}

    def named(self, name: str, environment: str | None = None) -> Schedule | None:
        where = Where()
        where.holds("name = ?", name)
        where.holds("environment = ?", environment)
        # `+ 0` keeps PostgreSQL from going through all ids from the top.
        newest = f"WHERE id = (SELECT MAX(id + 0) FROM {self.source} {where})"
        live = self.first(f"{where} AND {_LIVE}", *where.parameters)
        return live or self.first(newest, *where.parameters)

    def live_named(self, name: str) -> list[Schedule]:
        return self.select(f"WHERE name = ? AND {_LIVE} ORDER BY environment", name)

    def use_of(self, name: str, environment: str) -> NameUse:
        holder = f"SELECT id FROM schedules WHERE name = ? AND environment = ? AND {_LIVE}"
        sql = f"SELECT ({holder}), {is_shared('?', '?')}"
        ((id, shared),) = self.database.query(sql, (name, environment) * 3)
        return NameUse(id, bool(shared))

    def undeleted_named(
        self, names: Collection[str], environment: str | None = None
    ) -> dict[str, Schedule]:
        found: dict[str, Schedule] = {}
        rest = iter(names)
        while page := list(islice(rest, _NAMES_AT_ONCE)):
            where = Where()
            where.among("name", page)
            where.holds("environment = ?", environment)
            for each in self.select(f"{where} ORDER BY id", *where.parameters):
                older = found.get(each.name)
                if not each.deleted_at and (older is None or older.finished_at):
                    found[each.name] = each
        return found

    def sources(self, prefix: str) -> list[tuple[str, str]]:
        rows = self.database.query(
            "SELECT DISTINCT source, environment FROM schedules"
            " WHERE source >= ? AND source < ? AND deleted_at IS NULL",
            (prefix, prefix + _LAST_CHARACTER),
        )
        return cast(list[tuple[str, str]], rows)

    def with_uuid(self, uuid: str) -> Schedule | None:
        return self.first("WHERE uuid = ?", uuid)

    def names(
        self,
        prefix: str = "",
        limit: int = 1000,
        environment: str | None = None,
        *,
        only_shared: bool = False,
    ) -> list[str]:
        where = Where()
        where.holds("name >= ? AND name < ?", prefix, prefix + _LAST_CHARACTER)
        where.holds("environment = ?", environment)
        if only_shared:
            where.holds(f"{qualifier('schedules')} IS NOT NULL")
        rows = self.database.query(
            f"SELECT DISTINCT name FROM {self.source} {where}"
            " AND deleted_at IS NULL ORDER BY name LIMIT ?",
            (*where.parameters, limit),
        )
        return [name for (name,) in rows]

    def count_by_flow(self, where: ScheduleFilter) -> dict[str, int]:
        conditions = self._where(where)
        sql = f"SELECT flow, COUNT(*) FROM schedules {conditions} GROUP BY flow ORDER BY flow"
        return {flow: int(count) for flow, count in self.database.query(sql, conditions.parameters)}

    def status_keys(self, where: ScheduleFilter) -> list[tuple[int, str]]:
        conditions = self._where(where)
        sql = f"SELECT id, {_STATUS_KEY} FROM schedules {conditions} ORDER BY {self._order(where)}"
        return cast(list[tuple[int, str]], self.database.query(sql, conditions.parameters))

    def sort_values(self, where: ScheduleFilter, by: SortKey) -> dict[int, Any]:
        conditions = self._where(where)
        rows = self.database.query(
            f"SELECT id, {_SORTED_BY[by]} FROM {self.source} {conditions}"
            f" ORDER BY {self._order(where)}",
            (*(_RESULTS if by == "duration" else ()), *conditions.parameters),
        )
        return {id: value if by in ("name", "failures") else _seconds(value) for id, value in rows}

    def vitals(self) -> list[Vitals]:
        rows = self.database.query(
            f"SELECT id, kind, name, environment, {_STATUS_KEY}, failure_streak,"
            f" {_DIVERTED}, due_at, last_success_at, ({_LAST_DURATION})"
            " FROM schedules WHERE finished_at IS NULL AND deleted_at IS NULL"
            " ORDER BY flow, name, id",
            _RESULTS,
        )
        return [
            Vitals._make((*facts, _seconds(due), _seconds(success), _seconds(took)))
            for *facts, due, success, took in rows
        ]

    def count_by_pool(self) -> list[tuple[str, str, int]]:
        rows = self.database.query(
            "SELECT pool, environment, COUNT(*) FROM schedules"
            " WHERE pool IS NOT NULL AND finished_at IS NULL AND deleted_at IS NULL"
            " GROUP BY pool, environment"
        )
        return cast(list[tuple[str, str, int]], rows)

    def due(self, now: datetime, limit: int) -> list[Schedule]:
        return self.select(
            "WHERE due_at <= ? ORDER BY due_at, id LIMIT ?", microseconds(now), limit
        )

    def forget_alerts(self, rule_id: int) -> None:
        for schedule in self.select("WHERE alerted <> '[]'"):
            self.update(schedule, alerted=tuple(id for id in schedule.alerted if id != rule_id))

    def at_boot(self) -> list[Schedule]:
        return self.select("WHERE at_boot = 1 ORDER BY id")

    def next_due(self) -> datetime | None:
        return min(filter(None, map(self.earliest, ("due_at", "overdue_at"))), default=None)

    def unpark(self, now: datetime, only: int | None = None) -> None:
        where = Where()
        where.holds("parked = 1")
        where.holds("id = ?", only)
        sql = f"UPDATE schedules SET due_at = ? {where}"
        self.database.query(sql, (microseconds(now), *where.parameters))

    def _read(self, row: Row) -> Schedule:
        """One damaged row must not fail the query for all the others."""
        try:
            return super()._read(row)
        except json.JSONDecodeError as error:
            at = next(at for at in map(self.columns.index, _TABLES) if row[at] == error.doc)
            column = self.columns[at]
            schedule = self._read((*row[:at], "{}", *row[at + 1 :]))
            return replace(schedule, spec=faulty_spec(f"its {column} cannot be read ({error})"))

    def _where(self, wanted: ScheduleFilter) -> Where:
        where = Where()
        where.among("kind", wanted.kinds or None)
        where.among("flow", wanted.flows)
        where.holds("environment = ?", wanted.environment)
        where.holds("source = ?", wanted.source)
        where.holds("owner = ?", wanted.owner)
        where.holds("booked_by = ?", wanted.booked_by)
        where.is_set("deleted_at", wanted.deleted)
        where.is_set("finished_at", wanted.finished)
        where.contains("search", wanted.search, "environment")
        where.contains("search", " ".join(map(tag_mark, wanted.tags)))
        if wanted.diverted:
            where.holds(_DIVERTED)
        return where

    def _order(self, wanted: ScheduleFilter) -> str:
        if wanted.soonest_first:
            return "next_at IS NULL, next_at, id"
        return "id DESC" if wanted.newest_first else "flow, name, id"


def _seconds(microseconds: int | None) -> float | None:
    return None if microseconds is None else microseconds / 1_000_000
