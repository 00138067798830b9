import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon.background import BackgroundLoop
from scheduler_tui.engine.daemon.tick import wait_for_run
from scheduler_tui.engine.loop import Loop
from scheduler_tui.errors import Conflict, StoreUnavailable
from scheduler_tui.keeper.processes import is_same_process
from scheduler_tui.model.limits import MIB
from scheduler_tui.workspace.runs.actions import run_now, stop_run
from scheduler_tui.workspace.runs.output import OutputReader, output_tail
from scheduler_tui.workspace.runs.removal import remove_runs
from scheduler_tui.workspace.team.hosts import list_hosts
from scheduler_tui.workspace.team.pools import set_pool
from scheduler_tui.workspace.team.retiring import retire_host
from tests.support.bench import GATED, Workbench
from tests.support.keeper import eventually

on_postgres = pytest.mark.databases("postgres")


def start_on(fleet, bench, loop, name="job", command=GATED, **typed):
    bench.add(name, every="1d", command=command, **typed)
    run_now(bench.ws, name)
    fleet.work_until(lambda: bench.runs(name)[0].pid, loop)
    return bench.runs(name)[0]


def test_each_occurrence_runs_once_and_a_burst_spreads(fleet, bench, clock):
    loops = [fleet.join(name) for name in "abc"]
    for number in range(9):
        bench.add(f"job-{number}", every="1m", command='echo "$SCHEDULER_NAME" >> log')
    for loop in loops:
        loop.step()
    clock.advance(minutes=1)
    fleet.work_until(lambda: bench.states(None) == ["succeeded"] * 9, *loops)
    assert Counter((bench.folder / "log").read_text().split()) == {f"job-{n}": 1 for n in range(9)}
    assert {run.host for run in bench.runs(None)} == {"a", "b", "c"}


def test_a_run_goes_to_its_named_host_or_label(fleet, bench):
    a, b, c = fleet.join("a"), fleet.join("b", "gpu"), fleet.join("c")
    for target in ("c", "gpu", "nowhere"):
        bench.add(f"on-{target}", now=True, host=target)
    fleet.work_until(lambda: bench.states(None).count("succeeded") == 2, a, b, c)
    assert [(run.host, run.state) for run in bench.runs(None)] == [
        ("c", "succeeded"),
        ("b", "succeeded"),
        (None, "queued"),
    ]


def test_overlap_and_pools_hold_across_hosts(fleet, bench):
    a, b = fleet.join("a"), fleet.join("b")
    set_pool(bench.ws, "disk", 1)
    start_on(fleet, bench, a, pool="disk")
    assert run_now(bench.ws, "job").state == "skipped"
    bench.add("other", now=True, pool="disk", host="b")
    fleet.work_until(lambda: bench.runs("other") and bench.runs("other")[0].held_back, b)
    bench.open_gate()
    fleet.work_until(lambda: bench.states("other") == ["succeeded"], a, b)
    assert bench.runs("other")[0].started_at >= bench.runs()[0].finished_at


def test_output_is_followed_and_a_run_stopped_from_elsewhere(fleet, bench):
    a = fleet.join("a")
    run = start_on(fleet, bench, a, command=f"printf 'one\\0\\377\\n'; {GATED}; echo two; sleep 60")
    reader = OutputReader(bench.ws, run.id)
    assert fleet.work_until(lambda: b"".join(reader.read()), a) == b"one\0\xff\n"
    bench.open_gate()
    assert fleet.work_until(lambda: b"".join(reader.read()), a) == b"two\n"
    stop_run(bench.ws, run.id)
    fleet.work_until(lambda: bench.states() == ["cancelled"], a)
    assert output_tail(bench.ws, run.id, 5) == "\ntwo\n"


@on_postgres
def test_copied_output_keeps_its_head_and_tail_within_the_cap_and_goes_with_its_run(fleet, bench):
    a = fleet.join("a")
    flood = "head -c 12000000 /dev/zero"
    run = start_on(fleet, bench, a, command=f"echo first; {flood}; {GATED}; {flood}; echo last")
    (attempt,) = bench.ws.store.attempts.of_run(run.id)
    fleet.work_until(lambda: bench.ws.store.output.end(attempt.id) == 12_000_006, a)
    bench.open_gate()
    fleet.work_until(lambda: bench.states() == ["succeeded"], a)
    output = bench.output(run)
    assert (output[:6], output[-5:], output.count("were not kept")) == ("first\n", "last\n", 1)
    assert 10 * MIB <= len(output) < 10.3 * MIB
    assert not list(a.ws.spool.output_ids())
    with bench.ws.transaction():
        remove_runs(bench.ws, [run.id])
    assert bench.ws.store.output.end(attempt.id) == 0


def test_a_silent_host_is_one_event_and_its_runs_are_left_alone(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    start_on(fleet, bench, a)
    for _ in range(6):
        clock.advance(seconds=31)
        b.step()
    (event,) = bench.events("host_silent")
    assert event.message.startswith("a has been silent for 1m 33s, with 1 running")
    assert bench.states() == ["running"]
    silent = list_hosts(bench.ws)[0]
    assert (silent.state, silent.running) == ("silent", 1)
    bench.open_gate()
    fleet.work_until(lambda: bench.states() == ["succeeded"], a)
    assert [each.message for each in bench.events("recovered")] == ["a is back"]


@pytest.mark.parametrize("restarted", [False, True])
def test_a_retired_host_frees_its_slots_and_does_no_harm_when_it_is_back(fleet, bench, restarted):
    a, b = fleet.join("a"), fleet.join("b")
    run = start_on(fleet, bench, a, command='[ "$SCHEDULER_RUN_ID" != 1 ] || sleep 120')
    (attempt,) = bench.ws.store.attempts.of_run(run.id)
    assert [each.id for each in retire_host(bench.ws, "a")] == [run.id]
    assert [each.state for each in list_hosts(bench.ws)] == ["retired"]
    run_now(bench.ws, "job")
    fleet.work_until(lambda: bench.states() == ["lost", "succeeded"], b)
    if restarted:
        a.let_keeper_go()
        a = fleet.join("a")
    fleet.work_until(lambda: not is_same_process(attempt.pid, attempt.process_start), a)
    a.step()
    assert (bench.states(), list(a.running)) == (["lost", "succeeded"], [])
    assert [each.state for each in bench.ws.store.attempts.of_run(run.id)] == ["lost"]
    assert bench.ws.store.hosts.named("a").retired_at is None


@on_postgres
def test_a_second_machine_with_one_name_is_refused_until_the_first_is_retired(fleet, bench, clock):
    start_on(fleet, bench, fleet.join("a"))
    namesake = fleet.join("a", home="elsewhere")
    with pytest.raises(Conflict, match="in use by a loop on another machine"):
        namesake.step()
    clock.advance(minutes=10)
    with pytest.raises(Conflict, match="still has runs on another machine"):
        namesake.step()
    namesake.close()
    assert (bench.states(), bench.ws.store.hosts.named("a").stopped_at) == (["running"], None)
    retire_host(bench.ws, "a")
    bench.add("next", now=True)
    fleet.work_until(lambda: bench.states("next") == ["succeeded"], namesake)


@on_postgres
def test_results_arrive_after_the_database_was_away_and_nobody_is_called_silent(
    fleet, bench, postgres, clock
):
    a, b = fleet.join("a"), fleet.join("b")
    b.step()
    start_on(fleet, bench, a, command=f"{GATED}; echo done; touch ended; exit 7")
    postgres.stop("immediate")
    try:
        bench.open_gate()
        eventually((bench.folder / "ended").exists)
        clock.advance(minutes=5)
        with pytest.raises(StoreUnavailable, match="cannot be reached"):
            a.step()
    finally:
        postgres.start()
    fleet.work_until(lambda: bench.states() == ["failed"], a)
    assert (bench.runs()[0].exit_code, bench.output(bench.runs()[0])) == (7, "done\n")
    assert bench.events("host_silent") == []


def test_a_host_whose_clock_is_ahead_fires_nothing_early(postgres_url, home, tmp_path, monkeypatch):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + 7200)
    ws = open_workspace(postgres_url, home)
    assert abs(ws.skew() + 7200) < 60
    bench = Workbench(ws, None, tmp_path)
    bench.add("later", at=datetime.fromtimestamp(true_time() + 3600, UTC).isoformat())
    bench.add(now=True)
    bench.step_until(lambda: bench.states() == ["succeeded"])
    assert bench.states("later") == []
    # The keeper's clock is the true one here, so the correction shows in full.
    run = bench.runs()[0]
    assert abs(run.planned_at - run.finished_at - timedelta(hours=2)) < timedelta(minutes=1)
    bench.close()
    ws.store.close()


@on_postgres
def test_the_app_and_a_waiting_command_leave_the_work_to_the_daemons(fleet, bench):
    background = BackgroundLoop(bench.ws)
    background.start()
    eventually(lambda: not background._thread.is_alive())
    a = fleet.join("a")
    a.step()
    bench.add(every="1d")
    run = wait_for_run(bench.ws, "laptop", run_now(bench.ws, "job").id, lambda run: a.step())
    assert (run.state, run.host) == ("succeeded", "a")
    assert [each.host.name for each in list_hosts(bench.ws)] == ["a"]


@on_postgres
def test_a_run_by_hand_on_a_machine_with_no_daemon_can_be_retired(fleet, bench):
    bench.add(every="1d", command=GATED)
    run = run_now(bench.ws, "job")
    loop = Loop(bench.ws, "laptop", "tick")
    loop.step(only=[run.id])
    loop.let_keeper_go()
    assert [each.state for each in retire_host(bench.ws, "laptop")] == ["lost"]
