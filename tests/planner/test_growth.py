"""Four times the runs or items are about four times the work. It is counted, not timed."""

import cProfile
import pstats
from datetime import timedelta

import pytest

from scheduler_tui.planner.admission import admit, new_run_of
from scheduler_tui.workspace.planning import planning
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import turn_off
from tests.support.flows import deploy, flow_of_steps
from tests.support.passes import DryHost


def calls_in(action, *arguments):
    with cProfile.Profile() as profile:
        action(*arguments)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("overlap", ["queue", "allow"])
def test_turning_off_a_schedule_with_many_queued_runs(bench, overlap):
    ws, calls = bench.ws, []
    for name, count in (("few", 200), ("many", 800)):
        schedule = bench.add(name, every="1h", overlap=overlap)
        with ws.transaction() as now, planning(ws) as plan:
            for number in range(count, 0, -1):
                admit(plan, new_run_of(plan, schedule, "schedule", now - timedelta(minutes=number)))
        calls.append(calls_in(turn_off, ws, name))
        assert bench.states(name) == ["cancelled"] * count
    assert calls[1] < 4.5 * calls[0]


def test_items_that_need_no_process(bench):
    host, calls = DryHost(bench.ws.store.location, bench.folder, bench.clock, "a"), []
    deploy(bench.ws, flow_of_steps('for_each = "{all}"\nif = { item = "x" }\nrun = "true"'))
    bench.add(flow="f", manual=True)
    for count in (200, 800):
        run_now(bench.ws, "job", [f"all={list(range(count))}"])
        calls.append(calls_in(host.work))
    host.ws.close()
    assert bench.states() == ["succeeded"] * 2
    assert calls[1] < 4.5 * calls[0]
