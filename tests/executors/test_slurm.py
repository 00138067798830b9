"""What is particular to Slurm, against a real one."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from scheduler_tui.engine.daemon.doctor import examine
from scheduler_tui.executors.executor import Launch, Target, executor_for
from scheduler_tui.executors.slurm import listing
from scheduler_tui.keeper.processes import is_alive
from scheduler_tui.workspace.reports.stalls.remote import stalls_elsewhere
from scheduler_tui.workspace.runs.actions import stop_run
from tests.support.far import jobs
from tests.support.far.jobs import WAITING
from tests.support.far.relays import kill_relay
from tests.support.far.slurm import Slurm
from tests.support.keeper import eventually

pytestmark = pytest.mark.databases("sqlite")
COUNTED = "echo $SCHEDULER_ATTEMPT >> starts"
# When Slurm ends it, it ends as if all were well.
MEEK = f"trap 'exit 0' TERM; {COUNTED}; echo before; sleep 600 & wait"
# So that a result that does not come is not awaited for long.
BRIEF = {"silence": "1s"}
LAUNCH = Launch("", ["true"], None, "", {}, None, "{}", None, {"hold": "true"}, "[]")


@pytest.fixture
def wrap(slurm, tmp_path):
    """Puts shell text before a client, which it can run as `real`. Returns the PATH for that."""

    def wrap(program, text):
        (path := tmp_path / "bin" / program).parent.mkdir(exist_ok=True)
        real = f'real() {{ {slurm.bin}/{program} "$@"; }}'
        path.write_text(f"#!/bin/sh\ncd {tmp_path}\n{real}\n{text}\n")
        path.chmod(0o755)
        return f"{path.parent}:{slurm.path}"

    return wrap


def executor_of(slurm):
    return executor_for(Target("slurm", (("folder", str(slurm.jobs)),), path=slurm.path))


def number(bench, ref="job"):
    bench.step_until(lambda: jobs.attempts(bench, ref) and jobs.attempts(bench, ref)[-1].place)
    return jobs.attempts(bench, ref)[-1].place.split()[2]


def copies(bench, slurm):
    names = ",".join(each.via["handle"] for each in jobs.attempts(bench))
    return len(slurm.ask("squeue", "-h", "--states=all", f"--name={names}", "-o%i").split())


def only_run(bench):
    bench.settle()
    (run,) = bench.runs()
    return run


def test_it_gets_its_options_can_use_srun_and_has_none_of_the_loops_variables(
    bench, slurm, monkeypatch
):
    loops = {"PGPASSWORD": "x", "SBATCH_ARRAY_INX": "1-3", "SBATCH_REQUEUE": "1"}
    for name, value in (loops | {"SQUEUE_PARTITION": "closed"}).items():
        monkeypatch.setenv(name, value)
    options = {"ntasks": "2", "comment": "a 'b' $c", "contiguous": "true", "hold": "false"}
    run = jobs.run(bench, slurm, "env > env; srun printenv SCHEDULER_NAME", options=options)
    assert run.state == "succeeded"
    assert bench.output(run).splitlines()[-2:] == ["job", "job"]
    env = dict(line.partition("=")[::2] for line in (bench.folder / "env").read_text().split("\n"))
    assert env.keys().isdisjoint([*loops, "SCHEDULER_HOME", "SLURM_ARRAY_TASK_ID"])
    assert (env["PATH"], env["USER"]) == (slurm.path, "root")
    assert jobs.attempts(bench)[0].place == f"Slurm job {env['SLURM_JOB_ID']} on node"
    shown = slurm.ask("scontrol", "show", "job", env["SLURM_JOB_ID"])
    assert all(each in shown for each in ("Requeue=0", "Contiguous=1", "Comment=a 'b' $c"))


def test_another_users_client_finds_the_cluster_and_gets_no_token_of_the_loops(monkeypatch, slurm):
    for name in ("SLURM_CONF", "SLURM_JWT"):
        monkeypatch.setenv(name, "given")
    (folder := slurm.folder / "for-nobody").mkdir()
    (folder / "sbatch").write_text(
        '#!/bin/sh\necho "$(id -un) $SLURM_CONF [$SLURM_JWT]" >&2; exit 1'
    )
    for path in (folder, folder / "sbatch"):
        path.chmod(0o755)
    with closing(executor_for(Target("slurm", (), "nobody", f"{folder}:{slurm.path}"))) as executor:
        assert executor.check({}) == "sbatch refused it: nobody given []"


def test_a_queued_job_says_why_and_a_stop_takes_it_out_of_the_queue(bench, slurm):
    jobs.add(bench, slurm, COUNTED, options={"partition": "closed"})
    jobs.until_waiting(bench, "PartitionDown")
    (attempt,) = jobs.attempts(bench)
    assert attempt.whereabouts == f"Slurm job {number(bench)}: queued (PartitionDown)"
    assert attempt.started_at is None
    bench.clock.advance(hours=1)
    assert [stall.needs_action for stall in stalls_elsewhere(bench.ws)] == [False]
    jobs.stop(bench)
    assert only_run(bench).state == "cancelled"
    jobs.until_forgotten(bench, slurm)
    assert "JobState=CANCELLED" in slurm.ask("scontrol", "show", "job", number(bench))


def test_a_queued_job_that_one_relay_fenced_is_cancelled_by_the_next(slurm):
    launch = LAUNCH._replace(handle="fenced")
    with closing(executor_of(slurm)) as first, closing(executor_of(slurm)) as second:
        first.prepare([launch])
        first.start([launch])
        first.stop([launch.handle])
        assert first.look([launch.handle])[launch.handle].state == "never"
        second.forget([launch.handle])
    assert launch.handle not in slurm.traces()


def test_its_timeout_counts_from_its_real_start(bench, slurm):
    jobs.add(bench, slurm, "true", timeout="2s", options={"begin": "now+3"})
    jobs.until_waiting(bench, "BeginTime")
    assert only_run(bench).state == "succeeded"


@pytest.mark.parametrize(
    "then",
    [
        "echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1",
        "echo 'sbatch: error: as if it were refused' >&2; exit 1",
        "exec sleep 600",
    ],
)
def test_an_sbatch_that_fails_but_did_submit_gives_one_copy(bench, slurm, wrap, then):
    path = wrap("sbatch", f'real "$@" >/dev/null; {then}')
    run = jobs.run(bench, slurm, COUNTED, path=path, options={"silence": "2s"})
    assert (run.state, jobs.lines(bench, "starts")) == ("succeeded", ["1"])
    assert (len(jobs.attempts(bench)), copies(bench, slurm)) == (1, 1)


def test_a_refusal_is_in_slurms_words_and_a_copy_that_comes_late_runs_nothing(
    bench, slurm, wrap, tmp_path
):
    path = wrap("sbatch", 'tee script | real "$@"')
    jobs.add(bench, slurm, COUNTED, path=path, options={"partition": "nowhere"})
    run = only_run(bench)
    assert (run.state, run.reason) == ("failed", "could_not_start")
    assert "sbatch refused it: invalid partition specified: nowhere" in run.error
    subprocess.run(["sh", tmp_path / "script"], check=True)
    assert jobs.lines(bench, "starts") == []
    jobs.until_forgotten(bench, slurm)


def test_a_controller_that_is_down_is_waited_for(bench, slurm):
    with slurm.down():
        jobs.add(bench, slurm, COUNTED, options=BRIEF)
        jobs.until_waiting(bench, "cannot reach slurm")
    assert (only_run(bench).state, len(jobs.attempts(bench))) == ("succeeded", 1)


def test_output_and_the_result_come_while_the_controller_is_silent(bench, slurm):
    jobs.add(bench, slurm, WAITING, options=BRIEF)
    jobs.until_printed(bench)
    with slurm.silent():
        bench.open_gate()
        run = only_run(bench)
    assert (run.exit_code, bench.output(run)) == (7, "before\nafter\n")


def test_a_stop_that_the_controller_does_not_hear_holds_up_no_other_job(bench, slurm):
    jobs.add(bench, slurm, WAITING, "other", options=BRIEF)
    jobs.add(bench, slurm, "echo before; exec sleep 600", options=BRIEF)
    bench.step_until(lambda: jobs.lines(bench, "starts") and jobs.attempts(bench)[0].started_at)
    with slurm.silent():
        stop_run(bench.ws, bench.runs("job")[0].id)
        jobs.until_waiting(bench, "its stop is unconfirmed")
        bench.open_gate()
        bench.step_until(lambda: bench.runs("other")[0].exit_code == 7)
    bench.settle()
    assert bench.states() == ["cancelled"]
    assert "unconfirmed" not in bench.runs("job")[0].error


def test_a_relay_that_dies_after_sbatch_finds_the_job_by_its_name(bench, slurm, wrap, tmp_path):
    path = wrap("sbatch", 'real "$@" >number; echo $$ >pid; exec sleep 600')
    jobs.add(bench, slurm, COUNTED, path=path, options={"hold": "true"})
    bench.step_until((tmp_path / "pid").exists)
    kill_relay(bench.loop.folder)
    os.kill(int(eventually((tmp_path / "pid").read_text)), signal.SIGKILL)
    assert number(bench) == (tmp_path / "number").read_text().strip()
    slurm.ask("scontrol", "release", number(bench))
    assert (only_run(bench).state, jobs.lines(bench, "starts")) == ("succeeded", ["1"])
    assert copies(bench, slurm) == 1


def test_an_sbatch_that_outlives_its_relay_and_comes_too_late_runs_nothing(
    bench, slurm, wrap, tmp_path
):
    late = "cat >script; while [ ! -e go ]; do sleep 0.05; done; exec <script >out 2>&1"
    path = wrap(
        "sbatch", f'if [ ! -e script ]; then {late}; real "$@"; touch over; else real "$@"; fi'
    )
    jobs.add(bench, slurm, COUNTED, path=path, options={"silence": "3s"})
    try:
        bench.step_until(
            lambda: (tmp_path / "script").exists() and (tmp_path / "script").read_text()
        )
        kill_relay(bench.loop.folder)
        assert only_run(bench).state == "succeeded"
    finally:
        (tmp_path / "go").touch()
    eventually((tmp_path / "over").exists)
    job = (tmp_path / "out").read_text().strip()
    eventually(lambda: "JobState=COMPLETED" in slurm.ask("scontrol", "show", "job", job))
    assert len(jobs.lines(bench, "starts")) == 1


def cancel(slurm, job):
    slurm.ask("scancel", job)


def preempt(slurm, job):
    slurm.ask("sbatch", "-p", "urgent", "--exclusive", "-o", "/dev/null", "--wrap", "true")


def requeue(slurm, job):
    slurm.ask("scontrol", "update", f"JobId={job}", "Requeue=1")
    slurm.ask("scontrol", "requeue", job)


def fail_node(slurm, job):
    slurm.ask("scontrol", "update", "NodeName=node", "State=DOWN", "Reason=test")
    # Slurm refuses that if the node has come back by itself meanwhile.
    with suppress(subprocess.CalledProcessError):
        slurm.ask("scontrol", "update", "NodeName=node", "State=RESUME")


def end_time(slurm, job):
    slurm.ask("scontrol", "update", f"JobId={job}", "TimeLimit=1")
    slurm.ask("scontrol", "update", f"JobId={job}", "EndTime=now+1")


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (cancel, "it was cancelled in Slurm"),
        (preempt, "Slurm preempted it"),
        (requeue, "Slurm ended it to requeue it"),
        (end_time, "Slurm ended it at its time limit"),
        (fail_node, "its node failed"),
    ],
)
def test_an_end_that_slurm_causes_is_named_and_is_no_success(bench, slurm, event, words):
    jobs.add(bench, slurm, MEEK)
    jobs.until_printed(bench)
    event(slurm, number(bench))
    run = only_run(bench)
    assert (run.state, run.reason, words in run.error) == ("failed", "interrupted", True)
    jobs.until_forgotten(bench, slurm)
    assert jobs.lines(bench, "starts") == ["1"]


def test_a_kill_for_lack_of_memory_is_named_though_the_watcher_heard_nothing(bench, slurm, wrap):
    """Only cgroups give this state, so squeue's answer is changed to it."""
    path = wrap("squeue", """real "$@" | sed 's/|FAILED|/|OUT_OF_MEMORY|/'""")
    run = jobs.run(bench, slurm, "kill -KILL $$", path=path)
    assert (run.reason, run.error) == ("memory", "Slurm killed it for lack of memory")


def test_one_that_slurm_no_longer_lists_gets_its_reason_from_the_accounts(bench, slurm, wrap):
    """This Slurm keeps no accounts, so sacct only checks the options, and its answer is played."""
    path = wrap("squeue", """real "$@" | sed '/|CANCELLED|/d'""")
    jobs.add(bench, slurm, MEEK, path=path)
    jobs.until_printed(bench)
    job, handle = number(bench), jobs.attempts(bench)[0].via["handle"]
    wrap(
        "sacct", f"real \"$@\" 2>&1 | grep -q disabled && echo '{handle}|{job}|CANCELLED by 7|node'"
    )
    cancel(slurm, job)
    assert only_run(bench).error == "it was cancelled in Slurm"


def test_one_that_is_cancelled_while_queued_fails_and_is_not_submitted_again(bench, slurm):
    jobs.add(bench, slurm, COUNTED, options={"partition": "closed"})
    cancel(slurm, number(bench))
    assert only_run(bench).error == "could not start: it was cancelled in Slurm"
    assert copies(bench, slurm) == 1


def test_a_folder_that_the_node_does_not_see_is_named(bench, slurm):
    run = jobs.run(bench, slurm, COUNTED, options={"folder": str(slurm.unshared)})
    assert f"node cannot write to {slurm.unshared}" in run.error
    assert (run.reason, copies(bench, slurm)) == ("could_not_start", 1)


def test_a_result_that_shows_late_is_awaited_and_one_that_never_does_is_lost(bench, slurm):
    jobs.add(bench, slurm, WAITING, "late")
    jobs.add(bench, slurm, WAITING, retries=3, options=BRIEF)
    bench.step_until(lambda: len(jobs.lines(bench, "starts")) == 2)
    late, lost = (
        slurm.jobs / jobs.attempts(bench, ref)[0].via["handle"] for ref in ("late", "job")
    )
    for folder in (late, lost):
        os.kill(int((folder / "won").read_text().split()[0]), signal.SIGKILL)
    bench.step_until(lambda: "no result yet" in (jobs.attempts(bench, "late")[0].waits or ""))
    (late / "exit").write_text(f"{time.time():.0f} 5 exited\n")
    run = only_run(bench)
    assert (run.state, run.error) == ("lost", "Slurm has it as FAILED, and it left no result")
    assert (bench.runs("late")[0].exit_code, len(jobs.lines(bench, "starts"))) == (5, 2)


@pytest.mark.usefixtures("slurm")
def test_jobs_that_the_controller_forgets_are_not_started_again(bench):
    # One of its own, since it will give out the same numbers again.
    with Slurm() as slurm:
        jobs.add(bench, slurm, COUNTED, "queued", options={"partition": "closed", **BRIEF})
        jobs.add(bench, slurm, MEEK, options=BRIEF)
        number(bench, "queued")
        jobs.until_printed(bench)
        with slurm.down(forgets=True):
            pass
        run = only_run(bench)
    assert "Slurm has forgotten job" in bench.runs("queued")[0].error
    assert (run.state, run.reason) in {("failed", "interrupted"), ("lost", "unknown_end")}
    assert "Slurm" in run.error
    assert jobs.lines(bench, "starts") == ["1"]


def test_the_doctor_tries_the_options_and_the_folder_and_submits_nothing(bench, slurm):
    def after_adding(name, **options):
        bench.add(name, every="1h", **slurm.fields(**options))
        return "\n".join(each.message for each in examine(bench.ws) if each.name == "via")

    before = slurm.ask("squeue", "-h", "--states=all", "-o%i")
    assert after_adding("good") == "slurm would take jobs"
    assert "for a: sbatch refused it: invalid partition" in after_adding("a", partition="nowhere")
    assert "cannot use the folder /dev/null/x" in after_adding("b", folder="/dev/null/x")
    assert set(slurm.ask("squeue", "-h", "--states=all", "-o%i").split()) <= set(before.split())


def test_one_squeue_serves_all_jobs_at_a_bounded_rate(slurm, monkeypatch):
    class Clock:
        """Ahead of the real one by `lead`."""

        lead = 0.0

        def monotonic(self):
            return time.monotonic() + self.lead

    def calls_in(seconds, *, is_hurried):
        before, until = len(slurm.calls()), clock.monotonic() + seconds
        while clock.monotonic() < until:
            clock.lead += 1
            if is_hurried:
                executor.start([])
            seen = executor.look(handles)
        assert {each.why for each in seen.values()} == {"queued (JobHeldUser)"}
        assert set(slurm.calls()[before:]) == {"squeue"}
        return len(slurm.calls()) - before

    monkeypatch.setattr(listing, "time", clock := Clock())
    handles = [f"many-{each}" for each in range(20)]
    launches = [LAUNCH._replace(handle=each) for each in handles]
    with closing(executor_of(slurm)) as executor:
        assert executor.prepare(launches) == executor.start(launches) == {}
        assert calls_in(60, is_hurried=False) <= 5 + 60 / 10
        assert calls_in(60, is_hurried=True) <= 16 + 60 / 2
        clock.lead = 0
        before = len(slurm.calls())
        executor.stop(handles)
        executor.forget(handles)
    assert slurm.calls()[before:].count("scancel") == 1
    assert not set(handles) & set(slurm.traces())


@pytest.mark.usefixtures("slurm")
def test_the_tests_own_slurm_ends_with_the_process_that_started_it():
    code = (
        "from tests.support.far.slurm import Slurm\n"
        "with Slurm() as far: print(far.folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", code], cwd=root, **pipes) as tests:
        folder = Path(tests.stdout.readline().strip())
        pids = [int((folder / each).read_text()) for each in ("slurmctld.pid", "slurmd.pid", "m")]
        tests.kill()
    eventually(lambda: not folder.exists() and not any(map(is_alive, pids)))
