"""A SQLite store's files are moved, replaced, cut short or deleted while they are in use."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from scheduler_tui.workspace.workspace import system_clock
from tests.support.bench import GATED
from tests.support.cli import Cli
from tests.support.keeper import eventually


@pytest.fixture
def store(home):
    return home / "scheduler.db"


@pytest.fixture
def cli(store):
    return Cli(str(store), system_clock)


@pytest.fixture
def daemon(cli, daemons, tmp_path):
    cli("add job --every 1h --command true --cwd", tmp_path)
    return daemons.start()


@pytest.fixture
def copy(cli, daemon, tmp_path):
    """A copy of the store, in which the job is off."""
    cli("backup", path := tmp_path / "copy.db")
    other = Cli(str(path), system_clock)
    other("store review --yes")
    other("off job")
    return path


def works(cli):
    cli("add probe --now --command true")
    eventually(lambda: [run["state"] for run in cli.json("runs probe")] == ["succeeded"])
    (loop,) = cli.json("status")["loops"]
    with closing(sqlite3.connect(cli.json("status")["store"])) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return loop["trouble"] is None


@pytest.mark.parametrize("side_files_go", [True, False])
def test_a_daemon_takes_up_the_file_that_replaced_its_store(
    cli, daemon, store, copy, side_files_go
):
    cli("add later --every 1h --command true")
    for suffix in ("-wal", "-shm") if side_files_go else ():
        os.unlink(f"{store}{suffix}")
    copy.replace(store)
    assert [(each["name"], each["status"]) for each in cli.json("list")] == [("job", "off")]
    daemon.until_it_says("working again")
    assert "was moved, replaced or deleted" in daemon.said
    assert works(cli)


def test_a_moved_store_is_whole_and_is_not_made_anew(cli, daemon, store, tmp_path):
    cli("add later --every 1h --command true")
    store.rename(moved := tmp_path / "moved.db")
    daemon.until_it_says("put it back")
    assert not store.exists()
    assert len(Cli(str(moved), system_clock).json("list")) == 2
    moved.rename(store)
    daemon.until_it_says("working again")
    assert works(cli)


@pytest.mark.parametrize("suffixes", [["-wal"], ["-shm"], ["-wal", "-shm"]])
def test_deleted_side_files_cost_no_change(cli, daemon, store, suffixes):
    cli("off job")
    for suffix in suffixes:
        os.unlink(f"{store}{suffix}")
    daemon.until_it_says("working again")
    assert cli.json("show job")["status"] == "off"
    assert works(cli)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda store, copy: os.truncate(store, 0), "written over or cut short"),
        (lambda store, copy: shutil.copyfile(copy, store), "written over or cut short"),
        (lambda store, copy: os.truncate(f"{store}-wal", 0), "its -wal was cut short"),
    ],
    ids=["truncated", "written over", "wal truncated"],
)
def test_damage_is_reported_with_its_remedy(daemon, store, copy, harm, words):
    harm(store, copy)
    daemon.until_it_says(words)
    assert "stop the daemon" in daemon.said
    assert "working again" not in daemon.said


def test_touches_and_checkpoints_are_no_damage(cli, daemon, store):
    for number, mode in enumerate(("PASSIVE", "TRUNCATE", "RESTART")):
        cli(f"add job-{number} --now --command true")
        with closing(sqlite3.connect(store)) as database:
            database.execute(f"PRAGMA wal_checkpoint({mode})")
    assert works(cli)
    store.touch()
    cli("add last --now --command true")
    eventually(lambda: [run["state"] for run in cli.json("runs last")] == ["succeeded"])
    assert str(store) not in daemon.said.partition("\n")[2]


def test_the_wal_of_a_killed_daemon_is_not_applied_to_another_file(cli, daemon, store, copy):
    daemon.process.kill()
    daemon.process.wait()
    copy.replace(store)
    assert "the earlier file's -wal" in cli("list", code=5).err
    for suffix in ("-wal", "-shm"):
        os.unlink(f"{store}{suffix}")
    assert cli.json("show job")["status"] == "off"


def test_a_daemon_whose_locks_and_journals_are_gone_starts_nothing(cli, daemon, store, tmp_path):
    os.rename(f"{store}.d", tmp_path / "aside")
    cli("add probe --now --command true")
    daemon.until_it_says("locks and journals, was moved or deleted")
    assert cli.json("runs probe") == []


def test_a_tick_ends_when_its_store_goes(cli, daemons, store, tmp_path):
    cli("add job --now --cwd", tmp_path, "--command", f"touch began; {GATED}")
    tick = daemons.launch("tick")
    try:
        eventually((tmp_path / "began").exists)
        store.unlink()
        assert tick.exit_code() == 5
    finally:
        (tmp_path / "gate").touch()
    assert "was moved, replaced or deleted" in tick.said
    assert not store.exists()


def test_an_old_sqlite_is_refused_before_anything_is_made(cli, store, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 33, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.33.0")
    assert "SQLite 3.33.0, and 3.34 or later is needed" in cli("list", code=5).err
    assert not store.exists()


def test_a_look_at_the_usual_store_does_not_give_a_daemon_an_empty_one(cli, daemon, store):
    store.rename(store.with_name("moved.db"))
    assert "moved or deleted" in cli("status", code=5).err
    assert "moved or deleted" in cli("doctor", code=1).out
    assert not store.exists()


def test_a_store_that_was_emptied_is_not_said_to_be_locked(cli, daemon, store):
    os.truncate(store, 0)
    assert "restore a backup" in cli("status", code=5).err
