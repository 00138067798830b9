"""What lies ahead for a loop: when it is next needed, and which of its jobs are to be stopped."""

from collections.abc import Collection
from dataclasses import replace

from scheduler_tui.model.plans.passes import Outlook, Scope
from scheduler_tui.model.task import ADMISSION
from storage.codecs import instant
from storage.tables.catalog import Tables
from storage.tables.triggers import WATCHING
from storage.tables.work.runs import STAYING
from storage.trip import Trip

AIMED = "(target IS NULL OR target IN (?))"
_STOPS = (
    "SELECT attempts.id, (SELECT stop_reason FROM tasks WHERE tasks.id = attempts.task_id) AS why"
    " FROM attempts WHERE host = ? AND finished_at IS NULL"
)
# Steps through the index from one pool's line to the next, so that a long line costs nothing.
_FREE_SLOTS = """SELECT name,
    COALESCE((SELECT slots FROM pools WHERE name = SUBSTR(line.name, 6)), 1)
    - (SELECT COUNT(*) FROM slots WHERE name = line.name)
FROM (
    WITH RECURSIVE keys (name) AS (
        SELECT MIN(waits_for) FROM tasks WHERE waits_for > 'pool:'
        UNION ALL
        SELECT (SELECT MIN(waits_for) FROM tasks WHERE waits_for > keys.name)
        FROM keys WHERE name < 'pool;'
    ) SELECT name FROM keys WHERE name < 'pool;'
) AS line"""


class LookAhead:
    """Its questions go along with `trip`. Only pools that have a line cost a second one."""

    def __init__(self, tables: Tables, trip: Trip, scope: Scope) -> None:
        self._tables = tables
        self._scope = scope
        schedules = left_out("id", tables.set_aside.schedules)
        tasks, parameters = own_tasks(tables, scope)
        self._times = trip.ask(
            tuple,
            f"SELECT ({_earliest('schedules', 'due_at', schedules)}),"
            f" ({_earliest('schedules', 'overdue_at', schedules)}),"
            f" ({_earliest('tasks', 'due_at', tasks)}),"
            f" ({_earliest('deliveries', 'due_at', '')}),"
            f" (SELECT 1 FROM tasks WHERE waits_for = '{ADMISSION}'"
            f" {left_out('run_id', tables.set_aside.runs)} LIMIT 1),"
            f" (SELECT MIN(id) FROM signals), ({WATCHING} LIMIT 1),"
            " (SELECT id FROM requests WHERE run_id IS NULL LIMIT 1),"
            " retired_at, drained_at FROM (SELECT 1) AS one LEFT JOIN hosts ON hosts.name = ?",
            *parameters,
            ["", *scope.targets],
            scope.host,
        )
        self._stops = trip.ask(
            tuple, f"SELECT * FROM ({_STOPS}) AS asked WHERE why IS NOT NULL", scope.host
        )
        self._free_slots = trip.ask(tuple, _FREE_SLOTS)

    def outlook(self) -> Outlook:
        """Once the trip is made."""
        ((*facts, retired, drained),) = self._times
        if (is_drained := drained is not None) != self._scope.is_drained:
            return look_ahead(self._tables, replace(self._scope, is_drained=is_drained))
        due, overdue, task, message, admission, signal, watch, request = facts
        firing = min((each for each in (due, overdue) if each is not None), default=None)
        fires = self._scope.only is None
        next_firing = instant(firing) if fires and firing is not None else None
        if next_firing and next_firing > (self._scope.fire_through or next_firing):
            next_firing = None
        return Outlook(
            next_firing=next_firing,
            next_task=None if task is None else instant(task),
            next_message=None if message is None else instant(message),
            has_admissions=fires and admission is not None,
            has_signals=fires and signal is not None,
            has_requests=fires and request is not None,
            watches_files=watch is not None,
            next_in_pools=self._next_in_pools(),
            stops=dict(self._stops),
            is_retired=retired is not None,
            is_drained=is_drained,
        )

    def _next_in_pools(self) -> tuple[int, ...]:
        trip = Trip()
        tasks, parameters = own_tasks(self._tables, self._scope)
        front = "FROM tasks WHERE waits_for = ? {} ORDER BY planned_at, run_id, id LIMIT ?"

        def ask(key: str, free: int) -> list[tuple[int]]:
            if self._scope.is_drained:
                # The flows that it has to finish go first.
                return trip.ask(tuple, f"SELECT id {front.format(tasks)}", key, *parameters, free)
            sql = f"SELECT id FROM (SELECT * {front.format('')}) AS served WHERE id > 0 {tasks}"
            return trip.ask(tuple, sql, key, free, *parameters)

        lines = [ask(key, free) for key, free in self._free_slots if free > 0]
        self._tables.database.send(trip)
        return tuple(id for line in lines for (id,) in line)


def look_ahead(tables: Tables, scope: Scope) -> Outlook:
    trip = Trip()
    asked = LookAhead(tables, trip, scope)
    tables.database.send(trip)
    return asked.outlook()


def own_tasks(tables: Tables, scope: Scope) -> tuple[str, list[object]]:
    """More conditions on `tasks`, which leave those that the loop may start."""
    sql = f"AND {AIMED} {left_out('run_id', tables.set_aside.runs)}"
    parameters: list[object] = [list(scope.targets)]
    if scope.is_drained:
        sql += f" AND run_id IN ({STAYING})"
        parameters.append(scope.host)
    if scope.only is not None:
        sql += " AND COALESCE(root_id, run_id) IN (?)"
        parameters.append(list(scope.only) or [0])
    return sql, parameters


def left_out(column: str, ids: Collection[int]) -> str:
    return f"AND {column} NOT IN ({', '.join(f'{id:d}' for id in ids)})" if ids else ""


def _earliest(table: str, column: str, conditions: str) -> str:
    return (
        f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL {conditions}"
        f" ORDER BY {column} LIMIT 1"
    )
