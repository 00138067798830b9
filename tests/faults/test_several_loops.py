"""Apps, daemons and ticks on one store at once: one leads, and each occurrence runs once."""

import os
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta

import pytest

from scheduler_tui.engine.daemon.background import BackgroundLoop
from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.loops import running_loops
from scheduler_tui.workspace.schedules.enable import turn_off
from tests.support.bench import GATED
from tests.support.keeper import eventually

NOTE = "echo $SCHEDULER_NAME $SCHEDULER_PLANNED_AT >> ledger"


@pytest.fixture
def open_app():
    def start(ws):
        stack.callback((app := BackgroundLoop(ws)).stop)
        app.start()
        return app

    with ExitStack() as stack:
        yield start


def ledger(bench):
    path = bench.folder / "ledger"
    return path.read_text().splitlines() if path.exists() else []


def noted(runs):
    return Counter(f"{run.name} {format_instant(run.planned_at)}" for run in runs)


def led_by(live, mode, pid):
    """Waits until that loop leads and has fired something."""
    eventually(lambda: [(each.mode, each.pid) for each in running_loops(live.ws)] == [(mode, pid)])
    before = len(ledger(live))
    eventually(lambda: len(ledger(live)) > before)


def test_two_apps_and_a_daemon_take_over_from_each_other(live, daemons, open_app):
    first_at = live.add(every="1s", missed="all", overlap="allow", command=NOTE).next_at
    first = open_app(live.ws)
    led_by(live, "app", os.getpid())
    second = open_app(live.ws)
    daemon = daemons.start()
    led_by(live, "daemon", daemon.process.pid)
    daemon.process.kill()
    led_by(live, "app", os.getpid())
    first.stop()
    led_by(live, "app", os.getpid())
    third = open_app(live.ws)
    second.stop()
    led_by(live, "app", os.getpid())
    turn_off(live.ws, "job")
    eventually(lambda: all(run.ended for run in live.runs()))

    runs = live.runs()
    # Turning it off can cancel or pass over what was due at that moment, and nothing else.
    executed = [run for run in runs if run.started_at]
    grid = [first_at + timedelta(seconds=number) for number in range(len(executed))]
    assert [run.planned_at for run in executed] == grid
    assert {run.state for run in executed} == {"succeeded"}
    assert Counter(ledger(live)) == noted(executed)
    assert third.trouble is None


def test_a_job_goes_on_when_its_app_quits_and_the_next_app_records_it(live, open_app):
    live.add(now=True, command=f"{GATED}; echo late; touch ended; exit 7")
    app = open_app(live.ws)
    eventually(lambda: live.states() == ["running"])
    app.stop()
    live.open_gate()
    eventually((live.folder / "ended").exists)
    open_app(live.ws)
    eventually(lambda: live.states() == ["failed"])
    (run,) = live.runs()
    assert (run.exit_code, live.output(run)) == (7, "late\n")


@pytest.mark.parametrize("beside", ["a daemon", "each other"])
def test_ticks_at_once_run_each_job_once_and_wait_for_it(live, daemons, beside):
    if beside == "a daemon":
        daemons.start()
    with live.ws.transaction():
        for number in range(20):
            live.add(f"job-{number}", now=True, pool=f"pool-{number % 4}", command=NOTE)
    ticks = [daemons.launch("tick") for _ in range(2)]
    assert [each.exit_code() for each in ticks] == [0, 0]
    eventually(lambda: live.states(None) == ["succeeded"] * 20)
    assert Counter(ledger(live)) == noted(live.runs(None))


@pytest.mark.parametrize("other", ["tick", "daemon"])
def test_a_tick_that_waits_for_its_job_holds_up_no_other_loop(live, daemons, other):
    live.add("slow", now=True, command=f"{GATED}; {NOTE}")
    waiting = daemons.launch("tick")
    eventually(lambda: live.states("slow") == ["running"])
    live.add(now=True, command=NOTE)
    later = daemons.launch(other)
    eventually(lambda: live.states() == ["succeeded"])
    if other == "tick":
        assert later.exit_code() == 0
    assert waiting.process.poll() is None
    live.open_gate()
    assert (waiting.exit_code(), live.states("slow")) == (0, ["succeeded"])
    assert Counter(ledger(live)) == noted(live.runs(None))


@pytest.mark.databases("sqlite")
def test_a_sleeping_loop_notices_a_clock_set_forward_with_nobody_to_wake_it(bench, open_app):
    bench.add(every="1h", command=NOTE)
    open_app(bench.ws)
    eventually(lambda: bench.events("loop_started"))
    bench.clock.advance(hours=5)
    eventually(lambda: bench.states() == ["missed", "succeeded"])
    assert bench.runs()[0].missed_count == 4
    (event,) = eventually(lambda: bench.events("clock_changed"))
    assert "went forward" in event.message
