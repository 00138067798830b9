"""A full disk and too many open files, brought about by lowering a running keeper's limits."""

import errno
import os
import resource
import sys
import time

import pytest

from scheduler_tui.keeper.launch import exchange
from scheduler_tui.keeper.output import read_output
from scheduler_tui.keeper.run import Run
from tests.support.keeper import Rig, eventually, shell_job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")


def limit_files(rig, size):
    resource.prlimit(rig.keeper.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def leave_journal_room(rig, room):
    limit_files(rig, (rig.home / "journal").stat().st_size + room)


@pytest.mark.parametrize("room", [0, 10])
def test_a_job_waits_until_its_start_can_be_journalled(rig, room):
    rig.run("true")
    leave_journal_room(rig, room)
    first, second = rig.launch("echo 1 >> ran"), rig.launch("echo 2 >> ran")
    rig.keeper.close()
    time.sleep(0.5)
    assert not (rig.folder / "ran").exists()
    assert first not in rig.look().starts
    assert not rig.journal.closed
    limit_files(rig, resource.RLIM_INFINITY)
    assert (rig.exited(first).exit_code, rig.exited(second).exit_code) == (0, 0)
    assert sorted((rig.folder / "ran").read_text().split()) == ["1", "2"]


def test_a_job_that_waits_for_room_can_be_stopped(rig):
    rig.run("true")
    leave_journal_room(rig, 10)
    attempt = rig.launch("touch ran")
    eventually((rig.home / f"{attempt}.data.json").exists)
    rig.journal.request_stop(attempt)
    eventually(lambda: not (rig.home / f"{attempt}.data.json").exists())
    limit_files(rig, resource.RLIM_INFINITY)
    assert rig.exited(attempt).stopped
    assert rig.run("test ! -e ran").exit_code == 0


def test_an_exit_is_kept_until_it_can_be_written(rig):
    attempt = rig.launch("until [ -e go ]; do sleep 0.02; done; exit 6")
    rig.started(attempt)
    leave_journal_room(rig, 10)
    rig.keeper.close()
    (rig.folder / "go").touch()
    eventually(lambda: not (rig.home / f"{attempt}.data.json").exists())
    assert rig.journal.keeper_alive()
    assert not rig.look().exits
    limit_files(rig, resource.RLIM_INFINITY)
    assert rig.exited(attempt).exit_code == 6


def test_output_with_no_room_is_dropped_and_the_job_goes_on(rig):
    rig.run("true")
    limit_files(rig, 100_000)
    ended = rig.run("seq 500000")
    everything = "".join(f"{n}\n" for n in range(1, 500_001)).encode()
    assert (ended.exit_code, ended.output_bytes) == (0, len(everything))
    path = rig.folder / "output" / str(ended.attempt)
    assert read_output(path).data == everything[:100_000]
    tail = read_output(path, 100_000)
    assert (tail.data, tail.end) == (everything[tail.start :], len(everything))


def test_a_full_disk_delays_a_jobs_files_instead_of_failing_it(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = Run(shell_job(tmp_path, 1, "true"), str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(exchange, "write_at", full)
        assert not run.prepare()
    assert os.listdir(tmp_path) == []
    assert run.prepare()


def test_jobs_wait_for_open_files_and_none_is_leaked(rig):
    rig.run("true")
    descriptors = f"/proc/{rig.keeper.pid}/fd"
    before = len(os.listdir(descriptors))
    resource.prlimit(rig.keeper.pid, resource.RLIMIT_NOFILE, (32, 32))
    attempts = [rig.launch("cat; sleep 0.05", stdin="x") for _ in range(30)]
    assert {(rig.exited(each).exit_code, rig.printed(each)) for each in attempts} == {(0, b"x")}
    assert len(os.listdir(descriptors)) == before


def test_a_shortage_is_waited_out_but_not_for_ever(tmp_path):
    with Rig(tmp_path, grace=1) as rig:
        rig.run("true")
        # Enough to write the job's data, but not for its pipe.
        used = {int(name) for name in os.listdir(f"/proc/{rig.keeper.pid}/fd")}
        scarce = (min(set(range(100)) - used) + 1, 64)
        resource.prlimit(rig.keeper.pid, resource.RLIMIT_NOFILE, scarce)
        attempt = rig.launch("true")
        eventually(lambda: attempt in rig.look().starts)
        resource.prlimit(rig.keeper.pid, resource.RLIMIT_NOFILE, (64, 64))
        assert rig.exited(attempt).exit_code == 0
        resource.prlimit(rig.keeper.pid, resource.RLIMIT_NOFILE, scarce)
        assert "Too many open files" in rig.run("true").start_error
