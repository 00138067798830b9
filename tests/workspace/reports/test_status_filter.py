from datetime import timedelta
from itertools import product
from typing import get_args

import pytest

from scheduler_tui.model import limits
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.status import Status
from scheduler_tui.workspace.reports.listings import Lister, ids_in_condition, list_schedules
from scheduler_tui.workspace.schedules.pauses import open_window, pause_schedule
from tests.support.app.seeded import add, add_run

ALL = ScheduleFilter(deleted=None)


@pytest.fixture
def varied(ws):
    """Two of each kind, so that one of them is judged by the other."""
    now, table = ws.now(), ws.store.schedules
    facts = [
        {},
        {"off": True},
        {"held": "its flow is gone"},
        {"finished_at": now},
        {"deleted_at": now},
        {"start_failures": 1},
        {"start_failures": 1, "next_at": None},
        {"start_failures": limits.START_FAILURES},
        {"failure_streak": 2},
        {"environment": "elsewhere"},
    ]
    with ws.transaction():
        # Named to come first, and so to be the first of their like.
        pause_schedule(ws, add(ws, "a-paused", every="1h").id, now + timedelta(hours=1))
        for state in ("retrying", "running"):
            run = add_run(ws, add(ws, f"a-{state}", every="1h"), now)
            ws.store.runs.update(run, state=state, finished_at=None)
        for number, (changes, _) in enumerate(product(facts, range(2))):
            table.update(add(ws, f"job-{number}", every="1h"), **changes)
    return ws


@pytest.mark.parametrize("window", [False, True])
def test_a_filter_agrees_with_the_status_of_each(varied, window):
    if window:
        open_window(varied, varied.now() + timedelta(hours=1), environment="default")
    lister, schedules = Lister(varied), varied.store.schedules.find(ALL)
    for status in get_args(Status):
        expected = [each.id for each in schedules if lister.status(each)[0] == status]
        assert expected or (window and status == "retrying")
        assert ids_in_condition(varied, ALL, [status]) == expected
        listed = list_schedules(varied, ScheduleFilter(), status)
        assert [each.schedule.id for each in listed] == expected


def test_running_and_failing_go_by_the_runs(varied):
    ids = ids_in_condition(varied, ALL, ["running", "failing"])
    assert [varied.store.schedules.get(id).name for id in ids] == ["a-running", "job-16", "job-17"]


@pytest.mark.parametrize("damaged", [1, 2])
def test_a_damaged_schedule_is_listed_as_held_and_taints_no_other(ws, damaged):
    ids = {add(ws, name, every="1h").id for name in "abc"}
    with ws.transaction():
        ws.store.schedules.database.query("UPDATE schedules SET spec = '{' WHERE id = ?", [damaged])
    for status, expected in (("held", {damaged}), ("active", ids - {damaged})):
        assert {each.schedule.id for each in list_schedules(ws, ALL, status)} == expected
