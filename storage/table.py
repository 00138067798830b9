"""Keeps frozen values in a table that has a column for each of their fields."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

from scheduler_tui.model.frozen import built, changed
from scheduler_tui.model.limits import LARGEST_NUMBER
from storage.codecs import codec_for, instant
from storage.database import Database, Row
from storage.where import Where, marks

Value = TypeVar("Value")
Filter = TypeVar("Filter")

_PAGE = 500


class Table(Generic[Value]):
    def __init__(self, database: Database, name: str, kind: type[Value]) -> None:
        self.database = database
        self.name = name
        self._kind = kind
        codecs = {each.name: codec_for(each.type) for each in fields(kind)}  # type: ignore[arg-type]
        self.columns = tuple(codecs)
        self._readers = [(name, codec.read) for name, codec in codecs.items() if codec]
        self._writers = {name: codec.write for name, codec in codecs.items() if codec}
        self._select = f"SELECT {_quoted(self.columns)} FROM {name} "

    def add(self, value: Value) -> Value:
        given = {column: each for column, each in vars(value).items() if each is not None}
        del given["id"]
        id = self.database.insert(_insert(self.name, tuple(given)), self._written(given))
        added = changed(value, {"id": id})
        self._added(added)
        return added

    def get(self, id: int) -> Value | None:
        return self.first("WHERE id = ?", id) if 0 < id <= LARGEST_NUMBER else None

    def update(self, value: Value, /, **changes: Any) -> Value:
        updated = changed(value, changes)
        if changes:
            parameters = [*self._written(changes), vars(value)["id"]]
            self.database.query_keeping_memory(_update(self.name, tuple(changes)), parameters)
            self._updated(value, changes, updated)
        return updated

    def remove(self, value: Value) -> None:
        self.database.query(f"DELETE FROM {self.name} WHERE id = ?", (vars(value)["id"],))

    def select(self, clauses: str, *parameters: Any) -> list[Value]:
        return [self._read(row) for row in self.database.query(self._select + clauses, parameters)]

    def first(self, clauses: str, *parameters: Any) -> Value | None:
        found = self.select(clauses + " LIMIT 1", *parameters)
        return found[0] if found else None

    def earliest(self, column: str, condition: str = "", *parameters: Any) -> datetime | None:
        rows = self.database.query(
            f"SELECT {column} FROM {self.name} WHERE {column} IS NOT NULL {condition}"
            f" ORDER BY {column} LIMIT 1",
            parameters,
        )
        return instant(rows[0][0]) if rows else None

    def _written(self, values: dict[str, Any]) -> list[Any]:
        writers = self._writers
        return [
            writers[column](value) if column in writers and value is not None else value
            for column, value in values.items()
        ]

    def _read(self, row: Row) -> Value:
        values = dict(zip(self.columns, row, strict=True))
        for column, read in self._readers:
            if (stored := values[column]) is not None:
                values[column] = read(stored)
        return built(self._kind, values)

    def _added(self, value: Value) -> None:
        """For a table that keeps something in the database's memory."""

    def _updated(self, before: Value, changes: dict[str, Any], after: Value) -> None:
        """As `_added`. `before` is the caller's copy, which may be out of date."""


class NamedTable(Table[Value]):
    def named(self, name: str) -> Value | None:
        return self.first("WHERE name = ?", name)

    def all(self) -> list[Value]:
        return self.select("ORDER BY name")


class ListedTable(Table[Value], ABC, Generic[Value, Filter]):
    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Value]:
        conditions = self._where(where)
        return self.select(
            f"{conditions} ORDER BY {self._order(where)} LIMIT ? OFFSET ?",
            *conditions.parameters,
            LARGEST_NUMBER if limit is None else min(limit, LARGEST_NUMBER),
            offset,
        )

    def each(self, where: Filter) -> Iterator[Value]:
        ids = self.ids(where)
        for start in range(0, len(ids), _PAGE):
            page = ids[start : start + _PAGE]
            yield from self.select(
                f"WHERE id IN ({marks(page)}) ORDER BY {self._order(where)}", *page
            )

    def ids(self, where: Filter) -> list[int]:
        conditions = self._where(where)
        sql = f"SELECT id FROM {self.name} {conditions} ORDER BY {self._order(where)}"
        return [id for (id,) in self.database.query(sql, conditions.parameters)]

    def count(self, where: Filter) -> int:
        conditions = self._where(where)
        sql = f"SELECT COUNT(*) FROM {self.name} {conditions}"
        return int(self.database.query(sql, conditions.parameters)[0][0])

    @abstractmethod
    def _where(self, wanted: Filter) -> Where: ...

    def _order(self, wanted: Filter) -> str:
        return "id DESC"


class RememberedTable(ListedTable[Value, Filter], ABC):
    """A loop comes back to a run and its schedule at the claim and at the end."""

    def __init__(self, database: Database, name: str, kind: type[Value]) -> None:
        super().__init__(database, name, kind)
        self.set_aside: set[int] = set()

    @property
    def _not_aside(self) -> str:
        return f"AND id NOT IN ({', '.join(map(str, self.set_aside))})" if self.set_aside else ""

    def get(self, id: int) -> Value | None:
        known: Value | None = self.database.memory.recall(self.name, id)
        return known or super().get(id)

    def several(self, ids: Sequence[int]) -> list[Value]:
        found = {id: self.database.memory.recall(self.name, id) for id in ids}
        unknown = [id for id, value in found.items() if value is None]
        for start in range(0, len(unknown), _PAGE):
            page = unknown[start : start + _PAGE]
            for value in self.select(f"WHERE id IN ({marks(page)})", *page):
                found[vars(value)["id"]] = value
        return list(filter(None, found.values()))

    def select(self, clauses: str, *parameters: Any) -> list[Value]:
        found = super().select(clauses, *parameters)
        if self.database.in_transaction:
            for value in found:
                self._added(value)
        return found

    def _added(self, value: Value) -> None:
        self.database.memory.keep(self.name, vars(value)["id"], value)

    def _updated(self, before: Value, changes: dict[str, Any], after: Value) -> None:
        memory, id = self.database.memory, vars(before)["id"]
        if known := memory.recall(self.name, id):
            memory.keep(self.name, id, after if known is before else changed(known, changes))
        else:
            # Outside a transaction nothing is recalled, but it may be there.
            memory.drop(self.name, id)


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


@cache
def _insert(table: str, columns: tuple[str, ...]) -> str:
    """NULLs are left out, because they are the slowest values to pass."""
    return f"INSERT INTO {table} ({_quoted(columns)}) VALUES ({marks(columns)})"


@cache
def _update(table: str, columns: tuple[str, ...]) -> str:
    assignments = ", ".join(f'"{column}" = ?' for column in columns)
    return f"UPDATE {table} SET {assignments} WHERE id = ?"
