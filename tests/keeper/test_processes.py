import os
import signal
import subprocess
import sys

import psutil
import pytest

from scheduler_tui.keeper.processes import (
    boot_id,
    boot_time,
    is_same_process,
    process_start,
)
from tests.support.keeper import eventually


@pytest.fixture
def child(tmp_path):
    program = tmp_path / "odd) Z (name"
    program.symlink_to("/bin/sh")
    command = [program, "-c", "read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as child:
        yield child


def test_a_process_is_known_until_it_ends_even_if_unreaped(child):
    start = process_start(child.pid)
    assert is_same_process(child.pid, start)
    child.kill()
    eventually(lambda: not is_same_process(child.pid, start))
    assert child.wait() == -signal.SIGKILL
    assert process_start(child.pid) is None


def test_a_stranger_with_the_same_id_is_told_apart(child):
    other_boot = process_start(child.pid).replace(boot_id(), "another")
    for start in (process_start(os.getpid()), other_boot, None):
        assert not is_same_process(child.pid, start)
    child.communicate(b"\n")
    assert child.returncode == 0


def test_every_process_sees_the_same_boot():
    script = "from scheduler_tui.keeper.processes import boot_id; print(boot_id())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [boot_id()]
    assert boot_time() == pytest.approx(psutil.boot_time(), abs=2)
