"""Real daemons under the real clock, in surroundings that have broken other schedulers."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.bench import GATED
from tests.support.cli import Cli
from tests.support.keeper import eventually
from tests.support.system.disks import small_disk

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
ONCE = "echo ran >> ran"
UPGRADE = """
from storage.migrations import upgrade
upgrade.FORMATS += (lambda database: database.query("CREATE TABLE later (id BIGINT)"),)
upgrade.migrate.__defaults__ = (upgrade.FORMATS,)
upgrade.check_version.__defaults__ = (len(upgrade.FORMATS),)
"""


@pytest.fixture
def cli(live):
    return Cli(live.ws.store.location, live.ws.clock)


def ran_once(live, ref="job"):
    eventually(lambda: live.states(ref) == ["succeeded"])
    return (live.folder / "ran").read_text() == "ran\n"


def trouble(cli):
    (loop,) = cli.json("status")["loops"]
    return loop["trouble"]


def test_a_daemon_that_is_not_on_the_path_works_and_leaks_nothing(live, home, cli):
    program = Path(sys.executable).with_name("scheduler")
    bare = {"PATH": "/nonexistent", "LEAK": "1", "SCHEDULER_HOME": str(home)}
    live.add(now=True, command="env")
    try:
        subprocess.run([program, "daemon", "--detach"], env=bare, cwd="/", check=True)
        eventually(lambda: live.states() == ["succeeded"])
    finally:
        cli("daemon --stop")
    variables = live.output(live.runs()[0]).splitlines()
    assert "PATH=/usr/bin:/bin" in variables
    assert not [line for line in variables if line.startswith("LEAK")]


def test_a_write_lock_held_across_a_due_time_is_told_of_and_the_run_fires_once(live, daemons, cli):
    daemon = daemons.start()
    # Stopped while it cannot hold the lock, so that it wakes to a due job and a locked store.
    with live.ws.transaction():
        daemon.process.send_signal(signal.SIGSTOP)
        os.waitpid(daemon.process.pid, os.WUNTRACED)
        live.add(**{"in": "1s"}, command=ONCE)
    with live.ws.transaction() as began:
        daemon.process.send_signal(signal.SIGCONT)
        daemon.until_it_says("is locked by another process")
        assert "is locked" in trouble(cli)
        time.sleep(max(0, (began + timedelta(seconds=10) - live.ws.clock()).total_seconds()))
        assert live.runs() == []
    assert ran_once(live)
    daemon.until_it_says("working again")
    assert (trouble(cli), daemon.said.count("is locked")) == (None, 1)


class TestAFullDisk:
    @pytest.fixture
    def home(self, home):
        home.mkdir()
        with small_disk(home, 8) as mounted:
            if not mounted:
                pytest.skip("cannot mount a small disk")
            yield home
            # A keeper waits for room for as long as it takes.
            (home / "ballast").unlink(missing_ok=True)

    def fill(self, home):
        with suppress(OSError), (home / "ballast").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))

    @pytest.mark.parametrize("how", [[], ["--detach"]])
    def test_at_the_start_it_is_an_exit_with_the_cause(self, live, home, daemons, cli, how):
        live.add(now=True, command=ONCE)
        self.fill(home)
        try:
            refused = daemons.launch("daemon", *how)
            assert refused.exit_code() != 0
        finally:
            cli("daemon --stop")
        assert "full" in refused.said.replace(str(home), "")
        assert "working again" not in refused.said
        (home / "ballast").unlink()
        daemons.start()
        assert ran_once(live)

    def test_later_it_is_told_of_and_costs_no_result(self, live, home, daemons, cli):
        daemon = daemons.start()
        live.add(now=True, command=f"{GATED}; {ONCE}")
        eventually(lambda: [run for run in live.runs() if run.pid])
        self.fill(home)
        live.open_gate()
        daemon.until_it_says("the disk is full")
        assert "full" in trouble(cli).replace(str(home), "")
        (home / "ballast").unlink()
        assert ran_once(live)
        daemon.until_it_says("working again")


@on_linux
def test_a_daemon_with_too_many_open_files_says_so_and_goes_on_afterwards(live, daemons):
    daemon = daemons.start()
    usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    live.add(now=True, command=ONCE)
    daemon.until_it_says("Too many open files")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, usual)
    assert ran_once(live)


def test_stop_never_signals_a_stranger_with_the_daemons_process_id(live, daemons, cli):
    daemon = daemons.start()
    daemon.process.kill()
    daemon.process.wait()
    stranger = daemons.launch("300", program=["sleep"]).process
    with live.ws.transaction():
        (host,) = live.ws.store.hosts.all()
        live.ws.store.hosts.update(host, pid=stranger.pid)
    assert "was not running" in cli("daemon --stop").out
    cli("status", code=1)
    successor = daemons.start()
    assert cli.json("daemon --stop")["stopped"]
    assert (successor.exit_code(), stranger.poll()) == (0, None)


def test_on_a_newer_store_it_becomes_the_installed_program_and_keeps_its_job(
    live, daemons, tmp_path
):
    """The upgrade is one more migration, which every program started after it knows of."""
    (installed := tmp_path / "installed").mkdir()
    daemon = daemons.start("--label", "gpu", env=os.environ | {"PYTHONPATH": str(installed)})
    live.add(now=True, command=f"{GATED}; {ONCE}")
    eventually(lambda: [run for run in live.runs() if run.pid])
    (installed / "sitecustomize.py").write_text(UPGRADE)
    upgraded = daemons.launch("list", env=os.environ | {"PYTHONPATH": str(installed)})
    assert upgraded.exit_code() == 0
    live.open_gate()
    eventually(lambda: daemon.said.count("the daemon is running") == 2)
    with closing(sqlite3.connect(live.ws.store.location)) as store:
        eventually(lambda: store.execute("SELECT state FROM runs").fetchall() == [("succeeded",)])
        hosts = store.execute("SELECT pid, labels FROM hosts").fetchall()
    assert hosts == [(daemon.process.pid, '["gpu"]')]
    assert (live.folder / "ran").read_text() == "ran\n"


def test_an_unforeseen_error_is_told_of_and_does_not_end_the_daemon(live, daemons, cli):
    daemon = daemons.start()
    with live.ws.transaction():
        live.add(now=True, command=ONCE)
        live.ws.store.database.query("UPDATE hosts SET labels = '['")
    daemon.until_it_says("JSONDecodeError")
    with live.ws.transaction():
        live.ws.store.database.query("UPDATE hosts SET labels = '[]'")
    assert ran_once(live)
    daemon.until_it_says("working again")
