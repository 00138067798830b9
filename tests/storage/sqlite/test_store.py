import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import StoreTooNew, StoreUnavailable
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.model.schedule import ScheduleFilter
from storage.migrations.upgrade import FORMATS, migrate
from storage.sqlite import connection
from storage.sqlite.connection import SqliteDatabase
from storage.table import Table

LATER = (*FORMATS, lambda database: database.query("ALTER TABLE pools ADD COLUMN note TEXT"))

WRITER = """
import sys
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.workspace.schedules.edits import add_schedule
print(flush=True)
sys.stdin.read()
ws = open_workspace()
for number in range(25):
    typed = {"name": f"job-{sys.argv[1]}-{number}", "command": "true", "every": "1h", "zone": "UTC"}
    add_schedule(ws, build_spec(typed, ws.now(), Origin("/")))
"""


@pytest.fixture
def store_location(home):
    return str(home / "scheduler.db")


def test_a_store_is_private_to_its_user(bench, home):
    bench.add(now=True, command="echo secret")
    bench.settle()
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.iterdir())} == {0}


def test_a_writer_that_waits_tries_often_enough_to_find_a_short_break(ws, monkeypatch):
    holder, rests = sqlite3.connect(ws.store.location, isolation_level=None), []

    def rest(seconds):
        rests.append(seconds)
        if len(rests) == 100:
            holder.close()

    holder.execute("BEGIN IMMEDIATE")
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=rest, monotonic=time.monotonic))
    with ws.transaction():
        assert rests == [0.002] * 100
    # Statements outside a transaction are still left to SQLite's own wait.
    assert ws.store.database.query("PRAGMA busy_timeout") == [(20_000,)]


def test_a_file_that_took_the_stores_place_is_waited_for_too(ws, home, monkeypatch):
    ws.store.database.query("VACUUM INTO ?", [str(home / "copy")])
    (home / "copy").replace(ws.store.location)
    with pytest.raises(StoreUnavailable, match="while in use"):
        ws.store.generation()
    holder = sqlite3.connect(ws.store.location, isolation_level=None)
    holder.execute("BEGIN IMMEDIATE")
    resting = SimpleNamespace(sleep=lambda _: holder.close(), monotonic=time.monotonic)
    monkeypatch.setattr(connection, "time", resting)
    with pytest.raises(StoreUnavailable, match="has been opened"):
        ws.store.generation()


def test_several_processes_make_and_write_one_store_at_once(home):
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(number)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for number in range(4)
    ]
    for writer in writers:
        with writer.stdout:
            writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    with closing(open_workspace().store) as store:
        assert store.schedules.count(ScheduleFilter()) == store.changes.count(ChangeFilter()) == 100


@pytest.mark.parametrize("kind", ["text", "another database"])
def test_a_file_that_is_not_ours_is_refused_and_left_as_it_was(tmp_path, kind):
    path = tmp_path / "notes.db"
    if kind == "text":
        path.write_text("a shopping list\n" * 100)
    else:
        with closing(sqlite3.connect(path)) as other:
            other.execute("CREATE TABLE recipes (name)")
    before = path.read_bytes()
    with pytest.raises(StoreUnavailable, match="not a scheduler store"):
        open_workspace(str(path))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_migration_leaves_a_sealed_copy_and_shuts_older_programs_out(bench, home):
    bench.add(every="1h")
    with closing(SqliteDatabase(home / "scheduler.db", 1)) as database:
        migrate(database, LATER)
        assert database.query("SELECT name FROM schedules") == [("job",)]
        assert database.query("SELECT sealed FROM scheduler_store") == [(None,)]
    backup = home / f"scheduler.db.format-{len(FORMATS)}.bak"
    with closing(open_workspace(str(backup)).store) as store:
        assert store.schedules.named("job") == bench.schedule()
        assert "before a migration" in store.info().sealed
    for use in (open_workspace, lambda: bench.add("other", every="1h")):
        with pytest.raises(StoreTooNew):
            use()


def test_a_migration_that_fails_changes_nothing(ws):
    with pytest.raises(StoreUnavailable):
        migrate(ws.store.database, (*LATER, lambda database: database.query("NOT SQL")))
    assert ws.store.info().version == len(FORMATS)
    migrate(ws.store.database, LATER)


def test_each_table_has_a_column_for_each_field_and_no_other(ws):
    for table in vars(ws.store).values():
        if isinstance(table, Table):
            rows = ws.store.database.query(f"PRAGMA table_info({table.name})")
            # A daemon of format 1 reads these before it learns that it must restart.
            spare = {"due_at", "blocked", "target", "executing"} if table.name == "runs" else set()
            assert {row[1] for row in rows} == set(table.columns) | spare


def test_a_search_takes_wildcards_as_text(bench):
    for name in ("100%", "1000", "a_b", "axb", "Übung"):
        bench.add(name + ".", every="1h")
    for text, found in [("0%", "100%."), ("A_B", "a_b."), ("üB", "Übung.")]:
        assert [
            each.name for each in bench.ws.store.schedules.find(ScheduleFilter(search=text))
        ] == [found]
