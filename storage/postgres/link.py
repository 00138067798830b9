"""One psycopg connection: making it, what passes over it, and its failures in plain words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader, Transformer
from psycopg.conninfo import conninfo_to_dict

from scheduler_tui.errors import (
    NotAllowed,
    SchedulerError,
    StoreBusy,
    StoreUnavailable,
    WriteRefused,
)
from storage.postgres.url import PostgresUrl, malformed
from storage.trip import Row, Statement

# A URL may override these. They make a dead network an error within about half a minute.
_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "fallback_application_name": "scheduler",
}
NO_OPTIONS = (
    "leads to a pooler, such as PgBouncer, that does not pass `options` on; take that out of the"
    " URL and of PGOPTIONS, and give the setting to the role: `ALTER ROLE NAME SET search_path = …`"
)
_REFUSALS = (
    psycopg.IntegrityError,
    psycopg.DataError,
    psycopg.errors.ProgramLimitExceeded,
    psycopg.errors.RaiseException,
)
# The SQLSTATE with which the boundary's triggers refuse, in words that are meant for people.
REFUSED = "SC001"
# Text cannot hold NUL here, so it travels as a pair that sorts as it would.
_ESCAPE = "\1"


class Link(psycopg.Connection[Row]):
    # Keepalives do not notice a server that is there but does not answer.
    answer_within = 120.0
    # Whether other clients may get this session between our transactions.
    is_pooled = False

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.answer_within)
        except psycopg.OperationalError:
            if self.pgconn.transaction_status != psycopg.pq.TransactionStatus.ACTIVE:
                raise
            self.close()
            raise psycopg.OperationalError("the server does not answer") from None


class _NumberLoader(Loader):
    """Sums come as `numeric`, where SQLite gives plain numbers."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


def connect(url: PostgresUrl, **overrides: str) -> Link:
    try:
        given = conninfo_to_dict(url.public)
    except (psycopg.Error, UnicodeError):
        raise malformed() from None
    parameters: dict[str, Any] = {**_DEFAULTS, **given, **url.secrets, "client_encoding": "UTF8"}
    parameters |= overrides
    try:
        link = Link.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **parameters)
    except (psycopg.Error, UnicodeError) as error:
        raise _refused(url, error) from None
    link.adapters.register_loader("numeric", _NumberLoader)
    return link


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


def failure(url: PostgresUrl, role: str, error: psycopg.Error, lost: bool) -> SchedulerError:
    cause = error.diag.message_primary or _first_line(error)
    if lost:
        return StoreUnavailable(f"the connection to {url.public} was lost: {cause}", field="store")
    if isinstance(error, psycopg.errors.LockNotAvailable):
        advice = "is locked by another process; try again when that has finished"
        return StoreBusy(f"{url.public} {advice}", field="store")
    if error.sqlstate == REFUSED:
        return NotAllowed(cause)
    if error.diag.source_function == "ExecWithCheckOptions":
        return NotAllowed(f"this lies outside the environments of {role}; ask an admin")
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return NotAllowed(
            f"the database does not let {role} do this ({cause}): a viewer may only read,"
            " and somebody who is disabled or not on the team not even that; ask an admin"
        )
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        advice = "is read-only just now; start the primary server, or add it to the URL's hosts"
        return StoreUnavailable(f"{url.public} {advice}", field="store")
    if isinstance(error, _REFUSALS):
        return WriteRefused(url.public, cause)
    return StoreUnavailable(f"{url.public} failed: {cause}", field="store")


def _refused(url: PostgresUrl, error: Exception) -> StoreUnavailable:
    cause = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    if re.search(r"unsupported startup parameter.*options", cause):
        words = NO_OPTIONS
    elif re.search(r"password|authentication|role |pg_hba|permission denied for", cause):
        words = f"refused the login ({cause}); check the user, and the password in ~/.pgpass"
    elif re.search(r"database .* does not exist", cause):
        words = f"cannot be opened: {cause}; make it with `createdb`"
    else:
        words = f"cannot be reached ({cause}); check the host and port, and that the server runs"
    return StoreUnavailable(f"{url.public} {words}", field="store")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
