"""Writes a plan: a few statements for all its rows, each naming the state that it expects."""

from collections import defaultdict
from typing import Any

from scheduler_tui.model.plans.writes import Edits, Writes
from storage.table import Table
from storage.tables.catalog import Tables
from storage.tables.triggers import send_signals
from storage.trip import Statement, Trip

_FREE = "DELETE FROM slots WHERE run_id IN (?) AND slot || ' ' || name IN (?)"


def add_writes(trip: Trip, tables: Tables, writes: Writes) -> None:
    """In an order that the unique keys allow: what ends goes before what takes its place."""
    if removed := writes.removed_attempts:
        sql = "DELETE FROM attempts WHERE id IN (?) AND state = 'running'"
        trip.write(Statement(sql, (removed,)), len(removed))
    if freed := writes.freed:
        run_ids = [holder.run_id for _, _, holder in freed]
        pairs = [f"{slot} {key}" for key, slot, _ in freed]
        trip.write(Statement(_FREE, (run_ids, pairs)), len(freed))
    _update(trip, tables.schedules, writes.schedules, "revision")
    _update(trip, tables.runs, writes.runs, "state")
    _update(trip, tables.tasks, writes.tasks, "state")
    _update(trip, tables.attempts, writes.attempts, "state")
    _insert(trip, tables.runs, writes.runs.added())
    _insert(trip, tables.tasks, writes.tasks.added())
    _insert(trip, tables.attempts, writes.attempts.added())
    slots = [{"name": key, "slot": slot, **who._asdict()} for key, slot, who in writes.taken]
    for statement in tables.database.inserts("slots", slots):
        trip.write(statement)
    send_signals(trip, writes.succeeded)
    _insert(trip, tables.events, writes.events)
    _insert(trip, tables.deliveries, writes.deliveries)


def _insert(trip: Trip, table: Table[Any], values: list[Any]) -> None:
    for statement in table.database.inserts(table.name, list(map(table.new_row, values))):
        trip.write(statement)


def _update(trip: Trip, table: Table[Any], edits: Edits[Any], guard: str) -> None:
    alike: dict[tuple[object, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
    for id, (before, facts) in edits.changes.items():
        alike[getattr(before, guard), tuple(facts)].append(table.stored(facts) | {"id": id})
    for (expected, _), rows in alike.items():
        trip.write(table.database.update(table.name, rows, guard, expected), len(rows))
