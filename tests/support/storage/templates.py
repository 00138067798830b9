"""New stores as copies of one that was migrated, since migrating takes longer than most tests."""

import sqlite3
from contextlib import closing, contextmanager
from unittest.mock import patch

from scheduler_tui.cli.workspace import open_workspace
from storage.migrations.upgrade import FORMATS, migrate
from tests.support.storage.postgres import database_of


def postgres_template(server, home):
    """The options that make a database a new store."""
    url = server.new_database()
    open_workspace(url, home).close()
    return f"TEMPLATE {database_of(url)}"


@contextmanager
def sqlite_template(home):
    """Only the making of the tables is cut short: a file is still made, or not, by the product."""
    open_workspace(None, home).close()
    with closing(sqlite3.connect(home / "scheduler.db")) as made:
        statements = list(_statements(made))

    def copy(database):
        for statement in statements:
            database.query(*statement)

    def copy_or_migrate(database):
        if database.is_server or database.has_table("scheduler_store"):
            migrate(database)
        else:
            migrate(database, [copy, *[lambda _: None] * (len(FORMATS) - 1)])

    with patch("storage.store.migrate", copy_or_migrate):
        yield


def _statements(made):
    """All but the store's own row, which `migrate` adds with a new identity."""
    own = "sql IS NOT NULL AND name != 'sqlite_sequence'"
    yield from made.execute(f"SELECT sql FROM sqlite_master WHERE {own} ORDER BY rowid")
    tables = made.execute(f"SELECT name FROM sqlite_master WHERE type = 'table' AND {own}")
    for table in {name for (name,) in tables} - {"scheduler_store"}:
        for row in made.execute(f"SELECT * FROM {table}"):
            yield f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row
