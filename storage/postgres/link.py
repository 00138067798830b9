"""Makes one psycopg connection, which gives up on a server that does not answer."""

from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.conninfo import conninfo_to_dict

from storage.postgres.failures import refused
from storage.postgres.url import PostgresUrl, malformed
from storage.trip import Row

# A URL may override these. They make a dead network an error within about half a minute.
_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "fallback_application_name": "scheduler",
}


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
        raise refused(url, error) from None
    link.adapters.register_loader("numeric", _NumberLoader)
    return link
