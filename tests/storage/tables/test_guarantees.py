"""The store itself refuses what a faulty plan would double."""

from dataclasses import replace

import pytest

from scheduler_tui.errors import Conflict, WriteRefused
from scheduler_tui.model.plans.writes import Writes
from tests.support.passes import DryHost


@pytest.fixture
def rows(bench, store_location, tmp_path, clock):
    """Those of one running job, by table."""
    bench.add(every="1m")
    clock.advance(minutes=1)
    host = DryHost(store_location, tmp_path, clock, "here")
    (attempt,) = host.work()
    host.ws.close()
    task = bench.ws.store.tasks.get(attempt.task_id)
    run, schedule = bench.runs()[0], bench.schedule()
    return {"schedules": schedule, "runs": run, "tasks": task, "attempts": attempt}


def write(ws, writes):
    with ws.transaction():
        ws.store.write(writes)


@pytest.mark.parametrize(
    ("table", "stale", "change"),
    [
        ("schedules", {"revision": 99}, {"executed": 7}),
        ("runs", {"state": "queued"}, {"pid": 7}),
        ("tasks", {"state": "queued"}, {"attempt": 7}),
        ("attempts", {"state": "failed"}, {"pid": 7}),
    ],
)
def test_a_write_that_expects_another_state_undoes_the_whole_plan(ws, rows, table, stale, change):
    writes, row = Writes(), rows[table]
    writes.runs.add(replace(rows["runs"], id=999, occurrence=None))
    getattr(writes, table).change(replace(row, **stale), change)
    with pytest.raises(Conflict):
        write(ws, writes)
    assert getattr(ws.store, table).get(row.id) == row
    assert ws.store.runs.get(999) is None


@pytest.mark.parametrize(
    ("table", "doubled", "distinct"),
    [
        ("runs", {}, {"occurrence": "another"}),
        ("tasks", {}, {"step": 1}),
        ("attempts", {"number": 2}, {"number": 2, "ended": True}),
        ("attempts", {"ended": True}, {"number": 2, "ended": True}),
    ],
    ids=["occurrence", "step", "open attempt", "attempt's number"],
)
def test_a_second_of_the_same_is_refused(ws, rows, table, doubled, distinct):
    def add(ended=False, **facts):
        writes, end = Writes(), {"finished_at": ws.now()} if ended else {}
        getattr(writes, table).add(replace(rows[table], id=999, **facts, **end))
        write(ws, writes)

    with pytest.raises(WriteRefused):
        add(**doubled)
    add(**distinct)
    assert getattr(ws.store, table).get(999)
