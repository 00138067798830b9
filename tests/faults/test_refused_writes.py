"""A write that breaks a constraint costs its own schedule, and no other."""

import pytest

from tests.support.storage.constraints import allow_again, refuse

pytestmark = pytest.mark.timeout(120)

# The bad schedule is the first.
WRITES = {
    "its run": ("INSERT ON runs", "NEW.name = 'bad'"),
    "its claim": ("INSERT ON attempts", "NEW.schedule_id = 1"),
    "its result": ("UPDATE ON runs", "NEW.name = 'bad' AND NEW.state = 'succeeded'"),
    "any change to its run": ("UPDATE ON runs", "NEW.name = 'bad'"),
    "its events": ("INSERT ON events", "NEW.subject = 'bad'"),
}


def states(cli, name):
    return [run["state"] for run in cli.json(f"runs {name}")]


def tick_twice(cli, clock):
    for _ in range(2):
        clock.advance(minutes=1)
        cli("tick")


@pytest.fixture(autouse=True)
def _two_schedules(cli, ws):
    cli("add bad --every 1m -- true")
    cli("add good --every 1m -- true")


@pytest.mark.parametrize("write", WRITES)
def test_that_one_is_held_until_it_is_turned_on(cli, ws, clock, write):
    refuse(ws, *WRITES[write])
    tick_twice(cli, clock)
    assert states(cli, "good") == ["succeeded"] * 2
    shown = cli.json("show bad")
    assert shown["status"] == "held"
    assert "house rule" in shown["status_reason"]
    failed = [each["message"] for each in cli.json("doctor", code=1) if each["status"] == "failed"]
    assert any("bad" in words and "house rule" in words for words in failed)

    allow_again(ws)
    cli("on bad")
    tick_twice(cli, clock)
    assert states(cli, "bad")[0] == "succeeded"


def test_one_that_cannot_even_be_held_is_passed_over_until_it_is_mended(cli, ws, clock):
    refuse(ws, "UPDATE ON schedules", "NEW.name = 'bad'")
    tick_twice(cli, clock)
    assert (states(cli, "good"), states(cli, "bad")) == (["succeeded"] * 2, [])
    (event,) = cli.json("events --kind held")
    assert "house rule" in event["message"]
    allow_again(ws)
    tick_twice(cli, clock)
    assert states(cli, "bad")[0] == "succeeded"


def test_a_unique_index(cli, ws, clock):
    ws.store.database.query("CREATE UNIQUE INDEX only_one ON runs (name) WHERE name = 'bad'")
    tick_twice(cli, clock)
    assert (states(cli, "good"), states(cli, "bad")) == (["succeeded"] * 2, ["succeeded"])
    assert cli.json("show bad")["status"] == "held"


def test_a_rule_whose_run_is_refused_costs_no_result(cli, ws, clock):
    cli("off bad")
    cli("add after --every 1d -- true")
    cli("notify add --on succeeded --schedule good --run after")
    refuse(ws, "INSERT ON runs", "NEW.name = 'after'")
    tick_twice(cli, clock)
    assert states(cli, "good") == ["succeeded"] * 2
    assert "house rule" in cli.json("inbox")[0]["error"]


def test_a_person_is_told_of_the_refusal(cli, ws):
    refuse(ws, "INSERT ON runs", "NEW.name = 'bad'")
    assert "refuses this write: house rule" in cli("run bad", code=5).err
