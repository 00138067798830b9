"""A host that goes in order: under systemd, with `--grace`, and as a container's first process."""

import json
import os
import re
import signal
import socket
import subprocess
from contextlib import closing
from datetime import datetime

import psutil
import pytest

from scheduler_tui.engine.daemon import process
from scheduler_tui.workspace.workspace import system_clock
from tests.support.alerts import stand_in
from tests.support.cli import PROGRAM, Cli
from tests.support.keeper import eventually
from tests.support.system.unix_users import homeless, require_other_users

pytestmark = pytest.mark.databases("sqlite")
UNSHARE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
# The first time it runs until TERM.
ONCE = "test -e began && exit; trap 'echo tidied; exit' TERM; touch began; sleep 900 & wait"


@pytest.fixture
def cli(store_location, monkeypatch):
    monkeypatch.setenv("SCHEDULER_STORE", store_location)
    return Cli(store_location, system_clock)


@pytest.fixture
def as_first_process():
    if subprocess.run(["sh", "-c", '"$@" true', "-", *UNSHARE], capture_output=True).returncode:
        pytest.skip("it needs unshare, and root")
    return [*UNSHARE, *PROGRAM]


def test_systemd_hears_of_it_and_only_a_shutdown_ends_jobs(cli, daemons, monkeypatch, tmp_path):
    def stop_when_systemd_is(state):
        stand_in(monkeypatch, tmp_path / "bin", "systemctl", f"echo {state}")
        daemon = daemons.start(env=os.environ | {"INVOCATION_ID": "1", "NOTIFY_SOCKET": address})
        eventually((tmp_path / "began").exists)
        daemon.process.terminate()
        assert daemon.exit_code() == 0
        return cli.json("runs job")[0]

    address = f"@{tmp_path.name}-{os.getpid()}"
    cli("add job --now --retries 1 --retry-delay 1s --cwd", tmp_path, "--command", ONCE)
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as systemd:
        systemd.bind(address.replace("@", "\0"))
        assert stop_when_systemd_is("running")["state"] == "running"
        assert systemd.recv(100).startswith(b"READY=1")
        assert systemd.recv(100) == b"WATCHDOG=1"
    run = stop_when_systemd_is("stopping")
    assert (run["state"], run["error"]) == ("retrying", "ended by its host's shutdown")
    assert cli("logs job").out == "tidied\n"
    daemons.start().until_it_says("run 1 of job (attempt 2) succeeded after")


@pytest.mark.databases("sqlite", "postgres")
def test_a_flows_step_is_retried_too(cli, daemons, tmp_path):
    (flow := tmp_path / "f.toml").write_text(
        f'name = "f"\n[[steps]]\nname = "load"\nretries = 1\nrun = "{ONCE}"\n'
    )
    cli("flow deploy", flow)
    cli("add job --now --flow f --retry-delay 1s --cwd", tmp_path)
    daemon = daemons.start("--drain", "0")
    eventually((tmp_path / "began").exists)
    daemon.process.terminate()
    assert daemon.exit_code() == 0
    assert "load) failed after" in daemon.said
    daemons.start()
    eventually(lambda: cli.json("runs job")[0]["state"] == "succeeded")


def test_stop_waits_out_a_long_grace_and_says_what_became_of_jobs(
    cli, daemons, monkeypatch, tmp_path
):
    cli("add job --now --cwd", tmp_path, "--command", ONCE)
    daemon = daemons.start("--grace", "900")
    eventually((tmp_path / "began").exists)
    daemon.process.terminate()
    daemon.until_it_says("shutting down")

    def hurry_once_patience_is_over(condition, seconds):
        if seconds == 900:
            daemon.process.terminate()
            daemon.exit_code()
        return condition()

    with monkeypatch.context() as patch:
        patch.setattr(process, "eventually", hurry_once_patience_is_over)
        assert "its jobs have ended" in cli("daemon --stop").out
    daemons.start()
    assert "running jobs go on" in cli("daemon --stop").out


def test_with_the_store_away_jobs_are_ended_and_the_next_loop_records_it(
    cli, daemons, home, tmp_path
):
    cli("add job --now --cwd", tmp_path, "--command", ONCE)
    daemon = daemons.start("--drain", "0")
    eventually((tmp_path / "began").exists)
    (home / "scheduler.db").rename(tmp_path / "away")
    daemon.until_it_says("moved or deleted")
    daemon.process.terminate()
    assert daemon.exit_code() == 0
    stopped_at = system_clock()
    (tmp_path / "away").rename(home / "scheduler.db")
    cli("tick")
    (run,) = cli.json("runs")
    assert run["reason"] == "shutdown"
    assert datetime.fromisoformat(run["finished_at"]) < stopped_at


def test_as_process_1_it_reaps_and_drains(cli, daemons, as_first_process, tmp_path):
    def add(name, command):
        cli(f"add {name} --now --cwd", tmp_path, "--command", command)

    add("orphan", "(sleep 900 & echo $! > orphan); printf 'one\\ntwo'")
    add("short", "until test -e go; do sleep 0.05; done")
    add("long", ONCE)
    daemon = daemons.start("--log-output", "--log-format", "JSON", program=as_first_process)
    daemon.until_it_says("of orphan succeeded")
    eventually((tmp_path / "began").exists)
    (first,) = psutil.Process(daemon.process.pid).children()
    (orphan,) = (each for each in first.children() if each.name() == "sleep")
    orphan.kill()
    eventually(lambda: not psutil.pid_exists(orphan.pid))

    first.terminate()
    daemon.until_it_says("waiting up to 25s for 2 jobs")
    add("late", "true")
    (tmp_path / "go").touch()
    daemon.until_it_says("of short succeeded")
    first.send_signal(signal.SIGINT)
    assert daemon.exit_code() == 0
    runs = {run["schedule"]: (run["state"], run["reason"]) for run in cli.json("runs")}
    assert runs.pop("late", ("queued",))[0] == "queued"
    well = ("succeeded", "exit")
    assert runs == {"orphan": well, "short": well, "long": ("failed", "shutdown")}
    lines = [json.loads(line) for line in daemon.said.splitlines()]
    told = [(each["event"], each["message"]) for each in lines if each.get("schedule") == "orphan"]
    assert [event for event, _ in told] == ["started", "output", "output", "ended"]
    assert [words for _, words in told[1:3]] == ["one", "two"]


def test_a_user_with_no_home_can_be_process_1(daemons, as_first_process, tmp_path):
    require_other_users()
    script = 'mount -t tmpfs none /var/tmp; echo "@reboot pwd" > /var/tmp/crontab; exec "$@"'
    program, variables = homeless(61_500)
    # A change of user clears the signal by which it ends with `unshare`.
    program.insert(1, "--pdeathsig=keep")
    flags = ["--crontab", "/var/tmp/crontab", "--log-output"]
    daemon = daemons.start(
        *flags, program=[*UNSHARE, "sh", "-c", script, "-", *program], env=variables
    )
    daemon.until_it_says(" | /\n")
    assert "you have no home, so the store is in /var/tmp/scheduler-tui-61500" in daemon.said


def test_a_file_that_is_passed_over_in_a_mounted_folder_is_logged(daemons, tmp_path):
    (jobs := tmp_path / "jobs").mkdir()
    (jobs / "none.toml").write_text("schedules = []\n")
    (jobs / "typo.toml").write_text("bad = \n")
    assert re.search("Passed over.*typo.toml", daemons.start("--apply", jobs).said)


def test_a_mounted_file_is_followed_at_each_start(cli, daemons, tmp_path):
    def commands():
        return sorted(each["command"] for each in cli.json("list"))

    crontab, file = tmp_path / "crontab", tmp_path / "jobs.toml"
    crontab.write_text("0 0 1 1 * echo kept\r\n0 0 1 1 * true old\r\n")
    file.write_text('[[schedules]]\nname = "a"\nevery = "1d"\ncommand = "date"\n')
    daemon = daemons.start("--crontab", crontab, "--apply", file)
    assert commands() == ["date", "echo kept", "true old"]
    kept = cli.json("list")[1]["name"]
    cli("off", kept)
    crontab.write_text("0 0 1 1 * echo kept\n0 0 1 1 * true new\n")
    cli("daemon --restart")
    assert commands() == ["date", "echo kept", "true new"]
    assert cli.json("show", kept)["status"] == "off"
    crontab.write_text("nonsense\n")
    cli("daemon --restart")
    daemon.until_it_says("the schedules stay as they were")
    cli("daemon --stop")
    assert "cannot be read" in cli.process("daemon --crontab", crontab, code=2).err
