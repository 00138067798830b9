"""Stores that version 0.1 itself left in the middle of its work, on both databases."""

import json
from contextlib import closing
from datetime import datetime

import pytest

from scheduler_tui.cli.workspace import open_workspace
from tests.support.bench import Workbench
from tests.support.cli import Cli
from tests.support.enforced import not_root
from tests.support.release.old_program import ROOT, run_commands, run_script, unpack_old
from tests.support.web import web_server

STORY = (ROOT / "tests/support/release/format_1_story.py").read_text(encoding="utf-8")
_PG_SCHEMA = """
SELECT table_name || '.' || column_name, concat_ws(' ', data_type, is_nullable, column_default,
    collation_name, is_identity) FROM information_schema.columns WHERE table_schema = 'public'
UNION ALL SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'
UNION ALL SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
UNION ALL SELECT tablename, tableowner FROM pg_tables WHERE schemaname = 'public' ORDER BY 1, 2
"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return unpack_old(tmp_path_factory.mktemp("old"))


def schema_of(location, home):
    with closing(open_workspace(location, home).store) as store:
        of_file = "SELECT name, sql FROM sqlite_master ORDER BY name"
        return store.database.query(_PG_SCHEMA.strip() if store.is_server else of_file)


def fields_of(old, new):
    """Later versions may add fields."""
    if isinstance(old, dict):
        return {name: fields_of(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [fields_of(*pair) for pair in zip(old, new, strict=True)]
    # Version 0.1 had one word for both kinds of step that has not run.
    return old if (old, new) == ("pending", "not_reached") else new


def test_all_that_was_under_way_goes_on(old, store_location, home, clock, cli, tmp_path, request):
    (folder := tmp_path / "work").mkdir()
    request.addfinalizer((folder / "gate").touch)
    with web_server() as hook:
        then = json.loads(run_script(old, store_location, STORY, folder, hook.url))
        clock.now = datetime.fromisoformat(then["now"])
        for line, listing in then["listings"].items():
            assert fields_of(listing, cli.json(line)) == listing, line
        assert {line: cli.json(line)["cause"] for line in then["causes"]} == then["causes"]
        causes = set(then["causes"].values())
        assert causes >= {"ran", "could_not_start", "no_loop", "skipped", "pool"}
        cli("notify send")
        assert [each.json["schedule"] for each in hook.seen] == ["fails"]

    ws = open_workspace(store_location, home, clock=clock)
    with closing(ws.store), closing(Workbench(ws, clock, folder)) as bench:
        assert ws.store.damage() == []
        assert {run.name: (run.state, run.reason) for run in bench.runs(None) if not run.ended} == {
            "again": ("retrying", "timer"),
            "step-again": ("retrying", "timer"),
            "paused": ("retrying", "pause"),
            "asleep": ("waiting", "timer"),
            "running": ("running", "started"),
            "pooled": ("queued", "pool"),
            "stopping": ("running", "started"),
            "serial": ("queued", "overlap"),
            "single": ("running", "started"),
            "mid-step": ("running", "started"),
            "between": ("running", "due"),
            "unbegun": ("queued", "due"),
        }
        bench.step_until(lambda: all(bench.runs(name)[0].ended for name in ("stopping", "unbegun")))
        assert bench.states("stopping") == ["cancelled"]
        assert bench.states("pooled") + bench.states("serial") == ["queued", "running", "queued"]

        # The rule has told of this streak already.
        cli("run flaky")
        bench.step_until(lambda: bench.states("flaky") == ["failed", "failed"])
        bench.open_gate()
        cli("run flaky")
        cli("retry", bench.runs("broken")[0].id)
        bench.settle()
        told = [run.spec.data["event"]["kind"] for run in bench.runs(None) if run.cause == "event"]
        assert told == ["failed", "back_to_normal"]
        (running,) = bench.runs("running")
        assert (running.exit_code, running.attempt, bench.output(running)) == (7, 1, "ended\n")
        assert bench.states("pooled") + bench.states("serial") == ["succeeded"] * 3
        assert bench.states("paused") + bench.states("again") == ["retrying"] * 2

        wake_at = bench.runs("asleep")[0].wake_at
        bench.settle(seconds=(wake_at - clock.now).total_seconds() - 1)
        assert bench.states("asleep") + bench.states("paused") == ["waiting", "succeeded"]
        bench.settle(seconds=1)
        assert [(run.state, run.attempt) for run in bench.runs("again")] == [("succeeded", 2)]
        flows = ["asleep", "between", "broken", "mid-step", "step-again", "unbegun"]
        for name in flows:
            last = bench.runs(name)[-1]
            assert (last.state, bench.output(last).splitlines()[-1]) == ("succeeded", "kept"), name
        assert sorted((folder / "begun").read_text().split()) == flows
        assert not [run for run in bench.runs(None) if not run.ended]
        assert ws.store.database.query("SELECT * FROM slots") == []


@pytest.mark.databases("postgres")
def test_it_goes_on_as_well_if_the_store_is_enforced_at_once(
    old, store_location, postgres, home, clock, cli, tmp_path, request
):
    (folder := tmp_path / "work").mkdir()
    request.addfinalizer((folder / "gate").touch)
    with web_server() as hook:
        then = json.loads(run_script(old, store_location, STORY, folder, hook.url))
    clock.now = datetime.fromisoformat(then["now"])
    url = postgres.as_role(store_location, "a-loop")
    for line in ("team init", "user add a-loop --env default", "team enforce --yes"):
        cli(line)
    ws = open_workspace(url, home, clock=clock)
    with not_root(), closing(ws.store), closing(Workbench(ws, clock, folder)) as bench:
        going = [run.id for run in bench.runs(None) if not run.ended]
        bench.open_gate()
        for hours in (0, 1, 1, 1, 1, 1):
            bench.settle(hours=hours)
        ends = {run.name: run.state for run in ws.store.runs.several(going)}
    others = {name: state for name, state in ends.items() if state != "succeeded"}
    assert (len(ends), others) == (12, {"running": "failed", "stopping": "cancelled"})


def test_it_gets_the_tables_of_a_new_store(old, database, store_location, home, tmp_path, request):
    run_commands(old, store_location, "add job --now -- true")
    new = str(tmp_path / "new.db")
    if database == "postgres":
        new = request.getfixturevalue("postgres").new_database()
    assert schema_of(store_location, home) == schema_of(new, home)


def test_each_name_finds_the_schedule_that_it_did(old, store_location, cli):
    names = {
        "etl": "staging",
        "staging/etl": "default",
        "gone": "staging",
        "staging/load": "staging",
    }
    adds = (f"add {name} --env {env} --every 1d -- true" for name, env in names.items())
    again = ("delete gone --yes", "add gone --every 1d -- true", "delete gone --yes")
    run_commands(old, store_location, "env add staging", *adds, *again)
    assert [cli.json(f"show {name}")["id"] for name in names] == [1, 2, 5, 4]
    cli("duplicate staging/load staging/load --env default")
    assert cli.json("show staging/staging/load")["id"] == 4


@pytest.mark.databases("postgres")
@pytest.mark.parametrize("migrator", ["owner", "superuser"])
def test_the_team_waits_for_the_owner_and_keeps_its_rights(
    old, store_location, postgres, home, clock, cli, migrator
):
    urls = {name: postgres.as_role(store_location, name) for name in ("a-member", "a-viewer")}
    member, viewer = (Cli(url, clock) for url in urls.values())
    lines = ["team init", "user add a-member --role member", "user add a-viewer --role viewer"]
    run_commands(old, store_location, *lines, "add job --every 1d -- true", "run job")
    for person in (member, viewer):
        assert "only its owner can migrate it" in person("list", code=5).err
    assert not list(home.rglob("*.bak"))

    by_root = Cli(postgres.as_role(store_location, "postgres"), clock)
    (cli if migrator == "owner" else by_root)("list")
    owners = "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'public'"
    assert len(postgres.sql(owners, url=store_location)) == 1
    member("add more --every 1d -- true")
    member("run more")
    member("stop job")
    assert member.json("runs job")[0]["state"] == "cancelled"
    assert len(viewer.json("runs")) == 2
    rights = "SELECT has_table_privilege('tasks', 'SELECT'), has_table_privilege('tasks', %s)"
    assert postgres.sql(rights, "INSERT, UPDATE, DELETE", url=urls["a-viewer"]) == [(True, False)]
