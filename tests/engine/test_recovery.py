import os
import shutil
import signal
import subprocess
from datetime import UTC, datetime

import pytest

from scheduler_tui.engine.loop import Loop
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.keeper.client import Keeper
from scheduler_tui.keeper.journal import Journal
from scheduler_tui.keeper.processes import is_same_process
from scheduler_tui.workspace.runs.actions import run_now, stop_run
from tests.support.bench import GATED
from tests.support.keeper import eventually


def start_gated(bench, command=GATED, **typed):
    bench.add(now=True, command=command, **typed)
    bench.step_until(lambda: bench.runs()[0].pid)
    (attempt,) = bench.ws.store.attempts.of_run(bench.runs()[0].id)
    return attempt


def kill_keeper(bench):
    keeper = bench.loop.keeper
    os.kill(keeper.pid, signal.SIGKILL)
    eventually(lambda: not Journal(bench.loop.folder.keepers, keeper.name).keeper_alive())


@pytest.mark.smoke
def test_a_job_outlives_its_loop_and_the_next_records_its_end(bench):
    attempt = start_gated(bench, f"{GATED}; echo done; exit 7")
    bench.restart_loop()
    bench.open_gate()
    eventually(lambda: not is_same_process(attempt.pid, attempt.process_start))
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.exit_code, bench.output(run)) == ("failed", 7, "done\n")
    bench.step_until(lambda: not (bench.loop.folder.keepers / attempt.keeper).exists())


def test_a_later_loop_can_stop_an_earlier_loops_job(bench):
    start_gated(bench)
    bench.restart_loop()
    stop_run(bench.ws, bench.runs()[0].id)
    bench.settle()
    assert [(run.state, run.signal) for run in bench.runs()] == [("cancelled", 15)]


def test_a_claim_that_never_reached_the_keeper_is_started_once(bench, monkeypatch):
    bench.add(now=True, command="echo ran >> log")
    with monkeypatch.context() as patch:
        patch.setattr(Keeper, "launch", lambda keeper, jobs: None)
        bench.step()
    assert bench.states() == ["running"]
    bench.restart_loop()
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.attempt, (bench.folder / "log").read_text()) == ("succeeded", 1, "ran\n")
    assert len(bench.events("recovered")) == 1


@pytest.mark.parametrize("landed", [True, False])
@pytest.mark.smoke
def test_a_commit_whose_fate_is_unknown_still_fires_once(bench, monkeypatch, landed):
    database = bench.ws.store.database
    commit = database._commit

    def break_off():
        if landed:
            commit()
        raise StoreUnavailable("the connection broke")

    bench.add(now=True, command="echo ran >> log")
    with monkeypatch.context() as patch:
        patch.setattr(database, "_commit", break_off)
        with pytest.raises(StoreUnavailable):
            bench.step()
    bench.settle()
    assert (bench.states(), (bench.folder / "log").read_text()) == (["succeeded"], "ran\n")


def test_a_killed_keepers_job_is_lost_once_its_process_is_gone_and_never_retried(bench):
    start_gated(bench, retries=3)
    kill_keeper(bench)
    bench.add("next", now=True)
    bench.step_until(lambda: bench.states("next") == ["succeeded"])
    assert bench.states() == ["running"]
    bench.open_gate()
    bench.settle()
    assert [(run.state, run.in_inbox) for run in bench.runs()] == [("lost", True)]
    assert [event.kind for event in bench.events("recovered", "lost")] == ["recovered", "lost"]


def test_the_loop_enforces_the_timeout_of_a_killed_keepers_job(bench):
    # The keeper notes real times.
    bench.clock.now = datetime.now(UTC)
    attempt = start_gated(bench, f"trap '' TERM; touch trapped; {GATED}", timeout="1h")
    eventually((bench.folder / "trapped").exists)
    kill_keeper(bench)
    bench.clock.advance(hours=2)
    bench.step()
    assert is_same_process(attempt.pid, attempt.process_start)
    bench.settle(seconds=10)
    assert bench.states() == ["timed_out"]
    assert len(bench.events("recovered")) == 1


def test_a_stranger_with_a_jobs_process_id_is_never_signalled(bench):
    attempt = start_gated(bench)
    kill_keeper(bench)
    bench.restart_loop()
    stranger = subprocess.Popen(["sleep", "300"], start_new_session=True)
    try:
        bench.ws.store.attempts.update(attempt, pid=stranger.pid, process_start="an earlier start")
        stop_run(bench.ws, attempt.run_id)
        bench.settle()
        assert (bench.states(), stranger.poll()) == (["lost"], None)
    finally:
        stranger.kill()
        stranger.wait()


@pytest.mark.parametrize("accident", ["power cut", "journal deleted"])
def test_a_claim_whose_start_cannot_be_known_is_lost_and_not_started_again(
    bench, monkeypatch, accident
):
    monkeypatch.setattr(Keeper, "launch", lambda keeper, jobs: None)
    bench.add(now=True)
    bench.step()
    kill_keeper(bench)
    bench.restart_loop()
    (attempt,) = bench.ws.store.attempts.open_on("here")
    if accident == "power cut":
        bench.ws.store.attempts.update(attempt, boot_id="the boot before")
    else:
        shutil.rmtree(bench.ws.spool.host("here").keepers / attempt.keeper)
    bench.settle()
    assert bench.states() == ["lost"]


def test_a_running_run_with_no_host_is_started(bench):
    bench.add(every="1d")
    store = bench.ws.store
    run = store.runs.update(run_now(bench.ws, "job"), state="running")
    store.tasks.update(*store.tasks.of_run(run.id), due_at=None)
    bench.settle()
    assert (bench.states(), len(bench.events("recovered"))) == (["succeeded"], 1)


def test_a_loop_never_touches_the_runs_of_another_hosts_loop(bench, request):
    start_gated(bench)
    assert bench.loop.folder.loop_lock.acquire()
    request.addfinalizer(bench.loop.folder.loop_lock.release)
    kill_keeper(bench)
    bench.open_gate()
    other = Loop(bench.ws, "there", "daemon")
    other.step()
    other.close()
    assert (bench.states(), bench.events("recovered")) == (["running"], [])
