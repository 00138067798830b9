"""A name is unique within its environment."""

import pytest

from scheduler_tui.errors import BadInput, WriteRefused
from scheduler_tui.workspace.lookup import refs_starting
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.runs.hook_calls import WrongToken, call_hook
from scheduler_tui.workspace.schedules.hooks import digest_of
from scheduler_tui.workspace.team.environments import add_environment
from tests.support.web import web_server


@pytest.fixture(autouse=True)
def environments(ws):
    for name in ("staging", "production"):
        add_environment(ws, name)


@pytest.fixture
def both(bench):
    """The ids of staging's `etl` and of production's."""
    return [bench.add("etl", env=env, manual=True).id for env in ("staging", "production")]


def run(bench, *refs):
    for ref in refs:
        run_now(bench.ws, ref)
        bench.settle(seconds=1)


def column(cli, line, field="ref"):
    return [each[field] for each in cli.json(line)]


def test_a_bare_name_works_while_it_is_unambiguous(cli):
    cli("add etl --env staging --manual -- true")
    assert [cli.json(f"show {ref}")["ref"] for ref in ("etl", "staging/etl")] == ["etl", "etl"]
    assert "did you mean staging/etl?" in cli("show production/etl", code=3).err
    assert "did you mean staging/etl?" in cli("show staging/elt", code=3).err
    made = cli("duplicate etl etl --env production")
    assert "Added production/etl" in made.out
    assert "must say production/etl or staging/etl" in made.err
    assert "could mean production/etl or staging/etl" in cli("off etl", code=4).err
    assert "taken in staging" in cli("add etl --env staging --manual -- true", code=4).err
    cli("off staging/etl")
    listed = [(each["name"], each["ref"], each["status"]) for each in cli.json("list")]
    assert listed == [("etl", "staging/etl", "off"), ("etl", "production/etl", "active")]
    cli("delete staging/etl --yes")
    assert cli.json("show etl")["environment"] == "production"
    assert cli.json("restore staging/etl")["ref"] == "staging/etl"


def test_the_store_itself_refuses_a_second_in_one_environment(ws, bench, both):
    with pytest.raises(WriteRefused), ws.transaction():
        ws.store.schedules.update(bench.schedule("staging/etl"), environment="production")


def test_env_and_a_jobs_own_environment_settle_it(bench, cli, both, monkeypatch):
    run(bench, *both)
    assert column(cli, "runs etl --env staging") == ["staging/etl"]
    assert cli.json("inbox --schedule etl --env staging") == []
    assert cli.json("edit etl --env production --retries 2")["id"] == both[1]
    rule = cli.json("notify add --on failures --schedule etl --env staging --mail ops")
    assert (rule["schedule"], rule["env"]) == ("staging/etl", None)
    cli("notify add --on failures --schedule production/etl --env staging --mail ops", code=2)
    monkeypatch.setenv("SCHEDULER_RUN_ID", str(bench.runs("production/etl")[0].id))
    assert cli.json("show etl")["id"] == both[1]


def test_a_name_with_a_slash_means_itself_but_hides_no_shared_name(bench, cli):
    plain = bench.add("staging/etl", manual=True)
    assert f"name of schedule {plain.id}" in cli("add etl --env staging --manual -- true").err
    assert cli.json("show staging/etl")["id"] == plain.id
    cli("delete staging/etl --yes")
    assert cli.json("show staging/etl")["id"] == plain.id
    bench.add("etl", env="production", manual=True)
    assert cli.json("show staging/etl")["name"] == "etl"
    cli("restore default/staging/etl")
    assert "(etl in staging)" in cli("show staging/etl", code=4).err


def test_patterns_searches_and_completion_know_environments(ws, bench, cli, both):
    bench.add("staging-copy", manual=True)
    bench.add("load", env="staging", manual=True)
    run(bench, *both)
    assert column(cli, "off 'staging/*'") == ["staging/etl", "load"]
    assert column(cli, "on '*/etl'", "id") == both
    assert column(cli, "on 'staging*'") == ["staging-copy"]
    for listing in ("list", "runs", "history"):
        assert set(column(cli, f"{listing} --search production/et")) == {"production/etl"}
    assert cli.json("list --search /etl") == []
    assert refs_starting(ws, "sta") == ["staging-copy", "staging/etl"]
    assert refs_starting(ws, "staging/") == ["staging/etl", "staging/load"]


def test_no_change_puts_two_in_one_environment(bench, cli, both):
    assert "taken in production" in cli("edit staging/etl --env production", code=4).err
    cli("edit staging/etl --name old")
    change = cli.json("history old")[0]["id"]
    bench.add("etl", env="staging", manual=True)
    assert "taken in staging" in cli(f"undo {change}", code=4).err
    assert cli.json("edit old --name etl --env default")["ref"] == "default/etl"


def test_every_listing_tells_them_apart(bench, cli):
    for env in ("staging", "production"):
        bench.add("etl", env=env, every="1h", command="echo no luck; exit 1")
        cli(f"hook add {env}/etl")
        cli(f"notify mute {env}/etl --for 1d")
    for _ in range(3):
        bench.settle(hours=1)
    lines = ("list", "runs", "inbox", "events", "history", "health", "upcoming", "hook list")
    for line in (*lines, "search luck", "status"):
        out = cli(line, terminal=True, code=None).out
        assert all(ref in out for ref in ("staging/etl", "production/etl")), f"{line}\n{out}"
    for line in lines:
        assert {"staging/etl", "production/etl"} <= set(column(cli, line)), line
    assert column(cli, "inbox --group", "schedules") == [["production/etl", "staging/etl"]]
    assert "of 2 schedules" in cli("inbox --group").out
    assert cli.json("why staging/etl")["message"].startswith("staging/etl at ")
    series = [line.rpartition(" ")[0] for line in cli("metrics").out.splitlines()]
    assert len([each for each in set(series) if each.startswith("scheduler_schedule_status")]) == 2


def test_a_storm_of_one_does_not_hide_the_others_first_failure(bench, cli):
    with web_server() as hook:
        cli(f"notify add --on failures --url {hook.url}")
        for env in ("staging", "production"):
            bench.add("etl", env=env, manual=True, command="false")
        run(bench, *["staging/etl"] * 7, "production/etl")
        cli("notify send")
    last = hook.seen[-1].json
    assert (len(hook.seen), last["schedule"], last["ref"]) == (6, "etl", "production/etl")
    assert "production/etl: failed" in last["title"]
    assert "Z in production;" in last["text"]


def test_a_hooks_token_says_which_is_meant(ws, cli, both):
    added = cli.json("hook add production/etl")
    assert added["path"] == "/hooks/production/etl"
    digest = digest_of(added["token"])
    for name in ("etl", "production/etl"):
        assert call_hook(ws, digest, name, {}, "key")[0].schedule_id == both[1]
    with pytest.raises(WrongToken):
        call_hook(ws, digest, "staging/etl", {}, None)


def test_a_link_means_its_own_environment_even_once_that_one_is_deleted(bench, cli, both):
    for env in ("staging", "production"):
        bench.add("load", env=env, after_success="etl")
    run(bench, "production/etl")
    assert (bench.states("staging/load"), bench.states("production/load")) == ([], ["succeeded"])
    assert "staging/load cannot run without staging/etl" in cli("delete staging/etl --yes").err
    cli("delete staging/load --yes")
    cli("restore staging/load")
    run(bench, "production/etl")
    assert bench.states("staging/load") == []
    assert "staging/load waits for staging/etl" in cli("status", code=None).out


def test_a_link_to_another_environment_gives_way_only_to_its_own(bench, cli):
    bench.add("etl", env="production", manual=True)
    assert "waits for production/etl" in cli("add load --env staging --after-success etl -- :").out
    bench.add("etl", manual=True)
    assert "production/etl" in cli("export").out
    run(bench, "default/etl", "production/etl")
    assert len(bench.runs("load")) == 1
    with pytest.raises(BadInput, match="could mean default/etl or production/etl"):
        bench.add("other", env="staging", after_success="etl")
    bench.add("etl", env="staging", manual=True)
    run(bench, "production/etl", "staging/etl")
    assert [each.parent_run for each in bench.runs("load")[1:]] == [bench.runs("staging/etl")[0].id]


def test_links_follow_renames_and_moves(bench, cli, both):
    bench.add("load", env="staging", after_success="etl,production/etl,staging/etl")
    bench.add("fetch", env="staging", manual=True)
    run(bench, "production/etl")
    cli("edit production/etl --name fetch")
    cli("edit staging/etl --env default")
    assert cli.json("show load")["after_success"] == ["etl", "production/fetch", "default/etl"]
    run(bench, "staging/fetch")
    assert bench.runs("load") == []
    run(bench, "etl")
    assert bench.states("load") == ["succeeded"]


def test_a_cycle_is_found_across_environments_and_only_there(bench, both):
    bench.edit("production/etl", after_success="staging/etl")
    with pytest.raises(BadInput, match="staging/etl after production/etl after staging/etl"):
        bench.edit("staging/etl", after_success="production/etl")
