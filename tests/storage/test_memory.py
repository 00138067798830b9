"""What a writer remembers is never older than the database."""

from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.admission import draft_for


@pytest.fixture(autouse=True)
def time_stands_still(monkeypatch):
    """On a slow machine the memory would lapse, and these tests would prove nothing."""
    monkeypatch.setattr("storage.memory.time", SimpleNamespace(monotonic=lambda: 0.0))


@pytest.fixture
def run(bench):
    schedule = bench.add(every="1h")
    with bench.ws.transaction() as now:
        return bench.ws.store.runs.add(draft_for(schedule, "manual", now))


def error_of(ws, run):
    with ws.transaction():
        return ws.store.runs.get(run.id).error


@pytest.mark.databases("sqlite")
def test_a_row_is_not_read_again_while_nobody_else_writes(ws, run):
    with ws.transaction():
        assert ws.store.runs.get(run.id) is run
    assert ws.store.runs.get(run.id) is not run


def test_several_rows_come_in_the_order_asked_and_are_then_at_hand(bench, ws):
    first, second = (bench.add(name, every="1h").id for name in "ab")
    ws.store.database.memory.forget()
    with ws.transaction():
        found = ws.store.schedules.several([second, 999, first])
        assert [each.name for each in found] == ["b", "a"]
        assert ws.store.schedules.get(first) is found[1]


def test_another_connections_write_is_seen(ws, run):
    with closing(ws.open_another().store) as other:
        other.runs.update(run, error="theirs")
    assert error_of(ws, run) == "theirs"


def test_a_write_outside_a_transaction_is_seen(ws, run):
    ws.store.runs.update(run, error="loose")
    assert error_of(ws, run) == "loose"


def test_a_write_in_plain_sql_is_seen(ws, run):
    with ws.transaction():
        ws.store.runs.get(run.id)
        ws.store.database.query("UPDATE runs SET error = 'plain'")
        assert error_of(ws, run) == "plain"
        ws.store.runs.remove(run)
        assert ws.store.runs.get(run.id) is None


def test_an_update_through_an_old_copy_undoes_no_other(ws, run):
    with ws.transaction():
        ws.store.runs.get(run.id)
        ws.store.runs.update(run, error="first")
        ws.store.runs.update(run, pid=7)
        found = ws.store.runs.get(run.id)
    assert (found.error, found.pid) == ("first", 7)


def test_what_was_rolled_back_is_forgotten(ws, run):
    store = ws.store
    with ws.transaction():
        with suppress(KeyError), ws.transaction():
            store.runs.update(store.runs.get(run.id), error="undone")
            store.slots.take("key", 1, run.id)
            raise KeyError
        assert error_of(ws, run) is None
        assert store.slots.take("key", 1, run.id)
    assert store.slots.holders("key") == [run.id]


def test_a_slot_that_was_released_is_taken_anew(ws, run):
    slots = ws.store.slots
    with ws.transaction():
        slots.take("key", 1, run.id)
        slots.release(run.id)
        assert slots.take("key", 1, run.id)
    assert slots.holders("key") == [run.id]


def test_changes_to_the_team_and_a_seal_are_seen_at_once(ws):
    people = ws.store.people
    with ws.transaction():
        assert people.look_up("ops") == (False, None)
        person = people.add(Person(name="ops", role="member"))
        assert people.look_up("ops") == (True, person)
        people.update(person, active=False)
        assert not people.look_up("ops")[1].active
        ws.store.seal("a copy")
        assert ws.store.info().sealed == "a copy"
