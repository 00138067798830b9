"""`--wait` where the command may not, or should not silently, run the job itself."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from scheduler_tui.engine.daemon.tick import wait_for_run
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.spool import host_name
from tests.support.bench import GATED
from tests.support.flows import flow_of_steps
from tests.support.keeper import eventually


@pytest.fixture
def refuse(database, fleet, home):
    """Makes this machine one that may run no loop."""

    def refuse():
        if database == "sqlite":
            home.chmod(0o770)
            return "root runs no loop"
        # Its name is taken, by a loop that cannot take the runs.
        fleet.join(host_name()).step()
        return "is in use by a loop"

    if database == "sqlite" and os.geteuid() != 0:
        pytest.skip("needs root")
    return refuse


def test_a_refusal_changes_nothing(bench, cli, refuse, tmp_path, database):
    lines = ["run job --wait", "retry 1 --wait"]
    if database == "sqlite":
        # These name no host, so on the server the other loop would take them.
        lines += ["resume 2 --wait", f"flow test {tmp_path}/f.toml", "notify test 1"]
    bench.add(every="1d", command="false")
    bench.add("again", every="1d", command="false", retries=1, retry_delay="1h")
    cli("run job")
    cli("run again")
    bench.settle()
    bench.restart_loop()
    cli("edit job --host elsewhere" if database == "postgres" else "edit job --timeout 1h")
    cli("notify add --on failed --command true")
    (tmp_path / "f.toml").write_text(flow_of_steps("run = 'true'"))
    words = refuse()
    before = [cli.json(each) for each in ("runs", "inbox", "history")]
    for line in lines:
        assert words in cli(line, code=4).err
        assert [cli.json(each) for each in ("runs", "inbox", "history")] == before, line


@pytest.mark.databases("sqlite")
def test_a_stop_that_is_recorded_is_no_refusal(bench, cli, refuse):
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.runs() and bench.runs()[0].pid)
    words = refuse()
    stopped = cli("stop job")
    assert "is being stopped" in stopped.out
    assert words in stopped.err


@pytest.mark.databases("postgres")
def test_on_a_shared_store_with_no_loop_it_says_that_the_job_runs_here(cli):
    cli("add job --every 1d -- echo hello")
    done = cli("run job --wait --json")
    assert done.json["state"] == "succeeded"
    assert done.err.count(f"so it runs here, on {host_name()}") == 1


@pytest.mark.databases("sqlite")
def test_a_private_store_needs_no_word_and_no_host(cli):
    cli("env add prod --protected")
    cli("add job --every 1d --env prod --change-ref 1 -- true")
    assert "no loop" not in cli("run job --wait --change-ref 2").err


@pytest.mark.databases("postgres")
def test_a_protected_job_waits_for_a_host(bench, cli, fleet, clock, tmp_path):
    cli("env add prod --protected")
    cli("add job --every 1d --env prod --change-ref 1 -- echo hello")
    clock.now = datetime.now(UTC) + timedelta(minutes=5)
    log = tmp_path / "said"
    with log.open("wb") as said, cli.start("run job --wait --change-ref 2", stderr=said) as waiter:
        try:
            eventually(lambda: "prod is protected, so it waits for a host" in log.read_text())
            assert bench.states() == ["queued"]
            fleet.work_until(lambda: bench.states() == ["succeeded"], fleet.join("server"))
            assert (waiter.wait(60), waiter.stdout.read()) == (0, b"hello\n")
        finally:
            waiter.kill()
    assert bench.runs()[0].host == "server"


@pytest.mark.databases("postgres")
def test_nor_is_a_protected_job_started_to_clear_the_way(bench, cli, fleet):
    cli("env add prod --protected")
    cli("add first --every 1d --env prod --pool disk --change-ref 1 -- true")
    cli("add job --every 1d --pool disk -- true")
    # As when a claim never started, and no loop has come for it again.
    slot = "INSERT INTO slots (name, slot, run_id) VALUES ('pool:disk', 0, ?)"
    bench.ws.store.database.query(slot, (ask_for(bench, "first"),))
    polls = iter(range(10))
    run = wait_for_run(bench.ws, "laptop", ask_for(bench, "job"), lambda _: next(polls) == 9)
    assert (run.reason, bench.states("first")) == ("pool", ["queued"])


def ask_for(bench, name):
    return run_now(bench.ws.noting("2", None), name).id
