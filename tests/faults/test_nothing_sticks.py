"""Ways for a run to be stuck, brought back from its end, or to hold the whole loop up."""

import json
import shlex
from datetime import timedelta

import pytest

from scheduler_tui.engine.daemon.tick import tick, wait_for_run
from scheduler_tui.errors import SchedulerError
from scheduler_tui.workspace.alerts.rules import add_rule, draft_rule
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import turn_on
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from tests.support.bench import GATED
from tests.support.clock import START
from tests.support.flows import deploy
from tests.support.keeper import eventually


def test_a_paused_run_does_not_keep_the_pool_from_others(bench):
    bench.add("first", now=True, pool="one", command=GATED)
    bench.add("paused", every="1s", pool="one")
    bench.add("other", **{"in": "2s"}, pool="one")
    for _ in range(2):
        bench.clock.advance(seconds=1)
        bench.step()
    assert bench.runs("paused")[0].reason == "pool"
    pause_schedule(bench.ws, "paused", START + timedelta(days=7))
    bench.open_gate()
    bench.settle()
    assert bench.states("other") == ["succeeded"]
    bench.settle(days=7)
    assert bench.states("paused")[0] == "succeeded"


@pytest.mark.timeout(60)
def test_a_tick_does_not_wait_out_the_pause_of_a_run_ahead_in_the_queue(bench):
    bench.add(every="1m", overlap="queue", retries=1, retry_delay="90s", command="false")
    bench.settle(minutes=1)
    bench.settle(minutes=1)
    assert bench.states() == ["retrying", "queued"]
    pause_schedule(bench.ws, "job", START + timedelta(days=7))
    bench.settle(minutes=1)
    bench.restart_loop()
    tick(bench.ws, "here")
    assert bench.states() == ["retrying", "queued"]


@pytest.mark.timeout(60)
def test_a_tick_does_not_wait_behind_a_run_for_a_host_that_is_away(bench):
    bench.add(every="1h", overlap="queue", host="away")
    run_now(bench.ws, "job")
    bench.edit(host="here")
    run_now(bench.ws, "job")
    tick(bench.ws, "here")
    assert bench.states() == ["queued", "queued"]


def test_a_run_that_is_replaced_within_the_batch_that_claims_it_stays_ended(bench):
    bench.add("expired", **{"in": "2s"}, data_expires="in 1 second")
    bench.add(every="3s", overlap="replace", command="echo $SCHEDULER_RUN_ID >> ran")
    rule = {"on": "failed", "schedule": "expired", "run": "job"}
    add_rule(bench.ws, draft_rule(bench.ws, rule, bench.origin))
    bench.settle(seconds=3)
    assert bench.states() == ["cancelled", "succeeded"]
    assert (bench.folder / "ran").read_text().split() == [str(bench.runs()[1].id)]


def test_a_retry_that_was_timed_by_a_wrong_clock_does_not_wait_for_years(bench):
    bench.add(cron="0 * * * *", retries=1, command="test -e mended")
    bench.settle(days=1000)
    assert bench.states()[-1] == "retrying"
    (bench.folder / "mended").touch()
    bench.settle(days=-1000)
    bench.settle(hours=1)
    assert bench.states()[-2:] == ["succeeded", "succeeded"]


def test_state_is_passed_on_again_after_a_wrong_clock(bench):
    write = """echo "{\\"state\\": {\\"run\\": $SCHEDULER_RUN_ID}}" > "$SCHEDULER_OUTPUT" """
    bench.add(cron="0 * * * *", command=write)
    bench.settle(days=1000)
    bench.settle(days=-1000)
    assert bench.schedule().last_success_at <= START
    bench.settle(hours=1)
    assert bench.schedule().state == {"run": bench.runs()[-1].id}


@pytest.mark.parametrize("damage", [{"zone": "Gone/Zone"}, {"cron": ["never"]}])
def test_an_unreadable_schedule_does_not_stop_a_correction_of_the_clock(bench, damage):
    bad = bench.add("bad", cron=["0 * * * *"])
    bench.add(cron="0 * * * *")
    bench.settle(days=1000)
    query = bench.ws.store.database.query
    ((spec,),) = query("SELECT spec FROM schedules WHERE id = ?", (bad.id,))
    spec = json.dumps(json.loads(spec) | damage)
    query("UPDATE schedules SET spec = ? WHERE id = ?", (spec, bad.id))
    bench.settle(days=-1000)
    bench.settle(hours=1)
    assert bench.runs()[-1].planned_at == START + timedelta(hours=1)
    assert bench.status("bad") == "held"


@pytest.mark.parametrize("column", ["state", "skips"])
def test_a_schedule_with_any_damaged_column_stops_no_other(bench, column):
    bad = bench.add("bad", every="1m")
    bench.add(every="1m")
    bench.ws.store.database.query(f"UPDATE schedules SET {column} = '{{' WHERE id = ?", (bad.id,))
    bench.settle(minutes=1)
    assert (bench.states(), bench.status("bad")) == (["succeeded"], "held")
    turn_on(bench.ws, "bad")
    bench.settle(minutes=1)
    assert bench.states("bad") == ["succeeded"]


@pytest.mark.parametrize(
    "report",
    [
        r'{"counts": {"matched": "\u0000"}}',
        r'{"counts": {"matched": "\ud800"}}',
        r'{"counts": {"matched": 1e999}}',
        r'{"set": {"span": "\u0000"}}',
        r'{"set": {"span": "99999999999999999999d"}}',
        r'{"set": {"span": {"\u0000": 1}}}',
    ],
)
def test_whatever_a_step_reports_fails_only_its_own_run(bench, report):
    (bench.folder / "report").write_text(report)
    copy = f'cp {shlex.quote(str(bench.folder / "report"))} "$SCHEDULER_OUTPUT"'
    steps = f"[[steps]]\nrun = {json.dumps(copy)}\n[[steps]]\nwait_for = '{{span}}'\n"
    deploy(bench.ws, f'name = "odd"\n{steps}')
    bench.add("odd", now=True, flow="odd")
    bench.add(now=True)
    bench.settle()
    assert (bench.states("odd"), bench.states()) == (["failed"], ["succeeded"])


def test_an_end_that_cannot_be_recorded_costs_only_its_own_run(bench):
    deploy(bench.ws, f'name = "gone"\n[[steps]]\nrun = "cd {bench.folder}; {GATED}"\n')
    bench.add("gone", now=True, flow="gone")
    bench.add(now=True, command=GATED)
    bench.step_until(lambda: bench.states(None) == ["running", "running"])
    bench.ws.store.database.query("UPDATE runs SET version = 99 WHERE name = 'gone'")
    bench.open_gate()
    bench.settle()
    assert (bench.states("gone"), bench.states()) == (["lost"], ["succeeded"])
    assert "could not be recorded" in bench.runs("gone")[0].error


def test_a_keeper_that_cannot_start_is_trouble_and_costs_no_run(bench, monkeypatch, tmp_path):
    bench.add(now=True, command="echo ran >> ran")
    with monkeypatch.context() as patch:
        patch.setattr("scheduler_tui.keeper.client._PROGRAM", str(tmp_path / "uninstalled.py"))
        with pytest.raises(SchedulerError, match=r"keeper.*uninstalled\.py"):
            bench.step_until(lambda: len(bench.events("recovered")) > 3)
    bench.settle()
    assert (bench.folder / "ran").read_text() == "ran\n"


@pytest.mark.timeout(60)
def test_waiting_for_a_run_with_no_loop_clears_the_whole_queue_ahead_of_it(bench):
    bench.add("holder", every="1h", pool="one", command=GATED)
    bench.add(every="1h", pool="one", overlap="queue")
    bench.add("next", every="1h", pool="one")
    for name in ("holder", "next", "job"):
        run_now(bench.ws, name)
        bench.step()
    bench.restart_loop()
    bench.open_gate()
    assert wait_for_run(bench.ws, "here", run_now(bench.ws, "job").id).state == "succeeded"


@pytest.mark.timeout(60)
def test_ticks_do_not_pile_up_behind_an_earlier_ticks_queue(bench):
    bench.add("long", now=True, pool="one", command=GATED)
    bench.add(now=True, pool="one")
    bench.step()
    bench.restart_loop()
    assert (tick(bench.ws, "here"), bench.states()) == ([], ["queued"])
    bench.open_gate()
    assert [run.state for run in eventually(lambda: tick(bench.ws, "here"))] == ["succeeded"]
