"""A claim is committed, and the store then fails before the step is over."""

from unittest.mock import patch

import pytest

from scheduler_tui.engine import loop, passes
from scheduler_tui.engine.one_by_one import OneByOne
from scheduler_tui.errors import StoreUnavailable
from tests.support.flows import deploy, flow_of_steps
from tests.support.storage.constraints import refuse

NOTE_IT = 'echo "$SCHEDULER_NAME" >> started'


def started(bench):
    return sorted((bench.folder / "started").read_text().split())


def test_claims_made_one_by_one_before_an_outage_start_once(bench):
    names = ("first", "refused", "last")
    ids = [bench.add(name, now=True, command=NOTE_IT).id for name in names]
    refuse(bench.ws, "INSERT ON attempts", f"NEW.schedule_id = {ids[1]}")
    start = OneByOne.start

    def fail_at_the_last(each, task, room):
        if task.schedule_id == ids[2]:
            assert len(each.started) == 1
            raise StoreUnavailable("the store went away")
        start(each, task, room)

    with patch.object(OneByOne, "start", fail_at_the_last), pytest.raises(StoreUnavailable):
        bench.settle()
    bench.settle()
    assert bench.states(None) == ["succeeded", "failed", "succeeded"]
    assert started(bench) == ["first", "last"]


def test_a_fault_that_shows_only_in_a_batch_is_logged_once(bench):
    with patch.object(passes, "plan_pass", lambda *arguments: 1 / 0):
        for name in ("first", "second"):
            bench.add(name, now=True, command=NOTE_IT)
            bench.settle()
    assert bench.states(None) == ["succeeded"] * 2
    (line,) = bench.loop.folder.log.read_text().splitlines()
    assert "a pass failed" in line
    assert "ZeroDivisionError: division by zero (" in line


def test_an_outage_at_booking_loses_neither_the_reminder_nor_the_other_jobs(bench):
    deploy(bench.ws, flow_of_steps('remind = { in = "1h" }'))
    bench.add("booker", flow="f", now=True)
    bench.add("job", now=True, command=NOTE_IT)

    def fail(ws, tasks):
        assert tasks
        raise StoreUnavailable("the store went away")

    with patch.object(loop, "book", fail), pytest.raises(StoreUnavailable):
        bench.settle()
    bench.settle()
    assert bench.states(None) == ["succeeded", "succeeded"]
    assert started(bench) == ["job"]
    assert [each.kind for each in bench.ws.store.schedules.select("")].count("reminder") == 1
