import select
import socket
import stat
import sys
import threading
from contextlib import closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import StoreBusy, StoreTooNew, StoreUnavailable
from scheduler_tui.model.alerts.event import EventFilter
from scheduler_tui.model.slot import Pool
from scheduler_tui.workspace.records import record_event
from storage.migrations.upgrade import FORMATS, migrate
from storage.postgres.url import read_url
from tests.support.cli import Cli
from tests.support.keeper import eventually
from tests.support.storage.postgres import GUARDED

on_postgres = pytest.mark.databases("postgres")
PASSWORD = "s3cret:p@ss/w\\rd&x"


@pytest.fixture
def other(store_location, home):
    workspace = open_workspace(store_location, home, patience=0.05)
    yield workspace
    workspace.store.close()


def add_pool(ws, name):
    with ws.transaction():
        return ws.store.pools.add(Pool(name=name))


def pools(ws):
    return [pool.name for pool in ws.store.pools.all()]


def is_woken(store):
    return bool(select.select([store.wake_fileno()], [], [], 0)[0])


def test_text_is_kept_and_ordered_alike_on_both_databases(ws):
    names = ["B", "Z", "_x", "a", "a\0\2", "a\0b", "a\1\1", "a'?%s", "é", "\uffff", "\U0001f600"]
    for name in reversed(names):
        add_pool(ws, name)
    assert pools(ws) == names
    assert ws.store.pools.named("a\0b").name == "a\0b"
    with ws.transaction():
        record_event(ws, "held", "100%_SURE\0")
    assert ws.store.events.count(EventFilter(search="0%_sure")) == 1


def test_the_servers_locale_does_not_change_the_order(postgres, home):
    if not postgres.sql("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu'"):
        pytest.skip("this PostgreSQL was built without ICU")
    url = postgres.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
    with closing((ws := open_workspace(url, home)).store):
        add_pool(ws, "a"), add_pool(ws, "B")
        assert pools(ws) == ["B", "a"]


def test_writers_take_turns_and_readers_do_not_wait(ws, other):
    with ws.transaction():
        add_pool(ws, "first")
        with pytest.raises(StoreBusy):
            add_pool(other, "second")
        assert pools(other) == []
    add_pool(other, "second")
    assert pools(ws) == ["first", "second"]


def test_a_failed_part_of_a_transaction_undoes_only_itself(ws):
    with ws.transaction():
        add_pool(ws, "one")
        with pytest.raises(StoreUnavailable):
            add_pool(ws, "one")
        add_pool(ws, "two")
    assert pools(ws) == ["one", "two"]


def test_several_connections_found_one_store_at_once(postgres_url, home):
    start, uuids = threading.Barrier(4), []

    def found():
        start.wait()
        with closing(open_workspace(postgres_url, home).store) as store:
            uuids.append(store.info().uuid)

    threads = [threading.Thread(target=found) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert uuids == uuids[:1] * 4


@on_postgres
def test_only_the_changes_of_others_wake_a_listener(ws, other):
    seen = ws.store.generation()
    add_pool(ws, "own")
    with other.transaction():
        pools(other)
    pools(ws)
    assert (is_woken(ws.store), ws.store.generation()) == (False, seen)
    add_pool(other, "theirs")
    eventually(lambda: is_woken(ws.store))
    # The query takes the notification off the socket.
    pools(ws)
    assert is_woken(ws.store)
    assert ws.store.generation() != seen
    assert not is_woken(ws.store)


@on_postgres
def test_a_lost_connection_is_made_again_but_never_inside_a_transaction(ws, postgres):
    def cut():
        postgres.sql(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'owner'"
        )

    def write_across_a_cut():
        with ws.transaction():
            add_pool(ws, "before")
            cut()
            for _ in range(2):
                with pytest.raises(StoreUnavailable, match="was lost"):
                    add_pool(ws, "after")

    seen = ws.store.generation()
    cut()
    add_pool(ws, "kept")
    with pytest.raises(StoreUnavailable, match="was lost"):
        write_across_a_cut()
    assert pools(ws) == ["kept"]
    assert ws.store.generation() != seen


@on_postgres
def test_a_writer_that_stands_still_loses_the_lock_and_its_work(ws, other):
    def freeze():
        with other.transaction():
            add_pool(other, "frozen")
            add_pool(ws, "went on")

    with pytest.raises(StoreUnavailable, match="was lost"):
        freeze()
    assert pools(other) == ["went on"]


@on_postgres
def test_a_server_that_does_not_answer_is_given_up_on(ws, monkeypatch):
    monkeypatch.setattr("storage.postgres.link.Link.answer_within", 0.2)
    with pytest.raises(StoreUnavailable, match="does not answer"), ws.transaction():
        ws.store.database.query("SELECT pg_sleep(2)")
    monkeypatch.undo()
    assert pools(ws) == []


@on_postgres
def test_a_store_is_backed_up_before_a_migration(ws, other, home):
    add_pool(ws, "kept")
    migrate(
        ws.store.database,
        (*FORMATS, lambda database: database.query("ALTER TABLE pools ADD COLUMN note TEXT")),
    )
    with pytest.raises(StoreTooNew):
        add_pool(other, "late")
    (backup,) = (home / "postgres").glob(f"*.format-{len(FORMATS)}.bak")
    with closing((restored := open_workspace(str(backup), home)).store):
        assert pools(restored) == ["kept"]
        assert "before a migration" in restored.store.info().sealed


def test_a_database_of_something_else_is_left_alone_but_a_schema_in_it_serves(
    postgres, postgres_url, home
):
    postgres.sql("CREATE TABLE recipes (name text); CREATE SCHEMA jobs", url=postgres_url)
    with pytest.raises(StoreUnavailable, match="not a scheduler store"):
        open_workspace(postgres_url, home)
    open_workspace(postgres_url + "&options=-csearch_path%3Djobs", home).store.close()
    sql = "SELECT schemaname FROM pg_tables WHERE tablename = 'runs'"
    assert postgres.sql(sql, url=postgres_url) == [("jobs",)]


@pytest.mark.parametrize(
    ("typed", "public"),
    [
        ("postgres://u:a%40b@h:5433/d", "postgresql://u@h:5433/d"),
        (" PostgreSQL://u:a%40b@[::1],h2:1/d\r\n", "postgresql://u@[::1],h2:1/d"),
        ("postgresql:///d?password=a%40b&sslmode=require", "postgresql:///d?sslmode=require"),
    ],
)
def test_a_url_is_parted_from_its_password(typed, public):
    url = read_url(typed)
    assert (url.public, url.secrets, "a@b" in repr(url)) == (public, {"password": "a@b"}, False)


@pytest.mark.parametrize(
    "typed",
    [
        "postgres:/u:s3cret@/d",
        "mysql://u:s3cret@/d",
        "postgresql+psycopg://u:s3cret@/d",
        "postgresql://u:x@s3cret@/d",
        "postgresql://u:x/s3cret@/d",
        "postgresql://u:s3cret/d",
        "postgresql:///d?password=x&s3cret",
        "dbname=d password=s3cret",
    ],
)
def test_a_malformed_url_is_refused_without_being_repeated(typed, clock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = Cli(typed, clock)("list", code=2)
    assert "postgresql://USER@HOST" in result.err
    assert ("s3cret" in result.err, list(tmp_path.iterdir())) == (False, [])


def test_each_failure_to_connect_names_its_cause_and_no_password(postgres, postgres_url, clock):
    url = postgres.as_role(postgres_url, GUARDED, PASSWORD)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for typed, code, words in [
            (url.replace("s3cret", "s3cret-not"), 5, "refused the login"),
            (postgres.url("postgres", "no-one", PASSWORD), 5, "refused the login"),
            (postgres.url("absent", GUARDED, PASSWORD), 5, "make it with `createdb`"),
            (
                f"postgresql://u:s3cret@127.0.0.1:{unused.getsockname()[1]}/d",
                5,
                "cannot be reached",
            ),
            (url + "&s3cret=1", 2, "parameters that libpq knows"),
            (url, 4, "does not let guarded do this"),
        ]:
            result = Cli(typed, clock)("list", code=code)
            assert (words in result.err, "s3cret" in result.err) == (True, False), result.err
    assert "s3cret" not in Cli(url, clock)("list", url, url + "&password=s3cret", code=2).err


def test_a_missing_extra_is_named(clock, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    for name in ("connection", "channel"):
        monkeypatch.delitem(sys.modules, f"storage.postgres.{name}", raising=False)
    result = Cli(f"postgresql://u:s3cret@/d?host={tmp_path}", clock)("list", code=5)
    assert "scheduler-tui[postgres]" in result.err


@pytest.mark.parametrize("given_in", ["the URL", "PGPASSWORD"])
def test_a_job_reaches_the_store_and_no_record_holds_the_password(
    postgres, postgres_url, home, clock, given_in, monkeypatch
):
    url = postgres.as_role(postgres_url, GUARDED, PASSWORD)
    postgres.sql(f"ALTER DATABASE {url.split('@/')[1].split('?')[0]} OWNER TO {GUARDED}")
    if given_in == "PGPASSWORD":
        url = read_url(url).public.partition("?")[0]
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
        monkeypatch.setenv("PGHOST", str(postgres.folder))
    cli = Cli(url, clock)
    cli.process("add job --every 1d --command", f"env; {sys.executable} -m scheduler_tui list")
    assert not list(home.rglob("pgpass-*"))
    said = []
    try:
        said.append(cli.process("daemon --detach"))
        said.append(cli.process("run job --wait"))
    finally:
        said.append(cli.process("daemon --stop"))
    said += map(cli, ("logs job", "history --json", "runs --json", "events", "service print"))
    assert "SCHEDULER_STORE=postgresql://guarded@/" in said[3].out
    assert not any("s3cret" in result.out + result.err for result in said)
    files = [path for path in home.rglob("*") if path.is_file()]
    (keeps_it,) = (path for path in files if b"s3cret" in path.read_bytes())
    assert (keeps_it.name, stat.S_IMODE(keeps_it.stat().st_mode)) == ("pgpass-guarded", 0o600)
