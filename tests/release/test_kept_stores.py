"""Each store that an earlier version left must open whole. See docs/contributing.md."""

import json
from contextlib import closing
from typing import get_args

import pytest

from scheduler_tui import __version__
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.fields.spec_fields import FIELD_NAMES, to_fields
from scheduler_tui.model.run import RunState
from tests.support.bench import Workbench
from tests.support.cli import Cli
from tests.support.clock import FakeClock
from tests.support.release.kept_store import (
    ADMIN,
    HOST_FOLDER,
    LEFT_AT,
    RUNNER,
    STORES,
    acting_as,
    unpack,
)
from tests.support.web import web_server

KEPT = sorted(STORES.glob("[0-9]*"))
each_store = pytest.mark.parametrize("kept", KEPT, ids=lambda at: at.name)
since_0_2 = pytest.mark.parametrize("kept", KEPT[1:], ids=lambda at: at.name)
this_version = pytest.mark.parametrize("kept", [STORES / __version__], ids=[__version__])


@pytest.fixture(autouse=True)
def as_its_admin():
    with acting_as(ADMIN):
        yield


@pytest.fixture
def clock():
    return FakeClock(LEFT_AT)


@pytest.fixture
def cli(home, clock):
    return Cli(str(home / "scheduler.db"), clock)


@pytest.fixture
def hook():
    with web_server() as server:
        yield server


@pytest.fixture
def bench(kept, home, clock, hook, tmp_path):
    unpack(kept, home, hook.url)
    ws = open_workspace(home=home, clock=clock)
    with closing(ws.store), closing(Workbench(ws, clock, tmp_path)) as workbench:
        yield workbench


def listings_of(kept):
    return json.loads((kept / "listings.json").read_text(encoding="utf-8"))


def test_this_version_has_kept_a_store_with_every_state_of_a_run():
    runs = listings_of(STORES / __version__)["runs"]
    assert {run["state"] for run in runs} == set(get_args(RunState))


@this_version
def test_this_version_has_kept_every_setting_and_a_row_of_every_table(bench, cli):
    plain = to_fields(bench.spec(manual=True))
    specs = [to_fields(bench.schedule(str(each["id"])).spec) for each in cli.json("list")]
    used = {name for spec in specs for name in FIELD_NAMES if spec.get(name) != plain.get(name)}
    assert set(FIELD_NAMES) - used == set()
    database = bench.ws.store.database
    empty = {table for table in database.tables() if not database.query(f"SELECT 1 FROM {table}")}
    # Only PostgreSQL holds output, and a loop hands a signal over at once.
    assert empty == {"output", "signals"}


@each_store
def test_it_has_the_tables_of_a_new_store_once_opened(bench, tmp_path):
    """Fails if a released migration is edited, where the next should have been added."""
    with closing(open_workspace(home=tmp_path / "new").store) as new:
        schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
        assert bench.ws.store.database.query(schema) == new.database.query(schema)
    assert bench.ws.store.database.damage() == []


@each_store
def test_every_listing_says_what_it_said_then(kept, home, cli):
    unpack(kept, home)
    for line, then in listings_of(kept).items():
        value = cli.json(line)
        now = value if isinstance(value, list) else [value]
        if line == "config list":
            now = [each for each in now if each["name"] in {old["name"] for old in then}]
        assert len(now) == len(then), line
        for new, old in zip(now, then, strict=True):
            assert old_fields(new, old) == old, line


def old_fields(new, old):
    """A record may gain fields, and so may each of a flow's steps in it."""
    fields = {name: new[name] for name in old}
    if "steps" in fields:
        fields["steps"] = [
            old_fields(*pair) for pair in zip(new["steps"], old["steps"], strict=True)
        ]
    return fields


@each_store
def test_its_schedules_stand_as_they_were_left(kept, bench, cli):
    untimed = ("clean", "extract", "graph", "ingest", "load")
    since = {
        **dict.fromkeys((*untimed, "default/twin", "staging/twin"), ("active", None)),
        "rested": ("active", "2027-03-31T12:00:00Z"),
        **dict.fromkeys(("timer", "remote"), ("off", None)),
    }
    assert {each["ref"]: (each["status"], each["next_run"]) for each in cli.json("list")} == {
        **(since if kept in KEPT[1:] else {}),
        "again": ("finished", None),
        "applied": ("active", "2027-03-15T06:00:00Z"),
        "backup": ("active", "2027-03-03T02:00:00Z"),
        "boot": ("active", None),
        "busy": ("retrying", "2027-03-01T16:00:00Z"),
        "counter": ("active", "2027-03-01T16:00:00Z"),
        "crashed": ("finished", None),
        "digest/staging/nightly": ("active", "2027-03-01T22:00:00Z"),
        "fails": ("finished", None),
        "held": ("held", None),
        "later": ("active", "2027-03-02T08:00:00Z"),
        "paused": ("paused", "2027-03-11T13:00:00Z"),
        "pinned": ("active", "2027-03-08T12:00:00Z"),
        "report": ("active", "2027-04-01T09:09:45Z"),
        "rotate": ("off", None),
        "slow": ("finished", None),
        "strict": ("active", "2027-03-01T16:00:00Z"),
        "unharvested": ("finished", None),
        "visit-depot": ("finished", None),
        "visit-depot/reminder-6-1": ("active", "2027-03-02T12:00:00Z"),
        "weekly": ("off", None),
    }
    assert cli("logs fails").out == "broken\n"
    cli("restore", cli.json("history gone")[0]["id"])
    assert cli.json("show gone")["cron"] == ["0 1 * * *"]


@each_store
def test_a_loop_records_the_job_that_ended_unseen_and_runs_what_was_queued(kept, bench, home):
    bench.settle()
    (run,) = bench.runs("unharvested")
    assert (run.state, run.exit_code, run.finished_at) == ("failed", 7, LEFT_AT)
    assert bench.output(run) == "ended with no loop\n"
    assert not list((home / HOST_FOLDER).glob("keepers/keeper-*"))
    # What was stored stays as it was. The new run's TOKEN is masked.
    outputs = [bench.output(run) for run in bench.runs("backup")]
    stored = "secret" if kept.name == "0.1.0" else "***"
    assert outputs == [f"saved {stored}, città\n", "saved ***, città\n"]
    assert bench.states("boot") == ["succeeded"]
    assert bench.states("counter") == ["succeeded", "missed", "succeeded", "succeeded"]


@each_store
def test_waits_reminders_retries_and_state_go_on(bench):
    def printed(name):
        return bench.output(bench.runs(name)[-1])

    bench.settle(hours=1)
    assert printed("counter") == "count 4\n"
    bench.settle(hours=20)
    assert printed("visit-depot/reminder-6-1") == "See you soon, depot\n"
    assert printed("later") == "later\n"
    assert printed("digest/staging/nightly") == "digest\n"
    assert [(run.state, run.attempt) for run in bench.runs("again")] == [("failed", 2)]
    bench.settle(days=1)
    (visit,) = bench.runs("visit-depot")
    assert (visit.state, visit.version) == ("succeeded", 1)
    before, *_, after = bench.output(visit).splitlines()
    assert (before, after) == ("Confirmed for depot in eu", "How was it, depot?")
    assert bench.states("paused") == bench.states("held") == bench.states("rotate") == []


@each_store
def test_its_unsent_alerts_are_sent(bench, cli, hook):
    cli("notify send")
    sent = [(each.path, each.json["schedule"], each.json["exit_code"]) for each in hook.seen]
    assert sent == [("/failed", "fails", 3)] * 2


@since_0_2
def test_its_question_trigger_key_and_request_go_on(bench, cli):
    (asking,) = bench.runs("graph")
    cli("approve", asking.id, "--set", 'tables=["orders"]')
    cli("run clean")
    assert cli.json("run extract --key build-1")["id"] == bench.runs("extract")[0].id
    bench.settle()
    for name in ("graph", "load", "extract", "ingest", "default/twin"):
        assert bench.states(name) == ["succeeded"], name
    assert bench.runs("default/twin")[0].actor == RUNNER
    assert bench.output(bench.runs("extract")[0]) == "with ***\n"
