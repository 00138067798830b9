"""Real daemons, under the real clock."""

import os
import shlex
import signal
import sqlite3
from contextlib import ExitStack, closing

import pytest

from scheduler_tui.workspace.spool import host_name
from tests.support.alerts import serving_hook
from tests.support.cli import PROGRAM
from tests.support.keeper import eventually


@pytest.fixture
def detached(cli):
    started = cli.process("daemon --detach --host web --label gpu --json").json
    yield started
    cli.process("daemon --stop --host web")


def test_a_detached_daemon_runs_jobs_until_it_is_stopped(cli, detached):
    (loop,) = cli.json("status")["loops"]
    assert (loop["pid"], loop["mode"], loop["labels"]) == (detached["pid"], "daemon", ["gpu"])
    assert os.getsid(detached["pid"]) == detached["pid"]
    assert "--stop --host web` ends it" in cli.process("daemon --host web", code=4).err

    remind = shlex.join(PROGRAM) + " remind --in 1s -- echo reminded"
    assert cli.process("add job --now --host gpu --command", remind).err == ""
    eventually(lambda: len(cli.json("runs --state succeeded")) == 2)
    assert cli("logs job/reminder-1-1").out == "reminded\n"

    assert "`scheduler daemon --stop --host web`" in cli("daemon --stop --host other").err
    assert cli.json("daemon --stop") == {"host": "web", "stopped": True}
    cli("status", code=1)
    assert cli("daemon --stop").err == ""
    assert "was not running" in cli("daemon --stop --host web").out


@pytest.mark.databases("sqlite")
@pytest.mark.slow
def test_the_next_daemon_has_the_last_ones_host_labels_and_ping(cli):
    def loops():
        return [(each["host"], each["labels"]) for each in cli.json("status")["loops"]]

    with serving_hook() as hook, ExitStack() as stack:
        stack.callback(cli, "daemon --stop")
        cli("daemon --detach --host web --label gpu --ping", hook.url("/"))
        eventually(lambda: len(hook.requests) == 1)
        cli("daemon --stop")
        started = cli("daemon --restart --json")
        assert "--host web --label gpu --ping;" in started.err
        assert loops() == [("web", ["gpu"])]
        eventually(lambda: len(hook.requests) == 2)
        assert cli.json("daemon --restart --label big")["pid"] == started.json["pid"]
        assert loops() == [("web", ["big"])]
        cli("daemon --stop")
        cli("daemon --detach --forget")
        assert loops() == [(host_name(), [])]


@pytest.mark.databases("sqlite")
def test_status_tells_of_trouble(cli, detached, ws):
    ws.spool.host("web").trouble.write_text("the disk is full")
    assert "the disk is full" in cli("status").out


@pytest.mark.databases("sqlite")
@pytest.mark.smoke
def test_a_foreground_daemon_ends_cleanly_on_term(cli):
    with cli.start("daemon") as daemon:
        assert b"the daemon is running" in daemon.stderr.readline()
        daemon.send_signal(signal.SIGTERM)
        assert b"has stopped" in daemon.stderr.read()
    assert daemon.returncode == 0


@pytest.mark.databases("sqlite")
@pytest.mark.slow
def test_a_daemon_restarts_once_for_a_newer_store_and_does_not_spin(cli, store_location):
    """It is idle, so it finds out at its next heartbeat."""
    with cli.start("daemon") as daemon:
        try:
            daemon.stderr.readline()
            with closing(sqlite3.connect(store_location, timeout=60)) as newer, newer:
                newer.execute("UPDATE scheduler_store SET version = version + 1")
            said = daemon.communicate(timeout=90)[1].decode()
        finally:
            daemon.kill()
    assert (daemon.returncode, said.count("restarting")) == (5, 1)
    assert "upgrade scheduler-tui" in said


def test_refusals(cli):
    assert "--stop:" in cli("daemon --detach --stop", code=2).err
    assert "--host:" in cli("daemon --host ../elsewhere", code=2).err


@pytest.mark.new_database
def test_a_daemon_can_be_stopped_while_its_store_is_out_of_reach(cli, detached, database, request):
    if database == "sqlite":
        settings = request.getfixturevalue("home") / "config.toml"
        settings.write_text("not settings")
        mend = settings.unlink
    else:
        server = request.getfixturevalue("postgres")
        server.stop()
        mend = server.start
    try:
        assert cli("list", code=None).code != 0
        assert cli.json("daemon --stop --host web")["stopped"]
    finally:
        mend()


def test_status_finds_the_next_run_behind_many_that_are_paused(cli, bench, ws):
    with ws.transaction():
        names = [bench.add(f"job-{number}", every="1m").name for number in range(250)]
    cli("pause --until 'in 2 days'", *names)
    bench.add("soonest", every="1h")
    assert cli.json("status", code=1)["next_schedule"] == "soonest"
