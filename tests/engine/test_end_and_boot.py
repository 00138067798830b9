"""Steps that count from a run's end, and runs some time after boot."""

from datetime import timedelta

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.reports.upcoming import upcoming
from scheduler_tui.workspace.reports.why import why
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import skip_occurrence
from tests.support.clock import utc

# The keeper notes a job's end by the real clock. From a time before that, a job ends "now".
START = utc("2021-03-01T12:00")
GATED = "while [ ! -e gate ]; do sleep 0.01; done"


@pytest.fixture(autouse=True)
def in_the_past(clock):
    clock.now = START


def minutes(*instants):
    return [round((at - START) / timedelta(minutes=1)) for at in instants]


def planned(bench):
    return minutes(*(run.planned_at for run in bench.runs()))


def reboot(bench, monkeypatch, ago=0):
    booted = bench.ws.now().timestamp() - 60 * ago
    monkeypatch.setattr("scheduler_tui.engine.heartbeat.boot_time", lambda: booted)
    bench.settle()
    bench.restart_loop()
    hosts = bench.ws.store.hosts
    hosts.update(hosts.named("here"), boot_id="the boot before")
    bench.settle()


@pytest.mark.parametrize("restart", [False, True])
def test_a_step_begins_when_a_long_run_ends(bench, restart):
    bench.add(every="10m", from_end=True, overlap="allow", command=GATED)
    bench.clock.advance(minutes=10)
    bench.step_until(lambda: bench.states() == ["running"])
    if restart:
        bench.restart_loop()
    bench.clock.advance(minutes=25)
    bench.step()
    assert bench.states() == ["running"]
    bench.open_gate()
    bench.settle()
    coming = START + timedelta(minutes=45)
    schedule = bench.schedule()
    assert next(preview(bench.ws, schedule.spec, schedule=schedule)).at == coming
    assert next(upcoming(bench.ws, timedelta(days=1))).coming.at == coming
    assert why(bench.ws, "job").run == bench.runs()[0]
    assert why(bench.ws, "job", START + timedelta(minutes=20)).cause == "not_an_occurrence"
    bench.clock.now = coming
    bench.settle()
    assert [run.planned_at for run in bench.runs()][1:] == [coming]


def test_an_outage_leaves_one_step_due_and_none_missed(bench):
    bench.add(every="10m", from_end=True)
    bench.settle(minutes=95)
    assert (bench.states(), planned(bench)) == (["succeeded"], [10])
    assert minutes(bench.schedule().next_at) == [105]


def test_a_run_by_hand_moves_the_step_and_its_skip(bench):
    bench.add(every="10m", from_end=True, command="false")
    skip_occurrence(bench.ws, "job")
    bench.settle(minutes=4)
    run_now(bench.ws, "job")
    bench.settle()
    bench.clock.now = bench.schedule().next_at
    bench.settle()
    assert (bench.states(), planned(bench)) == (["failed", "skipped"], [4, 14])


def test_a_run_after_boot_holds_up_no_other_and_outlasts_a_restart(bench, monkeypatch):
    bench.add(calendar="*:0/20", after_boot="32m")
    reboot(bench, monkeypatch, ago=2)
    coming = [each.coming.at for each in upcoming(bench.ws, timedelta(minutes=45))]
    assert minutes(*coming) == [20, 30, 40]
    assert why(bench.ws, "job", coming[1]).cause == "not_yet"
    for _ in range(4):
        bench.restart_loop()
        bench.settle(minutes=10)
    assert (planned(bench), set(bench.states())) == ([20, 30, 40], {"succeeded"})


def test_a_second_boot_replaces_the_first_and_a_late_loop_runs_at_once(bench, monkeypatch):
    bench.add(after_boot="30m")
    reboot(bench, monkeypatch)
    bench.settle(minutes=20)
    reboot(bench, monkeypatch)
    bench.settle(minutes=15)
    assert bench.runs() == []
    bench.settle(minutes=15)
    bench.settle(minutes=60)
    reboot(bench, monkeypatch, ago=45)
    assert (planned(bench), bench.status()) == ([50, 110], "active")


def test_the_run_after_boot_starts_the_steps(bench, monkeypatch):
    bench.add(every="1h", from_end=True, after_boot="10m")
    reboot(bench, monkeypatch)
    bench.settle(minutes=10)
    assert (planned(bench), minutes(bench.schedule().next_at)) == ([10], [70])


@pytest.mark.parametrize("rule", [{"cron": "@daily"}, {"every": "1 month"}])
def test_only_a_fixed_step_counts_from_the_end(bench, rule):
    with pytest.raises(BadInput, match="from_end"):
        bench.add(from_end=True, **rule)
