"""The files are replaced under a real process: one of version 0.1, and one of this version."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import datetime

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.team.host import HEARTBEAT
from scheduler_tui.workspace.workspace import system_clock
from tests.support.bench import GATED, Workbench
from tests.support.cli import Cli
from tests.support.daemons import Daemons
from tests.support.flows import flow_of_steps
from tests.support.keeper import eventually
from tests.support.release.old_program import install_new, run_commands, unpack_old, using
from tests.support.web import web_server

RUNNING = "the daemon is running"


class Scene:
    def __init__(self, stack, folder, store):
        self._stack, self.store = stack, store
        self.installed, self.work = folder / "installed", folder / "work"
        self.work.mkdir()
        self.old = folder / "old"
        self.daemons = Daemons(stack, folder)
        self.hook = stack.enter_context(web_server())
        self.new = Cli(store, system_clock)
        stack.callback(self.open_gate)

    def install_old(self):
        shutil.copytree(unpack_old(self.old), self.installed)

    def by_old(self, *lines):
        """From a copy that stays old, as on a host that has not been upgraded."""
        return run_commands(self.old, self.store, *lines)

    def gated(self, name, then="true"):
        """The line that adds a job which notes its start, and then waits."""
        command = f"echo {name} >> started; {GATED}; {then}"
        return f"add {name} --now --cwd {self.work} --command '{command}'"

    def flow(self, *steps):
        (self.work / "f.toml").write_text(flow_of_steps(*steps))
        return f"flow deploy {self.work}/f.toml"

    def launch(self, *arguments, **options):
        return self.daemons.launch(*arguments, env=using(self.installed, self.store), **options)

    def start_daemon(self):
        flags = ("--host", "one", "--label", "gpu", "--ping", f"{self.hook.url}/ping")
        daemon = self.launch("daemon", *flags)
        daemon.until_it_says(RUNNING)
        eventually(lambda: self.calls("/ping"))
        return daemon

    def calls(self, path):
        return [each for each in self.hook.seen if each.path == path]

    def started(self):
        path = self.work / "started"
        return sorted(path.read_text().split()) if path.exists() else []

    def open_gate(self):
        (self.work / "gate").touch()

    def until_restarted(self, daemon):
        """As the same process, with the same flags."""
        eventually(lambda: daemon.said.count(RUNNING) == 2 or daemon.process.poll() is not None)
        assert daemon.said.count(RUNNING) == 2, daemon.said
        (loop,) = self.new.json("status")["loops"]
        assert (loop["host"], loop["labels"], loop["pid"]) == ("one", ["gpu"], daemon.process.pid)
        eventually(lambda: len(self.calls("/ping")) == 2)

    def until_all_succeed(self, count):
        with closing((ws := open_workspace(self.store)).store):
            bench = Workbench(ws, None, self.work)
            eventually(lambda: all(run.ended for run in bench.runs(None)))
            ends = [(run.state, run.error) for run in bench.runs(None)]
        assert ends == [("succeeded", None)] * count


@pytest.fixture
def scene(store_location, tmp_path):
    with ExitStack() as stack:
        yield Scene(stack, tmp_path, store_location)


@pytest.mark.parametrize("first_needs", ["flows", "rules"])
def test_an_old_daemon_restarts_when_it_needs_a_module_that_has_gone(scene, first_needs):
    scene.install_old()
    daemon = scene.start_daemon()
    scene.by_old(scene.gated("job"), scene.flow('run = "echo flow >> started"'))
    eventually(scene.started)
    install_new(scene.installed)
    if first_needs == "flows":
        scene.by_old(f"add flow --now --flow f --cwd {scene.work}")
    else:
        rule = f"notify add --on succeeded --schedule job --url {scene.hook.url}/done"
        scene.by_old(rule)
        scene.open_gate()
    scene.until_restarted(daemon)
    scene.open_gate()
    scene.until_all_succeed(2 if first_needs == "flows" else 1)
    assert scene.started() == (["flow", "job"] if first_needs == "flows" else ["job"])
    if first_needs == "rules":
        assert len(eventually(lambda: scene.calls("/done"))) == 1


def test_an_old_daemon_goes_on_with_the_new_files_until_a_job_migrates_the_store(scene):
    scene.install_old()
    steps = (
        f'run = "echo flow >> started; {GATED}"',
        f'http = {{ method = "GET", url = "{scene.hook.url}/step" }}',
        f'run = "{sys.executable} -m scheduler_tui list"',
        'run = "echo last >> started"',
    )
    scene.by_old(scene.flow(*steps), f"add flow --now --flow f --cwd {scene.work}")
    daemon = scene.start_daemon()
    eventually(scene.started)
    install_new(scene.installed)
    scene.open_gate()
    scene.until_restarted(daemon)
    scene.until_all_succeed(1)
    assert (scene.started(), len(scene.calls("/step"))) == (["flow", "last"], 1)


def test_an_old_daemon_with_nothing_due_restarts_when_the_store_is_migrated(scene):
    scene.install_old()
    scene.by_old(scene.gated("job"))
    daemon = scene.start_daemon()
    eventually(lambda: '"pid": null' not in scene.by_old("runs --json"))
    install_new(scene.installed)
    scene.new("list")
    scene.until_restarted(daemon)
    # Sooner than its next heartbeat, which would have told it too.
    first, second = (each["at"] for each in reversed(scene.new.json("events --kind loop_started")))
    assert (datetime.fromisoformat(second) - datetime.fromisoformat(first)) < HEARTBEAT
    scene.open_gate()
    scene.until_all_succeed(1)
    assert scene.started() == ["job"]


# The loop of an open app. It waits for a line before it starts, and ends at the next.
_APP = """
from scheduler_tui.cli.wiring import open_workspace
from scheduler_tui.engine.background import BackgroundLoop
import sys, time
loop = BackgroundLoop(open_workspace())
print("loaded", flush=True)
sys.stdin.read()
loop.start()
while not loop.trouble:
    time.sleep(0.01)
print(loop.trouble)
loop.stop()
"""


@pytest.mark.databases("sqlite")
def test_an_old_app_starts_a_new_keeper_and_leaves_what_it_cannot_run(scene):
    scene.install_old()
    scene.by_old(scene.gated("job"), scene.flow('run = "echo flow >> started"'))
    app = scene.launch(program=[sys.executable, "-P", "-c", _APP], stdin=subprocess.PIPE)
    app.until_it_says("loaded")
    install_new(scene.installed)
    app.process.stdin.close()
    eventually(lambda: scene.started() or app.process.poll() is not None)
    assert scene.started() == ["job"], app.said
    scene.by_old(f"add flow --now --flow f --cwd {scene.work}")
    app.until_it_says("has been upgraded; start it again")
    assert app.exit_code() == 0
    scene.open_gate()
    scene.start_daemon()
    scene.until_all_succeed(2)
    assert scene.started() == ["flow", "job"]


@pytest.mark.parametrize("migrated", [False, True])
def test_an_old_tick_leaves_its_job_and_its_message_to_the_next(scene, migrated):
    scene.install_old()
    rule = f"notify add --on succeeded --schedule job --url {scene.hook.url}/done"
    scene.by_old(scene.gated("job"), rule)
    tick = scene.launch("tick")
    eventually(scene.started)
    install_new(scene.installed)
    if migrated:
        scene.new("list")
    scene.open_gate()
    assert tick.exit_code() == 5
    scene.new("tick")
    eventually(lambda: scene.new("tick") and scene.calls("/done"))
    scene.until_all_succeed(1)
    assert (scene.started(), len(scene.calls("/done"))) == (["job"], 1)


@pytest.mark.databases("postgres")
def test_a_members_daemon_waits_until_the_owner_has_migrated(scene, postgres):
    unpack_old(scene.old)
    member = postgres.as_role(scene.store, "a-member")
    scene.by_old("team init", "user add a-member --role member")
    daemon = scene.daemons.launch("daemon", "--store", member)
    daemon.until_it_says("waiting for the store to be migrated")
    scene.new("list")
    daemon.until_it_says(RUNNING if os.geteuid() else "root runs no loop")


@pytest.mark.databases("sqlite")
def test_a_daemon_restarts_by_itself_once_the_install_is_whole(scene):
    install_new(scene.installed)
    scene.new(scene.gated("job"))
    daemon = scene.start_daemon()
    eventually(scene.started)
    install_new(scene.installed, ["storage"])
    # This file stands for one that the installer has not got to. It notes each try to load it.
    unwritten = scene.installed / "storage" / "store.py"
    whole = unwritten.read_text()
    unwritten.write_text(f"open('{scene.work}/tried', 'w').close(); raise ImportError")
    install_new(scene.installed, ["scheduler_tui"])
    scene.new(scene.gated("later"))
    eventually((scene.work / "tried").exists)
    assert (scene.started(), daemon.said.count(RUNNING)) == (["job"], 1)
    unwritten.write_text(whole)
    scene.until_restarted(daemon)
    scene.open_gate()
    scene.until_all_succeed(2)
    assert scene.started() == ["job", "later"]
