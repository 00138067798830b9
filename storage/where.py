"""Builds the conditions of a query, and other SQL that both databases share."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from storage.codecs import microseconds

_LOWER_ASCII = str.maketrans(ascii_uppercase, ascii_lowercase)


def marks(values: Collection[object]) -> str:
    """Placeholders for `IN (…)`, which matches nothing if there are no values."""
    return ", ".join("?" * len(values)) or "NULL"


@cache
def insert_sql(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({quoted(columns)}) VALUES ({marks(columns)})"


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

    def contains(self, expression: str, text: str | None, environment: str | None = None) -> None:
        """In `expression`, at least the ASCII letters must be in lower case.

        If it begins with a name, `environment` lets a word such as `staging/etl` match too.
        """
        for word in (text or "").split():
            in_full = f"LOWER({environment}) || '/' || " * bool(environment and word.find("/") > 0)
            patterns = _patterns(word)
            matches = " OR ".join([f"{in_full}{expression} LIKE ? ESCAPE '!'"] * len(patterns))
            self.holds(f"({matches})", *patterns)

    def __str__(self) -> str:
        return "WHERE " + " AND ".join(self._conditions) if self._conditions else ""


def _patterns(word: str) -> list[str]:
    """SQL lowers only ASCII, so other letters are tried as people usually write them."""
    literal = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    spellings = (literal, literal.casefold(), literal.lower(), literal.title(), literal.upper())
    return sorted({f"%{each.translate(_LOWER_ASCII)}%" for each in spellings})


def quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
