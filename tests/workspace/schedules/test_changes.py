from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler_tui.errors import BadInput, Conflict, NotFound
from scheduler_tui.model.change import ChangeFilter, snapshot
from scheduler_tui.model.fields.spec_fields import to_fields
from scheduler_tui.model.fields.spec_input import Origin, as_whole
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.schedules.edits import UnseenChange, duplicate_schedule, edit_schedule
from scheduler_tui.workspace.schedules.enable import (
    delete_schedule,
    skip_occurrence,
    turn_off,
    turn_on,
)
from scheduler_tui.workspace.schedules.history import last_own_change, restore, restore_as, undo
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from tests.support.clock import START

HOUR = timedelta(hours=1)


def history(ws):
    return ws.store.changes.find(ChangeFilter())[::-1]


def test_every_change_is_recorded_with_who_and_why(bench):
    ws = bench.ws.noting("CHG-1", "moving house")
    bench.add(every="1h")
    edit_schedule(ws, "job", {"timeout": "5m"}, bench.origin)
    for change in (turn_off, turn_on, skip_occurrence):
        change(ws, "job")
    pause_schedule(ws, "job", START + HOUR)
    delete_schedule(ws, "job")
    restore(ws, history(ws)[-1].id)
    changes = history(ws)
    actions = ["create", "edit", "off", "on", "skip", "pause", "delete", "restore"]
    assert [change.action for change in changes] == actions
    edit = changes[1]
    assert (edit.actor, edit.change_ref, edit.reason) == (ws.actor, "CHG-1", "moving house")
    assert (edit.before.get("timeout"), edit.after["timeout"]) == (None, "5m")


def test_a_change_and_its_record_are_one_transaction(bench, monkeypatch):
    monkeypatch.setattr(bench.ws.store.changes, "add", lambda change: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bench.add(every="1h")
    assert bench.ws.store.schedules.count(ScheduleFilter()) == 0


@pytest.mark.parametrize("when", [{"every": "+1 month"}, {"in": "1h"}, {"daily": "9:00,17:30"}])
def test_saving_a_schedule_untouched_writes_nothing(bench, when):
    schedule = bench.add(var=["A=1"], data='{"a": {"b": 1}}', retries=2, **when)
    bench.clock.advance(minutes=10)
    assert bench.edit(**as_whole(to_fields(schedule.spec))) == schedule
    assert len(history(bench.ws)) == 1


def test_an_edit_keeps_the_grid_unless_it_changes_the_step(bench):
    bench.add(every="1h")
    bench.clock.advance(minutes=10)
    assert bench.edit(command="date").next_at == START + HOUR
    assert bench.edit(every="2h").next_at == bench.clock.now + 2 * HOUR


def test_a_save_over_an_unseen_change_is_refused_with_the_difference(bench):
    seen = bench.add(every="1h")
    edit_schedule(replace(bench.ws, actor="other"), "job", {"retries": 2}, bench.origin)
    with pytest.raises(UnseenChange) as refusal:
        edit_schedule(bench.ws, "job", {"command": "date"}, bench.origin, seen=seen)
    assert refusal.value.actor == "other"
    assert ("retries", 0, 2) in refusal.value.changed
    assert bench.schedule().spec.command == "true"


def test_firing_is_no_change_that_a_save_has_to_have_seen(bench):
    seen = bench.add(every="1m")
    bench.settle(minutes=1)
    assert edit_schedule(bench.ws, "job", {"retries": 1}, bench.origin, seen=seen).revision == 2


def test_an_edit_never_turns_a_repeat_into_a_one_time_schedule(bench):
    bench.add(every="1h", count=3)
    with pytest.raises(BadInput, match="duplicate it"):
        bench.edit(**{"in": "1h"})
    copy = duplicate_schedule(bench.ws, "job", {"name": "copy", "in": "1h"}, bench.origin)
    assert (copy.kind, copy.spec.command) == ("once", "true")


def test_a_name_means_the_live_schedule_or_else_the_newest(bench):
    first = bench.add(every="1h")
    with pytest.raises(Conflict, match="name"):
        bench.add(every="2h")
    delete_schedule(bench.ws, "job")
    second = bench.add(every="2h")
    with pytest.raises(Conflict, match="name"):
        restore(bench.ws, 1)
    delete_schedule(bench.ws, "job")
    assert bench.schedule().id == second.id
    restore(bench.ws, 1)
    assert [bench.schedule(ref).id for ref in ("job", first.id, first.uuid.upper())] == [
        first.id
    ] * 3
    with pytest.raises(NotFound, match="did you mean job"):
        bench.schedule("jbo")


def test_a_change_can_become_a_new_schedule(bench):
    original = bench.add(every="1h")
    bench.edit(command="date")
    assert restore_as(bench.ws, 1, "again").spec == replace(original.spec, name="again")


def test_a_later_end_sets_a_finished_repeat_going_again(bench):
    bench.add(every="1m", count=1)
    bench.settle(minutes=1)
    bench.edit(description="still finished")
    assert bench.status() == "finished"
    bench.edit(count=2)
    bench.settle(minutes=1)
    assert (bench.states(), bench.status()) == (["succeeded"] * 2, "finished")


@pytest.mark.parametrize(
    "change",
    [
        turn_off,
        delete_schedule,
        skip_occurrence,
        lambda ws, ref: pause_schedule(ws, ref, START + 5 * HOUR),
        lambda ws, ref: edit_schedule(ws, ref, {"cron": "@daily"}, Origin("/")),
    ],
)
def test_undo_takes_the_last_change_back(bench, change):
    before = bench.add(every="1h")
    change(bench.ws, "job")
    undo(bench.ws, last_own_change(bench.ws))
    after = Lister(bench.ws).listed(bench.schedule())
    assert (snapshot(after.schedule), after.status) == (snapshot(before), "active")
    assert after.next_run == START + HOUR


def test_undo_does_not_tread_on_somebody_elses_later_change(bench):
    bench.add(every="1h")
    turn_off(replace(bench.ws, actor="other"), "job")
    with pytest.raises(Conflict, match="other has changed"):
        undo(bench.ws, last_own_change(bench.ws))


def test_a_one_time_schedule_whose_time_passed_while_off_is_not_made_up(bench):
    bench.add(off=True, **{"in": "1h"})
    bench.settle(hours=2)
    with pytest.raises(Conflict, match="has passed"):
        turn_on(bench.ws, "job")


def test_skip_takes_the_next_or_a_named_occurrence(bench):
    bench.add(every="1h")
    assert [skip_occurrence(bench.ws, "job") for _ in range(2)] == [START + HOUR, START + 2 * HOUR]
    with pytest.raises(BadInput, match="the next is 2027-03-01T16:00"):
        skip_occurrence(bench.ws, "job", START + 3.5 * HOUR)
    assert Lister(bench.ws).listed(bench.schedule()).next_run == START + 3 * HOUR
    skip_occurrence(bench.ws, "job", START + 2 * HOUR, undo=True)
    assert Lister(bench.ws).listed(bench.schedule()).next_run == START + 2 * HOUR
