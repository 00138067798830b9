"""A job that is safe to run again does so, with no person, when its host is lost."""

import os
import signal
from contextlib import closing, suppress

import pytest

from scheduler_tui.errors import StoreBusy, StoreUnavailable
from scheduler_tui.keeper.processes import is_same_process
from scheduler_tui.model import limits
from scheduler_tui.workspace.runs.actions import run_now, stop_run
from scheduler_tui.workspace.settings import save_setting
from scheduler_tui.workspace.team.retiring import retire_host
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps
from tests.support.keeper import eventually

on_postgres = pytest.mark.databases("postgres")
FIRST_IS_GATED = f'[ "$SCHEDULER_ATTEMPT" != 1 ] || {GATED}; echo "$SCHEDULER_ATTEMPT"'


def attempts(bench, name="job"):
    return bench.ws.store.attempts.of_run(bench.runs(name)[0].id)


def start(fleet, bench, loop, name="job", **typed):
    work = {} if "flow" in typed else {"command": FIRST_IS_GATED}
    bench.add(name, **{"manual": True, "rerunnable": True, **work, **typed})
    run_now(bench.ws, name)
    return running(fleet, bench, loop, name)


def running(fleet, bench, loop, name="job", step=0):
    def latest():
        going = [each for each in attempts(bench, name) if each.pid and not each.finished_at]
        return going and going[0].step == step and going[0]

    return fleet.work_until(latest, loop)


def let_pass(clock, seconds, *loops):
    for _ in range(seconds // 10):
        clock.advance(seconds=10)
        for loop in loops:
            loop.step()


def has_died(attempt):
    return not is_same_process(attempt.pid, attempt.process_start)


@on_postgres
def test_another_host_runs_it_after_the_term_and_leaves_other_jobs_alone(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    start(fleet, bench, a)
    assert start(fleet, bench, a, "plain", rerunnable=False).lease is None
    b.step()
    let_pass(clock, 70, b)
    assert [each.state for each in attempts(bench)] == ["running"]
    let_pass(clock, 10, b)
    fleet.work_until(lambda: bench.states() == ["succeeded"], b)
    first, second = attempts(bench)
    assert (first.state, first.error) == ("lost", "its host, a, did not renew its lease")
    assert (second.host, bench.states("plain")) == ("b", ["running"])
    assert "is to run again: its host, a," in bench.events("recovered")[0].message
    assert bench.events("lost", "failed") == []

    # The first one's result comes too late to change anything.
    run = bench.runs()[0]
    bench.open_gate()
    fleet.work_until(lambda: not a.running, a)
    assert (bench.runs(), attempts(bench)) == ([run], [first, second])
    assert bench.states("plain") == ["succeeded"]


@on_postgres
def test_it_is_not_taken_from_a_host_that_renews_even_through_a_restart(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    start(fleet, bench, a)
    let_pass(clock, 100, a, b)
    a.close()
    let_pass(clock, 100, fleet.join("a"), b)
    assert [each.state for each in attempts(bench)] == ["running"]


@on_postgres
def test_a_long_change_does_not_keep_a_lease_from_being_renewed(fleet, bench, clock):
    a = fleet.join("a")
    start(fleet, bench, a)
    clock.advance(seconds=10)
    a.ws.store.database.query("SET lock_timeout = 50")
    with bench.ws.transaction(), suppress(StoreBusy):
        a.step()
    assert attempts(bench)[0].renewed_at == clock.now


@on_postgres
@pytest.mark.parametrize("is_away", [True, False], ids=["outage", "clock"])
def test_time_that_a_host_did_not_see_does_not_count(fleet, bench, clock, postgres, is_away):
    a, b = fleet.join("a"), fleet.join("b")
    start(fleet, bench, a)
    b.step()
    bench.open_gate()
    clock.advance(hours=1)
    if is_away:
        postgres.stop()
        try:
            with pytest.raises(StoreUnavailable):
                b.step()
        finally:
            postgres.start()
    b.step()
    let_pass(clock, 50, b)
    fleet.work_until(lambda: bench.states() == ["succeeded"], a)
    assert [each.host for each in attempts(bench)] == ["a"]


@on_postgres
def test_its_own_host_ends_it_and_says_so_and_no_retry_is_used_up(fleet, bench, clock, tmp_path):
    save_setting(tmp_path / "hosts/a/config.toml", "lease_seconds", 3)
    a = fleet.join("a")
    first = start(fleet, bench, a, command=f"{FIRST_IS_GATED}; exit 1", retries=1)
    eventually(lambda: has_died(first))
    fleet.work_until(lambda: bench.states() == ["retrying"], a)
    run = bench.runs()[0]
    assert (run.reason, run.error) == ("cut_off", "ended because a did not renew its lease")
    fleet.work_until(lambda: clock.advance(seconds=1) or bench.states() == ["failed"], a)
    assert [each.exit_code for each in attempts(bench)] == [None, 1, 1]


@on_postgres
def test_it_runs_again_when_its_keeper_dies_but_only_so_often(fleet, bench, clock):
    a = fleet.join("a")
    start(fleet, bench, a, command=GATED)
    for _ in range(limits.RERUNS + 1):
        clock.advance(seconds=20)
        attempt = running(fleet, bench, a)
        os.kill(a.keeper.pid, signal.SIGKILL)
        eventually(lambda attempt=attempt: has_died(attempt))
        fleet.work_until(lambda: bench.states() != ["running"], a)
    run = bench.runs()[0]
    assert (run.state, run.in_inbox, run.attempt) == ("lost", True, limits.RERUNS + 1)


@pytest.mark.parametrize("cause", ["unknown_end", "shutdown"])
def test_it_runs_again_after_a_reboot_or_a_shutdown(fleet, bench, clock, cause):
    a = fleet.join("a")
    first = start(fleet, bench, a)
    if cause == "shutdown":
        a._monitor.request_stop(first.id)
    else:
        bench.ws.store.attempts.update(first, boot_id="an earlier boot")
        a.forget()
    fleet.work_until(lambda: bench.states() == ["retrying"], a)
    assert bench.runs()[0].reason == cause
    clock.advance(seconds=20)
    fleet.work_until(lambda: bench.states() == ["succeeded"], a)


@on_postgres
def test_one_that_was_asked_to_stop_is_cancelled(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    stop_run(bench.ws, start(fleet, bench, a).run_id)
    let_pass(clock, 90, b)
    assert [each.state for each in attempts(bench)] == bench.states() == ["cancelled"]


@on_postgres
def test_retiring_its_host_does_not_cut_the_lease_short(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    start(fleet, bench, a)
    assert retire_host(bench.ws, "a") == []
    let_pass(clock, 70, b)
    assert bench.states() == ["retrying"]
    clock.advance(seconds=10)
    fleet.work_until(lambda: bench.states() == ["succeeded"], b)


@on_postgres
def test_a_flow_goes_on_elsewhere_from_the_step_that_was_cut_off(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    steps = (f"run = '{each}'" for each in ("true", FIRST_IS_GATED, "true"))
    deploy(bench.ws, flow_of_steps(*steps))
    bench.add(now=True, flow="f", rerunnable=True)
    a.step()
    running(fleet, bench, a, step=1)
    let_pass(clock, 90, b)
    fleet.work_until(lambda: bench.states() == ["succeeded"], b)
    places = [(each.step, each.host) for each in attempts(bench)]
    assert places == [(0, "a"), (1, "a"), (1, "b"), (2, "b")]


@pytest.mark.databases("sqlite")
def test_on_one_machine_it_has_no_lease_and_outlives_its_loop(fleet, bench, clock):
    a, b = fleet.join("a"), fleet.join("b")
    assert start(fleet, bench, a).lease is None
    with closing(a):
        let_pass(clock, 200, b)
    bench.open_gate()
    fleet.work_until(lambda: bench.states() == ["succeeded"], b)
    assert len(attempts(bench)) == 1
