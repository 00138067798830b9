"""PostgreSQL's way with many rows: all of them as one JSON value, which the table gives types."""

import json
from collections.abc import Sequence
from typing import Any

from storage.postgres.wire import outgoing
from storage.trip import Statement
from storage.where import quoted

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def inserts(table: str, rows: Sequence[dict[str, Any]]) -> list[Statement]:
    if not rows:
        return []
    columns = quoted(sorted(set().union(*rows)))
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {_records(table)}"
    return [Statement(sql, (_packed(rows),))]


def update(table: str, rows: Sequence[dict[str, Any]], guard: str, expected: object) -> Statement:
    assignments = ", ".join(f'"{column}" = new."{column}"' for column in tuple(rows[0])[:-1])
    # The list of ids keeps the server from reading a whole index to make the join.
    sql = (
        f"UPDATE {table} SET {assignments} FROM {_records(table)} AS new"
        f" WHERE {table}.id = new.id AND {table}.id IN (?) AND {table}.{guard} = ?"
    )
    return Statement(sql, (_packed(rows), [row["id"] for row in rows], expected))


def _records(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, ?::json)"


def _packed(rows: Sequence[dict[str, Any]]) -> str:
    text = _to_json(rows)
    if "\\u000" not in text:
        return text
    return _to_json([dict(zip(row, outgoing(list(row.values())), strict=True)) for row in rows])
