"""Scopes are tried in tests/machine/checks/limits.py."""

import os
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    "route", [{}, {"env_file": os.devnull}, {"env_command": f"{taking(200)}; echo A=1"}]
)
def test_usage_is_the_jobs_own(rig, route):
    large = rig.run(f"{taking(100)}; true", **route)
    assert 100 * MIB < large.peak_memory < 130 * MIB
    small = rig.run("true", **route)
    assert small.peak_memory < (1 if sys.platform == "linux" else 20 * MIB)
    assert 0 <= small.cpu_seconds < large.cpu_seconds
