"""The machine gets another name, or its container is replaced, and the SQLite store stays."""

import os
import signal
import sys

import psutil
import pytest

from scheduler_tui.workspace.workspace import system_clock
from tests.support.bench import GATED
from tests.support.cli import Cli
from tests.support.keeper import eventually

ON_OLD = [
    sys.executable,
    "-c",
    "import socket; socket.gethostname = lambda: 'old'\n"
    "from scheduler_tui.cli.main import main; main()",
]


@pytest.fixture
def cli(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("socket.gethostname", lambda: "new")
    yield Cli(str(home / "scheduler.db"), system_clock)
    (tmp_path / "gate").touch()


def states(cli):
    return [run["state"] for run in cli.json("runs job")][::-1]


def kill_during_a_run(cli, daemons, *arguments):
    """Returns the job's process id."""
    cli("add job --every 1h --command", f"{GATED}; echo done")
    daemon = daemons.start(*arguments, program=ON_OLD)
    cli("run job")
    eventually(lambda: cli.json("runs job")[0]["pid"])
    daemon.process.kill()
    daemon.process.wait()
    return cli.json("runs job")[0]["pid"]


@pytest.mark.parametrize("given", [False, True], ids=["machine's names", "given names"])
def test_a_job_that_outlives_the_old_name_is_recorded(cli, daemons, tmp_path, given):
    kill_during_a_run(cli, daemons, *(["--host", "a"] if given else []))
    daemons.start(*(["--host", "b"] if given else []))
    assert states(cli) == ["running"]
    (tmp_path / "gate").touch()
    eventually(lambda: states(cli) == ["succeeded"])
    assert cli("logs job").out == "done\n"


def test_such_a_job_can_be_stopped(cli, daemons):
    kill_during_a_run(cli, daemons)
    daemons.start()
    cli("stop", cli.json("runs job")[0]["id"])
    eventually(lambda: states(cli) == ["cancelled"])


def test_a_job_that_went_with_its_container_is_lost_and_in_nobodys_way(cli, daemons, tmp_path):
    job = psutil.Process(kill_during_a_run(cli, daemons))
    for process in (job.parent(), job):
        os.kill(process.pid, signal.SIGKILL)
    (tmp_path / "gate").touch()
    eventually(lambda: cli("tick") and states(cli) == ["lost"])
    cli("run job --wait")
    assert states(cli) == ["lost", "succeeded"]
    assert {host["name"]: host["state"] for host in cli.json("host list")}["old"] == "stopped"


def test_a_flow_goes_on_to_its_next_step(cli, daemons, tmp_path):
    steps = f'[[steps]]\nrun = "{GATED}"\n[[steps]]\nrun = "true"\n'
    (tmp_path / "two.toml").write_text(f'name = "two"\n{steps}')
    cli("flow deploy two.toml")
    cli("add job --now --flow two")
    daemon = daemons.start("--host", "a")
    eventually(lambda: states(cli) == ["running"] and cli.json("runs job")[0]["pid"])
    daemon.process.kill()
    daemons.start("--host", "b")
    (tmp_path / "gate").touch()
    eventually(lambda: states(cli) == ["succeeded"])


def test_the_daemon_is_found_under_the_name_that_it_started_with(cli, daemons):
    daemon = daemons.start(program=ON_OLD)
    assert "already running on old" in cli("daemon --detach", code=4).err
    assert cli.json("daemon --stop") == {"host": "old", "stopped": True}
    assert daemon.exit_code() == 0


@pytest.mark.parametrize("by_first_version", [False, True])
def test_a_schedule_pinned_to_the_old_name_runs(cli, daemons, home, by_first_version):
    assert daemons.launch("tick", program=ON_OLD).exit_code() == 0
    if by_first_version:
        (home / "scheduler.db.d/hosts/old/naming").unlink()
    cli("add job --now --host old --command true")
    assert [(run["state"], run["host"]) for run in cli.json("tick")] == [("succeeded", "new")]


def test_a_schedule_pinned_to_a_given_name_waits_for_it(cli):
    cli("tick --host gpu")
    cli("add job --now --host gpu --command true")
    cli("tick")
    assert states(cli) == ["queued"]


def test_a_new_name_is_no_new_boot(cli, daemons, monkeypatch):
    cli("add job --cron @reboot --command true")
    monkeypatch.setattr("scheduler_tui.engine.heartbeat.boot_time", lambda: 4e9)
    for name in ("old", "new"):
        monkeypatch.setattr("socket.gethostname", lambda name=name: name)
        cli("tick")
    assert len(states(cli)) == 1
