"""What ends with a job, and what becomes of more jobs than the process's limits allow."""

import os
import resource
import signal
import subprocess
import sys
from datetime import UTC, datetime

import psutil
import pytest

from tests.support.cli import PROGRAM
from tests.support.keeper import eventually, is_running

pytestmark = pytest.mark.databases("sqlite")

# Notes its id once it is in a process group of its own.
APART = (
    f"{sys.executable} -c 'import os, signal, sys, time; os.setpgid(0, 0);"
    " sys.argv[1:] and signal.signal(15, signal.SIG_IGN);"
    ' print(os.getpid(), flush=True, file=open("apart", "w")); time.sleep(100)\''
)


def pid_apart(bench):
    path = bench.folder / "apart"
    bench.step_until(lambda: path.exists() and path.read_text() and bench.runs()[0].pid)
    return int(path.read_text())


def test_a_timeout_ends_a_child_in_a_group_of_its_own(bench):
    bench.add(now=True, timeout="2s", command="set -m; sleep 100 & echo $!; wait", shell="bash")
    bench.settle()
    (run,) = bench.runs()
    assert run.state == "timed_out"
    eventually(lambda: not is_running(int(bench.output(run).split()[0])), 30)


def test_a_stop_ends_all_of_its_session_and_nothing_of_another_jobs(bench, cli):
    bench.add(now=True, command=f"({APART} &); sleep 100")
    bench.add("other", now=True, command="while [ ! -e gate ]; do sleep 0.02; done")
    pid = pid_apart(bench)
    cli("stop", bench.runs()[0].id)
    bench.step_until(lambda: not is_running(pid), 30)
    bench.open_gate()
    bench.settle()
    assert (bench.states(), bench.states("other")) == (["cancelled"], ["succeeded"])


@pytest.mark.parametrize("stubborn", ["", "ignoring-TERM"])
def test_so_does_the_timeout_of_a_job_whose_keeper_has_gone(bench, stubborn):
    bench.add(now=True, timeout="1h", command=f"{APART} {stubborn}; true")
    pid = pid_apart(bench)
    shell = psutil.Process(pid).parent()
    started = bench.runs()[0].started_at
    os.kill(shell.ppid(), signal.SIGKILL)
    bench.clock.now = started
    bench.clock.advance(minutes=61)
    bench.step_until(lambda: not is_running(shell.pid), 30)
    assert is_running(pid) or not stubborn
    bench.settle(seconds=11)
    assert bench.states() == ["timed_out"]
    eventually(lambda: not is_running(pid), 30)


def tick_under(limit, values):
    limited = lambda: resource.setrlimit(limit, values)  # noqa: E731
    subprocess.run([*PROGRAM, "tick"], preexec_fn=limited, timeout=100, check=True)


def add_many(cli, bench, count, command, **typed):
    cli("config set max_running 500")
    bench.clock.now = datetime.now(UTC)
    for number in range(count):
        bench.add(f"job-{number}", now=True, command=command, **typed)


def test_jobs_wait_for_open_files_and_lose_nothing(bench, cli):
    report = """echo '{"counts": {"matched": 1}}' > "$SCHEDULER_OUTPUT\""""
    add_many(cli, bench, 100, f"echo hello; sleep 0.2; {report}")
    tick_under(resource.RLIMIT_NOFILE, (64, 64))
    ends = [(run.state, bench.output(run), run.counts) for run in bench.runs(None)]
    assert ends == [("succeeded", "hello\n", {"matched": 1})] * 100


@pytest.mark.parametrize("route", [{}, {"env_file": os.devnull}])
def test_the_soft_limit_is_raised_for_the_keeper_alone(bench, cli, route):
    # None ends until all have started.
    meet = "echo >> met; until [ $(wc -l < met) = 30 ]; do sleep 0.3; done"
    pipe = "sh -c 'kill -PIPE $$'; echo $?"
    add_many(cli, bench, 30, f"ulimit -Sn; ulimit -Hn; cat; {pipe}; {meet}", stdin="in\n", **route)
    tick_under(resource.RLIMIT_NOFILE, (32, 256))
    assert [bench.output(run) for run in bench.runs(None)] == ["32\n256\nin\n141\n"] * 30


@pytest.mark.skipif(os.geteuid() != 0, reason="another user's own processes would count too")
def test_jobs_leave_each_other_room_under_the_limit_on_processes(bench, cli):
    add_many(cli, bench, 20, "touch in.$$; sleep 0.2; ls in.* | wc -l; rm in.$$")
    tick_under(resource.RLIMIT_NPROC, (16, 16))
    assert max(int(bench.output(run).split()[-1]) for run in bench.runs(None)) <= 4
    assert bench.states(None) == ["succeeded"] * 20
