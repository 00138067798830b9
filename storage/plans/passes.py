"""A loop's pass, in four round trips: lock, read, write, commit.

Passes run side by side. Each waits for the schedules that it has results for, in the order of
their ids, then takes only schedules that nobody holds, and last waits for pools, in a fixed order.
So no two can wait for each other.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from operator import itemgetter

from scheduler_tui.model.pause import Pause
from scheduler_tui.model.plans.passes import Found, Order, Outlook, Scope
from scheduler_tui.model.plans.snapshot import Locks, Snapshot
from scheduler_tui.model.plans.writes import Writes
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.slot import Holder, pool_key, turn_key
from scheduler_tui.model.task import ADMISSION, Task
from storage.codecs import microseconds
from storage.plans.outlook import LookAhead, left_out, own_tasks
from storage.plans.snapshot import LINE, POOL_LINE, Reader, place_of
from storage.plans.writes import add_writes
from storage.tables.catalog import Tables
from storage.tables.info import info_query, read_info
from storage.tables.work.slots import SLOTS
from storage.trip import Trip

# Older pauses matter only after a long outage, and are read then.
_PAUSES_AT_HAND = timedelta(days=1)
_MOST_AT_ONCE = 64
# For each of these runs that has its schedule's turn, the next in line.
_NEXT_FOR_TURNS = (
    "SELECT (SELECT run_id FROM tasks WHERE waits_for = slots.name"
    " ORDER BY planned_at, run_id LIMIT 1) FROM slots WHERE run_id IN (?) AND name LIKE 'schedule%'"
)


@contextmanager
def open_pass(tables: Tables, scope: Scope, order: Order, now: datetime) -> Iterator["Pass"]:
    trip = Trip()
    made = Pass(tables, scope, order, now, trip)
    with tables.database.shared_transaction(trip):
        yield made


class Pass:
    def __init__(
        self, tables: Tables, scope: Scope, order: Order, now: datetime, trip: Trip
    ) -> None:
        self._tables, self._scope, self._order, self._now = tables, scope, order, now
        self._reader = Reader(tables)
        self._look_ahead: LookAhead | None = None
        database, schedules = tables.database, tables.schedules
        self._info = trip.ask(lambda row: read_info(database, row), info_query(database))
        self._writers = database.other_writers(trip) if os.geteuid() == 0 else []
        self._reader.pauses_since = now - _PAUSES_AT_HAND
        self._reader.pauses = tables.pauses.ask(
            trip, "WHERE ends_at > ? ORDER BY ends_at", microseconds(self._reader.pauses_since)
        )
        self._hosts = tables.hosts.ask(trip, "")
        self._people = tables.people.ask(trip, "")

        ending, lock = order.attempts, database.row_lock
        ids = list({each.schedule_id for each in ending if each.schedule_id})
        self._with_results = schedules.ask(trip, f"WHERE id IN (?) ORDER BY id {lock}", ids)
        alone = [each.root_id or each.run_id for each in ending if lock and not each.schedule_id]
        trip.ask(tuple, f"SELECT id FROM runs WHERE id IN (?) ORDER BY id {lock}", alone)
        self._run_ids = [each.run_id for each in ending]
        self._next_for_turns = trip.ask(itemgetter(0), _NEXT_FOR_TURNS, self._run_ids)

        self._due: list[Schedule] = []
        self._overdue: list[Schedule] = []
        self._to_admit: list[Task] = []
        if scope.only is None:
            self._due = self._lock_due(trip, "due_at", order.most_firings)
            self._overdue = self._lock_due(trip, "overdue_at", _MOST_AT_ONCE)
            aside = left_out("run_id", tables.set_aside.runs)
            where = f"waits_for = '{ADMISSION}' {aside}"
            self._to_admit = self._lock_tasks(trip, where, [], "planned_at", _MOST_AT_ONCE)
        self._ready: list[Task] = []
        self._next_in_pools: list[Task] = []
        if order.room > 0:
            own, parameters = own_tasks(tables, scope)
            ready = [microseconds(now), *parameters]
            self._ready = self._lock_tasks(trip, f"due_at <= ? {own}", ready, "due_at", order.room)
            next_up = [list(order.next_in_pools)]
            self._next_in_pools = self._lock_tasks(
                trip, "id IN (?)", next_up, "planned_at", order.room
            )

    @property
    def found(self) -> Found:
        return Found(
            info=self._info[0],
            hosts=self._hosts,
            team={person.name: person for person in self._people},
            other_writer=next(iter(self._writers), None),
            due=self._due,
            overdue=self._overdue,
            ready=self._ready + self._next_in_pools,
            to_admit=self._to_admit,
        )

    def pauses_ending_after(self, since: datetime) -> list[Pause]:
        return self._reader.pauses_ending_after(since)

    def read(self, new_runs: int, count_up_to: int) -> tuple[Snapshot, int]:
        tables, reader, trip = self._tables, self._reader, Trip()
        tasks = self._to_admit + self._ready + self._next_in_pools
        in_hand = {each.id: each for each in self._with_results + self._due + self._overdue}
        locked = in_hand.keys() | {task.schedule_id for task in tasks if task.schedule_id}
        wanted = {each.pool for each in self._due} | {task.pool for task in tasks}
        pools = {pool for pool in wanted if pool and self._order.room > 0}
        # First, because what is read of a pool is true only once it is locked.
        tables.database.lock_names(trip, pools)

        # A freed slot needs no lock, so the pools of results are only read.
        read_pools = sorted(filter(None, wanted | {each.pool for each in self._with_results}))
        turns = list(map(turn_key, locked))
        keys = turns + list(map(pool_key, read_pools))
        next_up = filter(None, self._next_for_turns)
        run_ids = list({*self._run_ids, *next_up, *(task.run_id for task in tasks)})
        schedules = tables.schedules.ask(trip, "WHERE id IN (?)", list(locked - in_hand.keys()))
        runs = tables.runs.ask(trip, "WHERE id IN (?)", run_ids)
        take_in_tasks = reader.ask_for_tasks(trip, run_ids)
        slots = trip.ask(tuple, f"{SLOTS} IN (?)", keys)
        in_line = [trip.ask(tuple, f"{LINE} IN (?)", turns)]
        in_line += (trip.ask(tuple, POOL_LINE, pool_key(pool), pool) for pool in pools)
        sizes = tables.pools.ask(trip, "WHERE name IN (?)", list(pools))
        rules = tables.rules.ask(trip, "WHERE schedule_id IN (?)", list(locked))
        reader.rules[None] = tables.rules.ask(trip, "WHERE schedule_id IS NULL")
        take_in_mutes = reader.ask_for_mutes(trip, list(locked))
        environments = tables.environments.ask(trip, "") if tables.is_server else []
        backlog = self._count_due(trip, count_up_to)
        reader.ids.expect("runs", new_runs, trip)
        # Enough for most passes; a flow of many quick steps asks for more.
        going_on = len(tasks) + len(self._run_ids) + len(self._next_for_turns)
        reader.ids.expect("tasks", 2 * new_runs + going_on, trip)
        reader.ids.expect("attempts", min(self._order.room, new_runs + going_on), trip)
        tables.database.send(trip)

        reader.schedules.update(in_hand | {each.id: each for each in schedules})
        reader.runs.update(dict.fromkeys(run_ids) | {run.id: run for run in runs})
        take_in_tasks()
        reader.holders.update((key, {}) for key in keys)
        for key, slot, *holder in slots:
            reader.holders[key][slot] = Holder(*holder)
        reader.lines.update((key, []) for key in (*turns, *map(pool_key, pools)))
        for row in sorted(row for line in in_line for row in line):
            reader.lines[row[-1]].append(place_of(row))
        reader.pool_sizes.update(dict.fromkeys(pools, 1) | {row.name: row.slots for row in sizes})
        reader.rules.update((id, []) for id in locked)
        for rule in rules:
            reader.rules[rule.schedule_id].append(rule)
        take_in_mutes()
        reader.team = self.found.team
        reader.environments = {each.name: each for each in environments}
        # SQLite's transaction has the whole store, so a rule can start any schedule at once.
        locks = Locks(locked, pools) if tables.database.row_lock else None
        return reader.snapshot(locks), sum(backlog)

    def write(self, writes: Writes) -> None:
        trip = Trip()
        add_writes(trip, self._tables, writes)
        self._tables.run_counts.add(trip, self._scope.host, writes.runs)
        self._look_ahead = LookAhead(self._tables, trip, self._scope)
        self._tables.database.send(trip)

    def outlook(self) -> Outlook:
        assert self._look_ahead, "nothing was written"
        return self._look_ahead.outlook()

    def _lock_due(self, trip: Trip, column: str, limit: int) -> list[Schedule]:
        scope, lock = self._scope, self._tables.database.free_row_lock
        return self._tables.schedules.ask(
            trip,
            f"WHERE {column} <= ? {left_out('id', self._tables.set_aside.schedules)}"
            f" ORDER BY {column}, id LIMIT ? {lock}",
            microseconds(min(self._now, scope.fire_through or self._now)),
            limit,
        )

    def _lock_tasks(
        self, trip: Trip, where: str, parameters: Sequence[object], order: str, limit: int
    ) -> list[Task]:
        """It is a task's schedule that is locked or, if it has none, its outermost run."""
        in_order = f"WHERE {where} ORDER BY {order}, run_id"
        clauses = f"{in_order} LIMIT ?"
        if lock := self._tables.database.free_row_lock:
            # OFFSET has the server sort before it locks, or it might lock for every due task.
            clauses = (
                "WHERE id = ANY(ARRAY(SELECT id FROM"
                " (SELECT id, schedule_id, COALESCE(root_id, run_id) AS root"
                f" FROM tasks {in_order} OFFSET 0) AS task"
                f" WHERE COALESCE((SELECT id FROM schedules WHERE id = task.schedule_id {lock}),"
                " (SELECT id FROM runs WHERE id = task.root AND task.schedule_id IS NULL"
                f" {lock})) IS NOT NULL LIMIT ?)) ORDER BY {order}, run_id"
            )
        return self._tables.tasks.ask(trip, clauses, *parameters, limit)

    def _count_due(self, trip: Trip, most: int) -> list[int]:
        if not most:
            return []
        own, parameters = own_tasks(self._tables, self._scope)
        now = microseconds(self._now)
        return trip.ask(
            lambda row: int(row[0]),
            "SELECT (SELECT COUNT(*) FROM (SELECT 1 FROM schedules WHERE due_at <= ? LIMIT ?) AS s)"
            f" + (SELECT COUNT(*) FROM (SELECT 1 FROM tasks WHERE due_at <= ? {own} LIMIT ?) AS t)",
            *(now, most, now, *parameters, most),
        )
