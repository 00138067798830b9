"""Sends statements to the server, and connects again when the connection was lost."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg

from scheduler_tui.errors import StoreUnavailable
from storage.postgres.clock import NOW, ServerClock
from storage.postgres.failures import failure
from storage.postgres.link import Link
from storage.postgres.login import from_environment
from storage.postgres.session import open_session, settings
from storage.postgres.url import PostgresUrl
from storage.postgres.wire import incoming, numbered, one_message, outgoing
from storage.trip import Answer, Row, Statement

Value = TypeVar("Value")


class Channel:
    def __init__(
        self, url: PostgresUrl, patience: float, in_transaction: Callable[[], bool]
    ) -> None:
        self.link: Link | None = None
        self.clock = ServerClock()
        self.role = ""
        # The parameters that came from the environment.
        self.address: dict[str, str] = {}
        self._url = url
        self._patience = patience
        self._in_transaction = in_transaction

    def connected(self) -> Link:
        return self.link or self._connect()

    def local_settings(self) -> str:
        """What a transaction begins with. A pooler's session may be another each time."""
        return settings(self._patience, "LOCAL") if self.connected().is_pooled else ""

    def run(
        self, sql: str, parameters: Sequence[Any] = (), prepare: bool | None = None
    ) -> list[Row]:
        with self.linked() as link:
            if parameters:
                cursor = link.execute(numbered(sql), outgoing(parameters), prepare=prepare)
            else:
                cursor = link.execute(sql, prepare=prepare)
            while cursor.nextset():
                pass
            return _answer_of(cursor).rows

    def run_together(self, statements: Sequence[Statement]) -> list[Answer]:
        with self.linked() as link:
            cursor = link.execute(one_message(link, statements), prepare=False)
            return list(map(_answer_of, cursor.results()))

    def afresh(self, send: Callable[[], Value]) -> Value:
        """For what is safe to send twice: an idle connection may have died unnoticed."""
        if self.link:
            try:
                return send()
            except StoreUnavailable:
                if self.link:
                    raise
        return send()

    def run_afresh(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self.afresh(lambda: self.run(sql, parameters))

    @contextmanager
    def linked(self) -> Iterator[Link]:
        if self.link is None and self._in_transaction():
            raise StoreUnavailable(f"the connection to {self._url.public} was lost", field="store")
        link = self.connected()
        try:
            yield link
        except psycopg.Error as error:
            lost = link.closed
            # The next connection looks for the server that takes writes.
            if lost or isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                self.close()
            raise failure(self._url, self.role, error, lost) from None

    def close(self) -> None:
        if self.link:
            self.link.close()
        self.link = None

    def _connect(self) -> Link:
        link = self.link = open_session(self._url)
        self.role, self.address = link.info.user, from_environment(link, self._url)
        session = "" if link.is_pooled else settings(self._patience, "SESSION")
        self.clock.set(self.run(f"{session}SELECT {NOW}"))
        return link


def _answer_of(cursor: psycopg.Cursor[Row]) -> Answer:
    rows = incoming(cursor.fetchall()) if cursor.rownumber is not None else []
    return Answer(rows, cursor.rowcount)
