"""Scopes are tried in tests/machine/checks/limits.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from scheduler_tui.keeper.launch.order import Findings
from scheduler_tui.keeper.sessions import EndingSessions

MIB = 1 << 20


def taking(mebibytes):
    return f"{sys.executable} -S -c 'b\"x\" * {mebibytes * MIB}'"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these")
def test_priorities_are_lowered_for_the_whole_session(rig):
    limits = {"nice": 19, "io_idle": 1}
    assert rig.output_of("nice; ionice", limits=limits) == "19\nidle\n"
    switch = Path("/proc/sys/kernel/sched_autogroup_enabled")
    if switch.exists() and switch.read_text() == "1\n":
        assert rig.output_of("cat /proc/self/autogroup", limits=limits).endswith("nice 19\n")


def test_a_job_does_not_run_without_its_limit(rig):
    ended = rig.run("echo ran", limits={"memory_max": 100 * MIB})
    assert ended.start_error == "cannot enforce its memory max: SCHEDULER_SCOPES is off"


def test_a_scope_tells_of_kills_and_of_processes_outside_the_session(tmp_path):
    """Plain files stand in for the cgroup's."""
    job, left, holder = (subprocess.Popen(["sleep", "99"], start_new_session=True) for _ in "123")
    try:
        findings = Findings()
        findings.scope = (str(tmp_path), holder.pid)
        for kills in (0, 1):
            (tmp_path / "memory.events").write_text(f"max 9\noom 2\noom_kill {kills}\n")
            assert findings.met_memory_max() == bool(kills)
        (tmp_path / "cgroup.procs").write_text(f"{left.pid}\n{holder.pid}\n0\n")
        ending = EndingSessions(grace=10)
        ending.end(job.pid, 0, findings)
        ending.advance(0)
        assert (job.wait(30), left.wait(30), holder.poll()) == (-15, -15, None)
    finally:
        for each in (job, left, holder):
            each.kill()
            each.wait()


@pytest.mark.parametrize(
    "route", [{}, {"env_file": os.devnull}, {"env_command": f"{taking(200)}; echo A=1"}]
)
def test_usage_is_the_jobs_own(rig, route):
    large = rig.run(f"{taking(100)}; true", **route)
    assert 100 * MIB < large.peak_memory < 130 * MIB
    small = rig.run("true", **route)
    assert small.peak_memory < (1 if sys.platform == "linux" else 20 * MIB)
    assert 0 <= small.cpu_seconds < large.cpu_seconds
