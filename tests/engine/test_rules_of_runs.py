"""Rules about runs that only show when two things meet, as a stop and a retry do."""

from dataclasses import replace

import pytest

from scheduler_tui.model import limits
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps
from tests.support.keeper import eventually


def test_a_flow_stays_on_its_host_until_it_waits(fleet, bench, cli, clock):
    a, b = fleet.join("a"), fleet.join("b")
    # On SQLite a host whose lock is free has no loop, and others stand in for it.
    assert a.folder.loop_lock.acquire()
    steps = f"run = '{GATED}'", "run = 'true'", "wait_for = '1h'", "run = 'true'"
    deploy(bench.ws, flow_of_steps(*steps))
    bench.add(flow="f", now=True)
    fleet.work_until(lambda: bench.runs() and bench.runs()[0].pid, a)
    (run,) = bench.runs()
    bench.open_gate()

    # With no room, `a` records the first step's end and cannot start the second.
    settings = a.ws.settings
    a.ws.settings = replace(settings, max_running=0)
    fleet.work_until(lambda: cli.json("flow steps", run.id)["steps"][0]["state"] == "succeeded", a)
    b.step()
    assert [each.host for each in bench.ws.store.attempts.of_run(run.id)] == ["a"]

    a.ws.settings = settings
    a.look_again()
    fleet.work_until(lambda: bench.states() == ["waiting"], b, a)
    clock.advance(hours=1)
    fleet.work_until(lambda: bench.states() == ["succeeded"], b)
    assert [each.host for each in bench.ws.store.attempts.of_run(run.id)] == ["a", "a", "b"]


def test_a_run_that_was_asked_to_stop_is_not_retried(bench, cli):
    bench.add(now=True, command=f"{GATED}; exit 3", retries=2)
    bench.step_until(lambda: bench.runs() and bench.runs()[0].pid)
    # It fails by itself before the stop reaches it.
    bench.open_gate()
    journals = bench.loop.folder.keepers
    eventually(lambda: any('"exit"' in each.read_text() for each in journals.glob("*/journal")))
    # With the lock held, the command leaves the rest to the loop.
    assert bench.loop.folder.loop_lock.acquire()
    cli("stop job")
    bench.loop.folder.loop_lock.release()
    bench.settle(hours=1)
    (run,) = cli.json("runs job")
    assert (run["state"], run["exit_code"], run["attempt"]) == ("failed", 3, 1)


def test_the_delay_before_a_retry_frees_the_pool(bench, cli):
    bench.add("flaky", now=True, command="false", retries=1, retry_delay="1h", pool="disk")
    bench.settle()
    bench.add("other", now=True, pool="disk")
    bench.settle()
    assert bench.states(None) == ["retrying", "succeeded"]
    assert [each["in_use"] for each in cli.json("pool list")] == [0]


def test_a_success_does_not_arm_a_stopped_schedule(bench, cli):
    folder = bench.folder / "gone"
    bench.add(every="1m", cwd=str(folder))
    for _ in range(limits.START_FAILURES):
        bench.settle(minutes=1)
    folder.mkdir()
    cli("run job")
    bench.settle()
    bench.settle(minutes=5)
    assert bench.states() == ["failed"] * limits.START_FAILURES + ["succeeded"]
    assert cli.json("show job")["status"] == "stopped"
    cli("on job")
    bench.settle(minutes=1)
    assert bench.states()[-2:] == ["succeeded"] * 2


@pytest.mark.parametrize("overlap", ["skip", "queue", "replace"])
def test_missed_all_makes_up_a_short_outage_one_run_after_another(bench, overlap):
    alone = 'mkdir alone && echo "$SCHEDULER_PLANNED_AT" >> log && sleep 0.05 && rmdir alone'
    bench.add(every="5s", missed="all", overlap=overlap, command=alone)
    bench.settle(seconds=21)
    assert bench.states() == ["succeeded"] * 4
    planned = [f"2027-03-01T12:00:{second:02}Z" for second in (5, 10, 15, 20)]
    assert (bench.folder / "log").read_text().split() == planned


def test_missed_all_still_skips_an_occurrence_that_comes_on_time(bench, clock):
    bench.add(every="5s", missed="all", command=GATED)
    for seconds in (11, 5):
        clock.advance(seconds=seconds)
        bench.step()
    assert bench.states() == ["running", "queued", "skipped"]
