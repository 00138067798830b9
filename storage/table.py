"""Keeps frozen values in a table that has a column for each of their fields."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar

from scheduler_tui.frozen import built, changed
from scheduler_tui.model.limits import LARGEST_NUMBER
from storage.codecs import codec_for, instant
from storage.database import Database
from storage.trip import Row, Trip
from storage.where import Where, insert_sql, marks, quoted

Value = TypeVar("Value")
Filter = TypeVar("Filter")

_PAGE = 500


class Table(Generic[Value]):
    # The SQL for each field that has no column, but is worked out at each read.
    derived: ClassVar[dict[str, str]] = {}

    def __init__(self, database: Database, name: str, kind: type[Value]) -> None:
        self.database = database
        self.name = name
        self._kind = kind
        codecs = {each.name: codec_for(each.type) for each in fields(kind)}  # type: ignore[arg-type]
        self.columns = tuple(name for name in codecs if name not in self.derived)
        self._fields = (*self.columns, *self.derived)
        self._readers = [(name, codec.read) for name, codec in codecs.items() if codec]
        self._writers = {name: codec.write for name, codec in codecs.items() if codec}
        # What queries read from.
        self.source = name
        self._listed = ", ".join([quoted(self.columns), *self.derived.values()])
        self._select = f"SELECT {self._listed} FROM {name} "

    def narrow(self, condition: str = "TRUE", **stand_ins: str) -> None:
        """Queries find only these rows, and get these expressions in place of such columns."""
        columns = (f'{stand_ins.get(each, quoted([each]))} AS "{each}"' for each in self.columns)
        rows = f"SELECT {', '.join(columns)} FROM {self.name} WHERE {condition}"
        self.source = f"({rows}) AS {self.name}"
        self._select = f"SELECT {self._listed} FROM {self.source} "

    def add(self, value: Value) -> Value:
        row = self.new_row(value)
        id = self.database.insert(insert_sql(self.name, tuple(row)), list(row.values()))
        return changed(value, {"id": id})

    def get(self, id: int) -> Value | None:
        return self.first("WHERE id = ?", id) if 0 < id <= LARGEST_NUMBER else None

    def update(self, value: Value, /, **changes: Any) -> Value:
        if changes:
            parameters = [*self.stored(changes).values(), vars(value)["id"]]
            self.database.query(_update(self.name, tuple(changes)), parameters)
        return changed(value, changes)

    def remove(self, value: Value) -> None:
        self.database.query(f"DELETE FROM {self.name} WHERE id = ?", (vars(value)["id"],))

    def select(self, clauses: str, *parameters: Any) -> list[Value]:
        return [self._read(row) for row in self.database.query(self._select + clauses, parameters)]

    def ask(self, trip: Trip, clauses: str, *parameters: Any) -> list[Value]:
        """As `select`, but the list is empty until the trip is made."""
        return trip.ask(self._read, self._select + clauses, *parameters)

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

    def new_row(self, value: Value) -> dict[str, Any]:
        """NULLs are left out, as they are the slowest values to pass; so is an id of 0."""
        writers = self._writers
        row = {
            column: writers[column](each) if column in writers else each
            for column, each in vars(value).items()
            if each is not None
        }
        if not row["id"]:
            del row["id"]
        for field in self.derived:
            row.pop(field, None)
        return row

    def stored(self, values: dict[str, Any]) -> dict[str, Any]:
        writers = self._writers
        return {
            column: writers[column](value) if column in writers and value is not None else value
            for column, value in values.items()
        }

    def _read(self, row: Row) -> Value:
        values = dict(zip(self._fields, row, strict=True))
        for column, read in self._readers:
            if (stored := values[column]) is not None:
                values[column] = read(stored)
        return built(self._kind, values)


class NamedTable(Table[Value]):
    def named(self, name: str) -> Value | None:
        return self.first("WHERE name = ?", name)

    def all(self) -> list[Value]:
        return self.select("ORDER BY name")


class ListedTable(Table[Value], ABC, Generic[Value, Filter]):
    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Value]:
        conditions, order = self._where(where), f"ORDER BY {self._order(where)}"
        clauses = f"{conditions} {order} LIMIT ? OFFSET ?"
        if offset and self.derived:
            # PostgreSQL would work those fields out for the rows that it passes over too.
            clauses = f"WHERE id IN (SELECT id FROM {self.source} {clauses}) {order}"
        return self.select(
            clauses,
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

    def several(self, ids: Sequence[int]) -> list[Value]:
        found = {}
        for start in range(0, len(ids), _PAGE):
            page = ids[start : start + _PAGE]
            rows = self.select(f"WHERE id IN ({marks(page)})", *page)
            found.update({vars(value)["id"]: value for value in rows})
        return [found[id] for id in ids if id in found]

    def ids(self, where: Filter) -> list[int]:
        conditions = self._where(where)
        sql = f"SELECT id FROM {self.source} {conditions} ORDER BY {self._order(where)}"
        return [id for (id,) in self.database.query(sql, conditions.parameters)]

    def count(self, where: Filter) -> int:
        conditions = self._where(where)
        sql = f"SELECT COUNT(*) FROM {self.source} {conditions}"
        return int(self.database.query(sql, conditions.parameters)[0][0])

    @abstractmethod
    def _where(self, wanted: Filter) -> Where: ...

    def _order(self, wanted: Filter) -> str:
        return "id DESC"


@cache
def _update(table: str, columns: tuple[str, ...]) -> str:
    assignments = ", ".join(f'"{column}" = ?' for column in columns)
    return f"UPDATE {table} SET {assignments} WHERE id = ?"
