"""SQLite's way with many rows: one statement, run for each."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from storage.trip import Statement
from storage.where import insert_sql, marks


def inserts(table: str, rows: Sequence[dict[str, Any]]) -> list[Statement]:
    return [
        Statement(insert_sql(table, columns), [tuple(row.values()) for row in alike], True)
        for columns, alike in groupby(rows, tuple)
    ]


def update(table: str, rows: Sequence[dict[str, Any]], guard: str, expected: object) -> Statement:
    sql = _update_sql(table, tuple(rows[0])[:-1], guard)
    return Statement(sql, [(*row.values(), expected) for row in rows], True)


def spread(sql: str, parameters: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Gives each value of a list its own placeholder."""
    first, *parts = sql.split("IN (?)")
    if not parts:
        return sql, parameters
    values: list[Any] = []
    for each in parameters:
        if type(each) is list:
            values += (padded := _padded(each))
            first += f"IN ({marks(padded)}){parts.pop(0)}"
        else:
            values.append(each)
    return first, values


def _padded(values: list[Any]) -> list[Any]:
    """To one of a few lengths, since SQLite compiles the statement anew for each."""
    return values + values[-1:] * (-len(values) % 16 if len(values) > 1 else 0)


@cache
def _update_sql(table: str, columns: tuple[str, ...], guard: str) -> str:
    assignments = ", ".join(f'"{column}" = ?' for column in columns)
    return f"UPDATE {table} SET {assignments} WHERE id = ? AND {guard} = ?"
