"""Limits, usage, exit codes and the start of a run, as a schedule and a flow have them."""

import sys

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.amounts import limits_of
from tests.support.alerts import rule
from tests.support.flows import deploy, flow_of_steps, run_steps

MIB = 1 << 20


def taking(mebibytes):
    return f"run = ['{sys.executable}', '-S', '-c', 'b\"x\" * {mebibytes * MIB}']"


@pytest.mark.databases("sqlite")
def test_amounts_as_people_type_them(bench):
    for size in ("1.5g", "1536 MiB", "1536MB", 1536 * MIB):
        job = bench.spec(now=True, memory_max=size, cpu_max=0.5, ok_exit="24, 0").job
        assert (job.memory_max, job.cpu_max, job.ok_exit) == ("1536M", "50%", (0, 24))
        assert limits_of(job) == {"memory_max": 1536 * MIB, "cpu_max": 50}
    bad = [("memory_max", "500"), ("memory_max", "50%"), ("cpu_max", "0"), ("ok_exit", "256")]
    for name, value in [*bad, ("secret", "A=hunter22")]:
        with pytest.raises(BadInput) as refusal:
            bench.spec(now=True, **{name: value})
        assert refusal.value.field == name


@pytest.mark.databases("sqlite")
def test_a_limit_that_cannot_be_enforced_is_never_ignored(bench, cli, tmp_path):
    words = "Its memory max cannot be enforced"
    assert words in cli("add big --now --memory-max 1G --command true").err
    (tmp_path / "f.toml").write_text(flow_of_steps("run = 'true'\nmemory_max = '1G'"))
    assert words in cli("flow deploy", tmp_path / "f.toml").err
    bench.add(flow="f", manual=True)
    said = [each["message"] for each in cli.json("doctor", code=1) if words in each["message"]]
    assert len(said) == 2
    bench.settle()
    assert "cannot enforce its memory max" in bench.runs("big")[0].error


def test_exit_codes_can_count_as_success(bench):
    for code in (0, 24, 23):
        bench.add(f"exits {code}", now=True, ok_exit="24", command=f"exit {code}")
    bench.settle()
    ends = [
        (run.state, run.exit_code) for code in (0, 24, 23) for run in bench.runs(f"exits {code}")
    ]
    assert ends == [("succeeded", 0), ("succeeded", 24), ("failed", 23)]


def test_a_step_has_its_own_settings_or_the_schedules(bench):
    first = "run = 'nice; exit 24'\nsave_as = 'a'"
    second = "run = 'nice; exit 3'\nsave_as = 'b'\nnice = 19\nok_exit = [3]"
    run = run_steps(bench, first, second, "run = 'exit 3'", nice=18, ok_exit="24")
    assert (run.state, run.step) == ("failed", 2)
    assert [run.variables[name]["output"] for name in "ab"] == ["18", "19"]


def test_a_flow_sums_the_time_and_takes_the_greatest_memory(bench, cli):
    deploy(bench.ws, f"name = 'inner'\n[[steps]]\n{taking(90)}")
    run = run_steps(bench, taking(40), "flow = 'inner'", taking(40))
    inner, outer = cli.json("runs")
    assert outer["id"] == run.id
    assert 90 * MIB < outer["peak_memory"] == inner["peak_memory"] < 120 * MIB
    assert outer["cpu_seconds"] > inner["cpu_seconds"] > 0


def test_started_is_told_once_a_run_and_only_if_a_rule_wants_it(bench, cli):
    rule(bench, on="failures,succeeded", schedule=bench.add("unheard", now=True).name, command=":")
    bench.settle()
    assert not bench.events("started")
    rule(bench, on="started", command="echo $DATA_event_message")
    run_steps(bench, "run = 'true'", "run = 'true'")
    bench.add("twice", now=True, retries=1, command="false")
    bench.settle()
    bench.settle(minutes=1)
    told = [run for run in cli.json("runs") if run["schedule"] == "rule 2"]
    assert sorted(cli(f"logs {run['id']}").out for run in told) == [
        "job started\n",
        "twice started\n",
    ]
