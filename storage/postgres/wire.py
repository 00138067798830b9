"""Statements and values, as they pass to the server and back."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from psycopg.adapt import Transformer

from storage.postgres.link import Link
from storage.trip import Row, Statement

# Text cannot hold NUL here, so it travels as a pair that sorts as it would.
_ESCAPE = "\1"


@lru_cache(maxsize=512)
def numbered(sql: str) -> str:
    numbers = iter(range(1, len(sql) + 1))
    return re.sub(r"'[^']*'|\?", lambda at: f"${next(numbers)}" if at[0] == "?" else at[0], sql)


def one_message(link: Link, statements: Sequence[Statement]) -> bytes:
    """With the values quoted in, so that the server starts only once it has all of them.

    In a pipeline it would wait for the rest with its locks held and no time limit, so a loop that
    froze or was cut off half way would stop every other.
    """
    quote, texts = Transformer(link).as_literal, []
    for sql, parameters, _ in statements:
        first, *rest = _between_marks(sql)
        filled = zip(map(quote, outgoing(parameters)), rest, strict=True)
        texts.append(first + b"".join(chain.from_iterable(filled)))
    return b";\n".join(texts)


@lru_cache(maxsize=512)
def _between_marks(sql: str) -> list[bytes]:
    marked = numbered(sql.replace("IN (?)", "= ANY(?)"))
    return re.split(rb"\$\d+", marked.encode())


def outgoing(parameters: Sequence[Any]) -> list[Any]:
    return [
        value.replace(_ESCAPE, "\1\2").replace("\0", "\1\1")
        if type(value) is str
        else int(value)
        if type(value) is bool
        else value
        for value in parameters
    ]


def incoming(rows: list[Row]) -> list[Row]:
    if any(type(value) is str and _ESCAPE in value for row in rows for value in row):
        return [tuple(map(_unescaped, row)) for row in rows]
    return rows


def _unescaped(value: Any) -> Any:
    if type(value) is not str:
        return value
    return value.replace("\1\1", "\0").replace("\1\2", _ESCAPE)
