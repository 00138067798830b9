"""One PostgreSQL store for many tests, put back as new for each.

Making a database, and a session's first use of each table, take longer than most tests do.
"""

from contextlib import contextmanager
from unittest.mock import patch

import psycopg
from psycopg import pq

from storage.postgres.link import Link
from tests.support.storage.postgres import database_of

# Whatever is made, altered, granted, analysed or dropped changes a row of these.
_CATALOGS = "class attribute constraint namespace policy proc statistic trigger"
_SHAPE = " UNION ALL ".join(
    f"SELECT COUNT(*), SUM(xmin::text::bigint) FROM pg_{name}" for name in _CATALOGS.split()
)
_OTHERS = """SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND pid != pg_backend_pid() AND pid != ALL(%s::int[])"""
_OWN = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = %s"
# Deleted rows pile up.
_MOST_USES = 50


class ReusedStore:
    def __init__(self, server, template):
        self._server, self._template = server, template
        self._url = None
        # Sessions that the product has closed, by how it asked for them.
        self._idle = {}

    @contextmanager
    def as_new(self):
        if not (self._url and self._uses < _MOST_USES and self._put_back()):
            self.close()
            self._make()
        self._uses += 1
        with self._sessions_kept():
            yield self._url

    def close(self):
        if self._url:
            url, self._url = self._url, None
            while self._idle:
                self._idle.popitem()[0].finish()
            self._admin.close()
            self._server.drop_database(url)

    def _make(self):
        self._url, self._uses = self._server.new_database(self._template), 0
        admin = self._server.as_role(self._url, "postgres")
        self._admin = psycopg.connect(admin, autocommit=True)
        # So that rows may go in any order.
        self._admin.execute("SET session_replication_role = replica")
        self._shape = self._admin.execute(_SHAPE).fetchall()
        self._reset = "; ".join(self._statements())

    def _statements(self):
        ask = self._admin.execute
        for (table,) in ask(_OWN, ["r"]).fetchall():
            yield f"DELETE FROM {table}"
            for (row,) in ask(f"SELECT quote_literal({table}) FROM {table}").fetchall():
                yield f"INSERT INTO {table} SELECT ({row}::{table}).*"
        for (name,) in ask(_OWN, ["S"]).fetchall():
            last, is_called = ask(f"SELECT last_value, is_called FROM {name}").fetchone()
            yield f"SELECT setval('{name}', {last}, {is_called})"

    def _put_back(self):
        """False if a test has changed more than rows, left a session or stopped the server."""
        ask = self._admin.execute
        try:
            idle = [each.backend_pid for each in self._idle]
            if ask(_OTHERS, [idle]).fetchall() or ask(_SHAPE).fetchall() != self._shape:
                return False
        except psycopg.OperationalError:
            return False
        ask(self._reset)
        return True

    @contextmanager
    def _sessions_kept(self):
        """In this process, a closed session is wiped and serves the next that is opened."""
        real_connect, real_close, asked_as = Link.connect, Link.close, {}

        def connect(**asked):
            for session in [each for each, was in self._idle.copy().items() if was == asked]:
                if self._idle.pop(session, None) and _wipe(session):
                    link = Link(session)
                    link.autocommit, link.cursor_factory = True, asked["cursor_factory"]
                    break
            else:
                link = real_connect(**asked)
            if asked.get("dbname") == database_of(self._url):
                asked_as[link] = asked
            return link

        def close(link):
            if (asked := asked_as.pop(link, None)) and _wipe(link.pgconn):
                self._idle[link.pgconn] = asked
                # Text that is no address makes a connection that is closed from the start.
                link.pgconn = pq.PGconn.connect_start(b"closed")
            real_close(link)

        with patch.object(Link, "connect", connect), patch.object(Link, "close", close):
            yield


def _wipe(session):
    """False if it is at work, or has died."""
    if session.transaction_status != pq.TransactionStatus.IDLE:
        return False
    if session.exec_(b"DISCARD ALL").status != pq.ExecStatus.COMMAND_OK:
        return False
    while session.notifies():
        pass
    return True
