"""Whose `keep_days` a store is pruned by."""

from contextlib import closing
from dataclasses import replace

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon.pruner import Pruner
from scheduler_tui.errors import NotAllowed
from scheduler_tui.model.team.people import Person
from scheduler_tui.workspace.records import record_event
from scheduler_tui.workspace.upkeep.keep_days import days_kept, set_days_kept
from scheduler_tui.workspace.upkeep.retention import Sweep

on_sqlite = pytest.mark.databases("sqlite")


def survives(bench, days, own_setting):
    """Whether an event of that age outlasts the loop of somebody with this setting."""
    ws = replace(bench.ws, settings=replace(bench.ws.settings, keep_days=own_setting))
    with ws.transaction():
        record_event(ws, "failed", "it failed")
    newest = bench.events("failed")[-1]
    bench.clock.advance(days=days)
    Pruner(ws, bench.loop.folder).do_all()
    return newest in bench.events("failed")


def test_a_team_s_store_goes_by_what_an_admin_set_for_all(cli, bench, home):
    cli("team init")
    assert survives(bench, 2, own_setting=1)
    assert "for everybody" in cli("config set keep_days 365").out
    assert survives(bench, 100, own_setting=90)
    assert not survives(bench, 366, own_setting=1000)
    assert not (home / "config.toml").exists()
    assert cli("config get keep_days").out == "365\n"
    assert cli.json("prune --dry-run")["keep_days"] == 365
    assert cli.json("history")[0]["action"] == "configure"
    assert cli.json("config unset keep_days") == {"name": "keep_days", "value": 90, "default": 90}


def test_a_member_cannot_set_it(cli, ws):
    cli("team init")
    with ws.transaction():
        ws.store.people.add(Person(name="dev", role="member"))
    with pytest.raises(NotAllowed, match="not an admin"):
        set_days_kept(replace(ws, actor="dev"), 1)
    assert days_kept(ws) == 90


@pytest.mark.databases("postgres")
def test_one_host_s_file_does_not_shorten_what_a_server_keeps(cli, bench):
    assert survives(bench, 2, own_setting=1)
    assert survives(bench, 100, own_setting=365)
    cli("config set keep_days 1")
    assert not survives(bench, 2, own_setting=90)


@on_sqlite
def test_a_private_store_goes_by_the_file(bench):
    assert not survives(bench, 2, own_setting=1)


@on_sqlite
@pytest.mark.parametrize("way", ["team", "server"])
@pytest.mark.slow
def test_a_store_that_becomes_shared_keeps_the_setting_it_had(cli, ws, tmp_path, request, way):
    cli("config set keep_days 365")
    location = request.getfixturevalue("postgres_url") if way == "server" else ws.store.location
    cli("team init") if way == "team" else cli("store copy", location)
    with closing((other := open_workspace(location, tmp_path / "another home")).store):
        assert days_kept(other) == 365


@pytest.mark.databases("postgres")
def test_a_store_that_becomes_private_keeps_the_setting_it_had(cli, home, tmp_path):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("keep_days = 7\n")
    cli("store copy", tmp_path / "new.db")
    with closing((copy := open_workspace(str(tmp_path / "new.db"), home)).store):
        assert days_kept(copy) == 90


def test_raising_it_stops_a_sweep_that_is_under_way(bench):
    ws = bench.ws
    with ws.transaction():
        record_event(ws, "failed", "it failed")
    set_days_kept(ws, 1)
    bench.clock.advance(days=5)
    sweep = Sweep(ws)
    assert sweep.advance()
    set_days_kept(ws, 365)
    sweep.finish()
    assert bench.events("failed")


@on_sqlite
def test_a_bad_value_in_the_file_can_be_mended_on_a_team_s_store(cli, home):
    cli("team init")
    (home / "config.toml").write_text("keep_days = 0\n")
    assert cli.json("config set keep_days 7")["value"] == 7
    assert cli.json("prune --dry-run")["keep_days"] == 7


@on_sqlite
def test_settings_make_no_store(cli, home):
    cli("config set keep_days 7")
    cli("config")
    assert [path.name for path in home.iterdir()] == ["config.toml"]
