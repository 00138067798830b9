"""Keeps frozen values in a table that has a column for each of their fields."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Generic, TypeVar

from scheduler_tui.model.limits import LARGEST_NUMBER
from storage.codecs import codec_for, instant, microseconds
from storage.database import Database, Row

Value = TypeVar("Value")
Filter = TypeVar("Filter")

_PAGE = 500
_LOWER_ASCII = str.maketrans(ascii_uppercase, ascii_lowercase)


def marks(values: Collection[object]) -> str:
    """Placeholders for `IN (…)`, which matches nothing if there are no values."""
    return ", ".join("?" * len(values)) or "NULL"


class Where:
    """Conditions that must all hold. One whose value is None is left out."""

    def __init__(self) -> None:
        self._conditions: list[str] = []
        self.parameters: list[Any] = []

    def holds(self, condition: str, *parameters: Any) -> None:
        if None not in parameters:
            self._conditions.append(condition)
            self.parameters += [
                microseconds(each) if isinstance(each, datetime) else each for each in parameters
            ]

    def among(self, column: str, values: Collection[Any] | None) -> None:
        if values is not None:
            self.holds(f"{column} IN ({marks(values)})", *values)

    def is_set(self, column: str, wanted: bool | None) -> None:
        if wanted is not None:
            self.holds(f"{column} IS {'NOT ' if wanted else ''}NULL")

    def contains(self, expression: str, text: str | None) -> None:
        """In `expression`, at least the ASCII letters must be in lower case."""
        for word in (text or "").split():
            patterns = _patterns(word)
            matches = " OR ".join([f"{expression} LIKE ? ESCAPE '!'"] * len(patterns))
            self.holds(f"({matches})", *patterns)

    def __str__(self) -> str:
        return "WHERE " + " AND ".join(self._conditions) if self._conditions else ""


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
        self._given = tuple(column for column in self.columns if column != "id")
        self._row_writers = [
            (self._given.index(column), write) for column, write in self._writers.items()
        ]
        self._insert = f"INSERT INTO {name} ({_quoted(self._given)}) VALUES ({marks(self._given)})"

    def add(self, value: Value) -> Value:
        known = vars(value)
        row = [known[column] for column in self._given]
        for index, write in self._row_writers:
            if row[index] is not None:
                row[index] = write(row[index])
        id = self.database.insert(self._insert, row)
        return self._build(known | {"id": id})

    def get(self, id: int) -> Value | None:
        return self.first("WHERE id = ?", id) if 0 < id <= LARGEST_NUMBER else None

    def update(self, value: Value, /, **changes: Any) -> Value:
        known = vars(value)
        if changes:
            columns = tuple(changes)
            parameters = [*self._written(changes, columns), known["id"]]
            self.database.query(_update(self.name, columns), parameters)
        return self._build(known | changes)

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

    def _written(self, values: dict[str, Any], columns: Sequence[str]) -> list[Any]:
        writers = self._writers
        return [
            writers[column](value) if value is not None and column in writers else value
            for column in columns
            for value in (values[column],)
        ]

    def _read(self, row: Row) -> Value:
        values = dict(zip(self.columns, row, strict=True))
        for column, read in self._readers:
            if values[column] is not None:
                values[column] = read(values[column])
        return self._build(values)

    def _build(self, values: dict[str, Any]) -> Value:
        # A frozen dataclass's own constructor costs more than the query that fetched the row.
        value = object.__new__(self._kind)
        vars(value).update(values)
        return value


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


def _patterns(word: str) -> list[str]:
    """SQL lowers only ASCII, so other letters are tried as people usually write them."""
    literal = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    spellings = (literal, literal.casefold(), literal.lower(), literal.title(), literal.upper())
    return sorted({f"%{each.translate(_LOWER_ASCII)}%" for each in spellings})


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


@cache
def _update(table: str, columns: tuple[str, ...]) -> str:
    assignments = ", ".join(f'"{column}" = ?' for column in columns)
    return f"UPDATE {table} SET {assignments} WHERE id = ?"
