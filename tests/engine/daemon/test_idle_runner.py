"""A loop at rest takes no steps, and still notices all that it must."""

import threading
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler_tui.engine.children import eventually
from scheduler_tui.engine.daemon import runner
from scheduler_tui.model.team.host import HEARTBEAT
from scheduler_tui.workspace.runs.actions import run_now


class Resting:
    """A daemon's loop on a thread, whose seconds of sleep are hundredths."""

    def __init__(self, ws):
        self.steps = self.glances = 0
        self.thread = threading.Thread(target=self._serve, args=(ws,))

    def _serve(self, ws):
        with closing((own := ws.open_another()).store):
            self.runner = runner.Runner(own, "here", "daemon")
            loop = self.runner.loop
            step, store_changed = loop.step, loop.store_changed

            def counted_step():
                self.steps, self.glances = self.steps + 1, 0
                step()

            def counted_glance():
                self.glances += 1
                return store_changed()

            loop.step, loop.store_changed = counted_step, counted_glance
            self.runner.serve()

    def comes_to_rest(self):
        self.glances = 0
        return eventually(lambda: self.glances > 10, 60)


@pytest.fixture
def resting(bench, monkeypatch):
    monkeypatch.setattr(runner, "_LONGEST_SLEEP", 0.01)
    bench.add(every="10s")
    resting = Resting(bench.ws)
    resting.thread.start()
    assert resting.comes_to_rest()
    yield resting
    resting.runner.stop()
    resting.thread.join()


def test_it_takes_no_step_while_nothing_is_near(resting, clock):
    steps = resting.steps
    clock.advance(seconds=5)
    assert resting.comes_to_rest()
    assert resting.steps == steps


def test_it_notices_the_time_of_a_run(resting, bench, clock):
    clock.advance(seconds=10)
    assert eventually(lambda: bench.states() == ["succeeded"], 60)


def test_it_notices_a_write_that_sent_no_wakeup(resting, bench):
    run_now(replace(bench.ws, rings_loops=False), "job")
    assert eventually(lambda: bench.states() == ["succeeded"], 60)


def test_it_signs_at_each_heartbeat(resting, bench, clock):
    bench.edit(every="1d")
    assert resting.comes_to_rest()
    clock.now += HEARTBEAT
    assert eventually(lambda: bench.ws.store.hosts.named("here").seen_at == clock.now, 60)


def test_it_notices_a_clock_set_back(resting, bench, clock):
    clock.now -= timedelta(days=1)
    assert eventually(lambda: bench.events("clock_changed"), 60)


def test_it_notices_a_clock_set_back_just_after_a_step(resting, bench, clock, monkeypatch):
    # Not to before the last pruning, which would wake it by itself.
    clock.advance(hours=5)
    assert eventually(lambda: "succeeded" in bench.states(), 60)
    assert resting.comes_to_rest()
    doze = resting.runner._doze

    def set_back_first(watched):
        monkeypatch.setattr(resting.runner, "_doze", doze)
        clock.now -= timedelta(hours=4)
        return doze(watched)

    monkeypatch.setattr(resting.runner, "_doze", set_back_first)
    bench.ws.spool.wake_all()
    assert eventually(lambda: "back" in bench.events("clock_changed")[-1].message, 60)
