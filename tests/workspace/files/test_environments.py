"""The same files in two environments, and the variables that tell those apart."""

import shutil
from pathlib import Path

import pytest

from tests.support.flows import run_steps
from tests.support.samples.checkouts import FLOW, OWN, RULE, entry

on_sqlite = pytest.mark.databases("sqlite")
LOOP_RULE = '[[rules]]\non = "host_silent"\nmail = "ops"\n'


def in_environment(cli, env):
    schedules = [each for each in cli.json("list") if each["environment"] == env]
    rules = [each["id"] for each in cli.json("notify list") if each["source"].endswith(env)]
    return [(each["id"], each["command"], each["source"]) for each in schedules], rules


def test_production_never_touches_staging(whole, cli):
    whole.apply()
    staging = in_environment(cli, "staging")
    assert whole.apply("--env production --prune")["created"] == ["a", "b"]
    assert [len(part) for part in in_environment(cli, "production")] == [3, 2]
    shutil.rmtree(whole.folder / "more")
    whole.write("a.toml", entry("a", 'command = "false"'))
    done = whole.apply("--env production --prune")
    assert (done["changed"], done["pruned"], len(done["rules"]["pruned"])) == (["a"], ["b"], 2)
    # Nor does a forgotten --env.
    whole.write("a.toml", entry("z"))
    assert whole.apply("--prune")["pruned"] == []
    assert in_environment(cli, "staging") == staging
    assert cli.json("flow list")[0]["environments"] == {"staging": 1}


@pytest.mark.parametrize("last", ["schedules = []", entry("c", "command='x'\nenv='production'")])
def test_files_of_one_name_that_name_their_environments(files, cli, last):
    for env in ("staging", "production"):
        own = f'command = "true"\nenv = "{env}"'
        files.write(f"{env}/jobs.toml", entry("a", own) + entry("b", own) + RULE + 'schedule = "a"')
        done = files.apply("--prune", path=f"{env}/jobs.toml")
        assert (done["created"], done["pruned"], done["rules"]["pruned"]) == (["a", "b"], [], [])
    assert "staging/a stays as it is" in done["notes"][0]
    files.write("production/jobs.toml", last)
    files.apply("--prune", path="production/jobs.toml")
    assert len(in_environment(cli, "staging")[0]) == 2
    assert "staging/a" in [each["schedule"] for each in cli.json("notify list")]


@on_sqlite
def test_one_file_may_span_environments(files):
    both = entry("a") + entry("a", 'command = "true"\nenv = "staging"')
    files.write("a.toml", both + entry("b", 'command = "true"\nenv = "production"'))
    assert files.apply("")["created"] == ["default/a", "staging/a", "b"]
    files.write("a.toml", both)
    assert files.apply("--prune")["pruned"] == ["b"]


@on_sqlite
def test_a_schedule_that_was_moved_away_is_not_pruned_there(files, cli):
    files.write("a.toml", entry("a"))
    files.apply()
    cli("edit a --env production")
    files.write("a.toml", "schedules = []")
    assert files.apply("--env staging --prune")["pruned"] == []


def test_a_rule_hears_and_acts_only_in_its_environment(files, bench):
    rule = '[[rules]]\non = "failures"\ncommand = "echo $SCHEDULER_ENVIRONMENT"\n'
    files.write("a.toml", entry("a", 'command = "test $SCHEDULER_ENVIRONMENT = staging"') + rule)
    files.apply()
    files.apply("--env production")
    bench.settle(days=1)
    assert [bench.output(run) for run in bench.runs(None) if run.name != "a"] == ["production\n"]


@on_sqlite
def test_a_rule_about_the_loops_stays_until_each_environment_drops_it(files, cli):
    files.write("a.toml", LOOP_RULE)
    files.apply()
    files.apply("--env production")
    files.write("a.toml", "rules = []")
    for env, left in (("production", 1), ("staging", 0)):
        files.apply(f"--env {env} --prune")
        assert len(cli.json("notify list")) == left


@on_sqlite
@pytest.mark.parametrize(
    "text",
    [RULE + 'schedule = "x"', '[[schedules]]\nname = "a"\ncommand = "true"\nafter_success = "x"'],
)
def test_a_bare_name_does_not_reach_into_another_environment(files, cli, text):
    cli("add x --env production --every 1h -- true")
    files.write("a.toml", text)
    assert "not in staging" in files.apply(code=2)


@on_sqlite
def test_a_flows_own_schedule_is_named_without_its_environment(files, cli):
    files.write("f.toml", FLOW + OWN)
    follower = '[[schedules]]\nname = "a"\ncommand = "true"\nafter_success = "f/own"\n'
    files.write("a.toml", follower + RULE + 'schedule = "f/own"')
    assert set(files.drift().values()) == {"missing"}
    files.apply()
    assert cli.json("show a")["after_success"] == ["f/staging/own"]
    assert cli.json("notify list")[0]["schedule"] == "f/staging/own"


@on_sqlite
def test_it_says_when_a_pool_is_shared(files):
    files.write("a.toml", entry("a", 'command = "true"\npool = "db"'))
    assert files.apply()["notes"] == []
    assert files.apply("--env production")["notes"] == ["Pool db shares its slots with staging."]


def test_a_command_gets_its_environments_variables_below_its_own(bench, cli):
    cli("env edit default --var A=env --var B=env --var C=env --var PATH=/api --var x_y=env")
    command = (
        'echo $A $DATA_A $B $DATA_B $C $DATA_C $PATH $DATA_x_y; grep -c /api "$SCHEDULER_DATA"'
    )
    bench.add(now=True, command=command, var=["B=own"], data={"C": "data", "x": {"y": "data"}})
    bench.settle()
    assert bench.output(bench.runs()[0]) == "env env own env env data /usr/bin:/bin data\n1\n"


@on_sqlite
def test_those_that_look_secret_are_masked_in_commands_and_steps(bench, cli):
    cli("env edit default --var API_TOKEN=tok-8f3a91 --var DB_PASSWORD=hunter22 --var DB=shop-db")
    text = "echo $API_TOKEN $DATA_API_TOKEN $DB_PASSWORD $DATA_DB_PASSWORD $DB"
    bench.add("command", now=True, command=text, var=["DB_PASSWORD=its-own-one"])
    run_steps(bench, f"run = '{text}'")
    assert {bench.output(run) for run in bench.runs(None)} == {"*** *** *** *** shop-db\n"}


@on_sqlite
def test_the_example_runs_in_each_environment(files, cli, bench):
    shutil.copytree(Path(__file__).parents[3] / "examples/shop", files.folder)
    for env in ("staging", "production"):
        cli(f"env edit {env} --var SHOP_DB=shop_{env}")
        assert files.apply(f"--env {env}")["flows"]["deployed"][0]["warnings"] == []
    cli("run staging/dump")
    bench.step_until(lambda: bench.states("sales/staging/after-dump") == ["succeeded"])
    printed = [bench.output(run) for run in bench.runs(None)]
    assert printed == ["dumping shop_staging\n", "sales of shop_staging\n"]
    assert files.drift() == {}
