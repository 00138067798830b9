import signal
from contextlib import closing

import psutil
import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.runs.actions import run_now
from tests.support.app.seeded import add
from tests.support.app.terminal import on_terminal

LEAVES_FULL_SCREEN = b"\x1b[?1049l"


@pytest.fixture
def live(home):
    ws = open_workspace(home=home)
    with closing(ws.store):
        yield ws


@pytest.mark.parametrize("how", ["term", "hup", "hang-up", "keys"])
def test_a_job_outlives_the_app_however_that_ends(live, tmp_path, how):
    gate = tmp_path / "gate"
    add(live, "job", every="1d", command=f"while [ ! -e {gate} ]; do sleep 0.05; done; exit 7")
    run = run_now(live, "job")
    try:
        with on_terminal() as terminal:
            terminal.until("pid ")
            if how == "keys":
                terminal.type("\x03q")
            elif how == "hang-up":
                terminal.hang_up()
            else:
                terminal.process.send_signal(signal.Signals[f"SIG{how.upper()}"])
            assert terminal.exit_code() == 0
            assert how == "hang-up" or LEAVES_FULL_SCREEN in terminal.shown
            assert b"Traceback" not in terminal.shown
    finally:
        gate.touch()
    assert all(host.stopped_at for host in live.store.hosts.all())
    with on_terminal() as terminal:
        terminal.until(lambda: live.store.runs.get(run.id).ended)
    assert [each.exit_code for each in live.store.runs.find(RunFilter())] == [7]


def test_a_jobs_control_codes_never_reach_the_terminal(live):
    add(live, "job", every="1d", command=r"printf '\033]0;title\007\033[5nprinted\033c'")
    run_now(live, "job")
    with on_terminal() as terminal:
        terminal.until("printed␛c")
        assert not any(code in terminal.shown for code in (b"\x1b]0;", b"\x1b[5n", b"\x1bc"))


@pytest.mark.parametrize("how", ["keys", "hang-up"])
def test_the_demo_runs_and_leaves_nothing(home, tmp_path, how):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    real = {"SCHEDULER_STORE": str(home / "real.db")}
    with on_terminal("demo", TMPDIR=str(scratch), **real) as terminal:
        terminal.until("Succeeded")
        started = psutil.Process(terminal.process.pid).children(recursive=True)
        assert started
        terminal.type("q") if how == "keys" else terminal.hang_up()
        assert terminal.exit_code() == 0
        terminal.until(lambda: not any(map(is_alive, started)))
    assert not list(scratch.iterdir())
    assert not home.exists()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
