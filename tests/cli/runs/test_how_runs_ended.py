"""What the record says of runs that were stopped, never started or did not get to their end."""

import pytest

from tests.support.alerts import end_runs_on_time
from tests.support.bench import GATED
from tests.support.flows import run_steps


def steps(cli, run):
    return [(each["state"], each["note"]) for each in cli.json("flow steps", run.id)["steps"]]


@pytest.mark.parametrize(
    ("line", "reason"),
    [("stop job", "stopped by"), ("run job", "replaced by run 2")],
)
def test_a_stopped_job_is_an_event_that_rules_can_name(bench, cli, line, reason):
    bench.add(every="1d", command=GATED, overlap="replace")
    bench.add("tell", every="1d", command='echo "$DATA_event_kind $DATA_event_run"')
    cli("notify add --on cancelled --schedule job --run tell")
    cli("run job")
    bench.step_until(lambda: bench.runs()[0].pid)
    cli(line)
    bench.step_until(lambda: bench.states("tell") == ["succeeded"])
    (event,) = cli.json("events --kind cancelled")
    assert (event["run"], event["schedule"]) == (1, "job")
    assert event["message"].startswith(f"job was cancelled: {reason}")
    assert cli("logs tell").out == "cancelled 1\n"
    assert cli.json("inbox") == []


@pytest.mark.parametrize("line", ["stop job", "delete job"])
def test_so_is_a_queued_run_that_is_cancelled(cli, line):
    cli("add job --every 1d -- true")
    cli("run job")
    cli(line)
    assert [each["run"] for each in cli.json("events --kind cancelled")] == [1]


def test_rules_on_cancelled_cannot_form_a_cycle(cli):
    cli("add a --every 1d -- true")
    cli("add b --every 1d -- true")
    cli("notify add --on cancelled --schedule a --run b")
    assert cli("notify add --on cancelled --schedule b --run a", code=None).code in (2, 4)


@pytest.mark.parametrize(
    ("flow", "typed", "cause"),
    [
        (["run = 'true'"], {"cwd": "/no/such/folder"}, "could_not_start"),
        (["run = 'true'"], {"env_file": "/no/such/file"}, "could_not_start"),
        (["run = ['/no/such/program']"], {}, "could_not_start"),
        (["run = 'true'", "run = ['/no/such/program']"], {}, "ran"),
        (["run = 'false'"], {}, "ran"),
    ],
)
def test_why_tells_a_flow_that_could_not_start(bench, cli, flow, typed, cause):
    assert run_steps(bench, *flow, **typed).state == "failed"
    assert cli.json("why job")["cause"] == cause


@pytest.mark.parametrize(
    ("second", "code"),
    [
        ("run = 'exit 7'", 7),
        ("run = ['/no/such/program']", None),
        ("wait_for = '{a.output}'", None),
    ],
)
def test_a_failed_flow_has_the_failed_steps_code_and_later_steps_are_not_reached(
    bench, cli, second, code
):
    run = run_steps(bench, "run = 'echo x'\nsave_as = 'a'", second, "run = 'true'")
    (record,) = cli.json("runs job")
    assert (record["state"], record["exit_code"]) == ("failed", code)
    assert [state for state, _ in steps(cli, run)] == ["succeeded", "failed", "not_reached"]
    assert "not reached" in cli("flow steps job").out


def test_a_flow_stopped_at_a_wait_has_no_code(bench, cli):
    run = run_steps(bench, "run = 'true'", "wait_for = '1h'", "run = 'true'")
    assert steps(cli, run)[2] == ("pending", None)
    assert cli.json("stop job")["exit_code"] is None
    assert steps(cli, run)[2] == ("not_reached", None)


def test_a_wait_says_whether_it_ran_out_or_was_cut_short(bench, cli):
    run = run_steps(bench, "wait_for = '1h'", "wait_for = '1h'")
    bench.settle(hours=1)
    cli("resume job")
    cli("resume job")
    bench.settle()
    assert steps(cli, run) == [("succeeded", "waited"), ("succeeded", "resumed")]
    assert bench.states() == ["succeeded"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["prune --keep-days 1"], "pruned"),
        (["config set keep_days 1", None, "config set keep_days 90"], "not_logged"),
    ],
)
def test_why_claims_no_success_for_an_unlogged_failure_that_was_pruned(bench, cli, lines, cause):
    bench.add(every="1h", command="false", log=False, count=12)
    for _ in range(12):
        bench.settle(hours=1)
    end_runs_on_time(bench)
    cli("inbox dismiss --all")
    bench.clock.advance(days=3)
    for line in lines:
        cli(line or "tick")
    found = cli.json("why job --at 2027-03-01T13:00Z")
    assert (found["cause"], found["run"]) == (cause, None)
    assert "succeeded" not in found["message"]
