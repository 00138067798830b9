"""Sets a connection up: on the server that takes writes, and leaving nothing on a pooler's."""

import os
import re

import psycopg

from scheduler_tui.errors import StoreUnavailable
from storage.postgres.failures import NO_OPTIONS, failure
from storage.postgres.link import Link, connect
from storage.postgres.url import PostgresUrl

_FACTS = "SELECT pg_backend_pid(), current_setting('transaction_read_only'), current_schema()"


def open_session(url: PostgresUrl) -> Link:
    """A standby is kept only while no server of the URL takes writes: it still serves reading."""
    link, read_only = _examined(url)
    is_chosen = "target_session_attrs" in url.public or "PGTARGETSESSIONATTRS" in os.environ
    if not read_only or is_chosen:
        return link
    try:
        writable, _ = _examined(url, target_session_attrs="read-write")
    except StoreUnavailable:
        return link
    link.close()
    return writable


def settings(patience: float, scope: str) -> str:
    """Statements, each with its semicolon. `scope` is SESSION or LOCAL."""
    values = {
        "lock_timeout": max(1, round(patience * 1000)),
        # The server ends a transaction that stands still, so a frozen writer frees the lock.
        "idle_in_transaction_session_timeout": round(max(5.0, 1.5 * patience) * 1000),
        # Each frequent query has an index. Missing or stale statistics, and a plan that
        # was kept from when a table was small, would have the server pass it over.
        "enable_seqscan": "off",
        # Starting either of these takes longer than any such query.
        "jit": "off",
        "max_parallel_workers_per_gather": 0,
    }
    return "".join(f"SET {scope} {name} = {value}; " for name, value in values.items())


def _examined(url: PostgresUrl, **overrides: str) -> tuple[Link, bool]:
    """With whether it is read-only."""
    link = connect(url, **overrides)
    role = link.info.user
    try:
        ((pid, read_only, schema),) = link.execute(_FACTS, prepare=False).fetchall()
    except psycopg.Error as error:
        lost = link.closed
        link.close()
        raise failure(url, role, error, lost) from None
    # A pooler answers the login itself, with a process id of its own making.
    link.is_pooled = pid != link.info.backend_pid
    if link.is_pooled:
        link.prepare_threshold = None
        wanted = re.search(r'search_path="?(\w+)', link.info.options)
        if wanted and wanted[1].lower() != (schema or "").lower():
            link.close()
            raise StoreUnavailable(f"{url.public} {NO_OPTIONS}", field="store")
    return link, read_only == "on"
