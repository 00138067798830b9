"""The loop goes, the keeper is killed, the program is replaced."""

import os
import random
import select
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scheduler_tui
from scheduler_tui.keeper.journal import Exited, Journal, Started, journal_names
from scheduler_tui.keeper.processes import is_same_process
from tests.support.keeper import Rig, eventually

ENDLESS_LOOP = """
import itertools, sys
from pathlib import Path
from scheduler_tui.keeper.client import Keeper
from tests.support.keeper import shell_job
folder, first = Path(sys.argv[1]), int(sys.argv[2])
keeper = Keeper(folder / "keepers")
for n in itertools.count(first):
    keeper.launch([shell_job(folder, n, f"echo {n} >> ran; exit {n % 100}", stdin="x" * 300_000)])
    print(flush=True)
"""


def is_readable(keeper, seconds):
    return bool(select.select([keeper], [], [], seconds)[0])


def test_an_exit_wakes_the_loop_until_it_is_drained(rig):
    rig.started(rig.launch("sleep 300"))
    assert not is_readable(rig.keeper, 0)
    attempt = rig.launch("true")
    assert is_readable(rig.keeper, 60)
    assert attempt in rig.look().exits
    rig.keeper.drain()
    rig.keeper.drain()
    assert not is_readable(rig.keeper, 0)


@pytest.mark.smoke
def test_a_keeper_sees_its_jobs_out_and_leaves_no_zombie(tmp_path):
    with ThreadPoolExecutor() as threads:
        rig = threads.submit(Rig, tmp_path).result()
    with rig:
        assert rig.journal.keeper_alive()
        waiting = rig.launch("until [ -e go ]; do sleep 0.02; done; echo end; exit 5")
        slow = rig.launch("sleep 300", timeout=0.2)
        rig.keeper.close()
        eventually(lambda: rig.look().journal.closed)
        assert set(rig.starts) == {waiting, slow}
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            os.kill(rig.keeper.pid, number)
        assert rig.exited(slow).timed_out
        (tmp_path / "go").touch()
        assert (rig.exited(waiting).exit_code, rig.printed(waiting)) == (5, b"end\n")
        listed = ["ps", "-p", str(rig.keeper.pid)]
        eventually(lambda: subprocess.run(listed, capture_output=True).returncode)
        assert not rig.journal.keeper_alive()


def test_a_killed_keeper_wakes_the_loop_and_frees_its_lock_though_a_job_lives(rig):
    started = rig.started(rig.launch("sleep 300"))
    os.kill(rig.keeper.pid, signal.SIGKILL)
    assert is_readable(rig.keeper, 60)
    eventually(lambda: not rig.journal.keeper_alive())
    rig.launch("true", stdin="x" * 1_000_000)
    rig.journal.request_stop(started.attempt)
    assert is_same_process(started.pid, started.process_start)
    assert (rig.journal.read(), rig.journal.closed) == ([], False)


def test_a_loop_killed_as_it_sends_leaves_each_job_run_once_or_not_at_all(tmp_path):
    chance = random.Random(1)
    for first in range(0, 800_000, 100_000):
        with subprocess.Popen(
            [sys.executable, "-c", ENDLESS_LOOP, str(tmp_path), str(first)],
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
        ) as loop:
            assert loop.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            loop.kill()
    entries = []
    for name in journal_names(tmp_path / "keepers"):
        journal = Journal(tmp_path / "keepers", name)
        eventually(lambda journal=journal: not journal.keeper_alive())
        entries += journal.read()
        assert journal.closed
    ran = sorted(map(int, (tmp_path / "ran").read_text().split()))
    assert set(ran) >= set(range(0, 800_000, 100_000))
    assert sorted(e.attempt for e in entries if isinstance(e, Started)) == ran
    codes = {e.attempt: e.exit_code for e in entries if isinstance(e, Exited)}
    assert codes == {n: n % 100 for n in ran}


def test_a_keeper_killed_in_a_burst_has_journalled_every_job_that_ran(tmp_path):
    with Rig(tmp_path) as rig:
        for n in range(1, 201):
            rig.launch(f"echo {n} >> ran")
        eventually((tmp_path / "ran").exists)
        os.kill(rig.keeper.pid, signal.SIGKILL)
        eventually(lambda: not rig.journal.keeper_alive())
        ran = eventually(lambda: (tmp_path / "ran").read_text().split())
        assert set(map(int, ran)) <= set(rig.look().starts)


def test_a_keeper_needs_nothing_more_from_its_installation(tmp_path, monkeypatch):
    copy = tmp_path / "installed" / "scheduler_tui"
    shutil.copytree(Path(scheduler_tui.__file__).parent / "keeper", copy / "keeper")
    (copy / "__init__.py").touch()
    monkeypatch.setattr("scheduler_tui.keeper.client._PROGRAM", str(copy / "keeper/__main__.py"))
    with Rig(tmp_path) as rig:
        rig.run("true")
        shutil.rmtree(copy)
        assert rig.output_of("echo é", env_file=os.devnull, stdin="é") == "é\n"
        assert rig.run("yes", timeout=0.1).timed_out


def test_the_keeper_imports_no_heavy_module():
    root = str(Path(scheduler_tui.__file__).parents[1])
    script = f"import sys; sys.path.append({root!r}); import scheduler_tui.keeper.server"
    command = [sys.executable, "-I", "-S", "-c", f"{script}; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"typing", "json", "enum", "re", "contextlib", "subprocess", "threading"}
