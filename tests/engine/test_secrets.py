import pytest

from scheduler_tui.model import limits
from tests.support.alerts import rule
from tests.support.flows import run_steps

TOKEN = "tok-8f3a91c2"
VAULT = "echo API=$(echo 2c19a3f8 | rev | sed s/^/tok-/)"


@pytest.mark.databases("sqlite")
def test_no_file_and_no_message_has_a_secret(bench, cli, home):
    rule(bench, on="failures", command='echo "$DATA_event_output"')
    variables = ["DB_PASSWORD=hunter22", "DSN=named-one", "SORT_KEY=customer", "MONKEY=capuchin"]
    command = "echo $API $DB_PASSWORD $DSN $SORT_KEY $MONKEY; exit 1"
    settings = {"env_command": VAULT, "secret": "DSN", "not_secret": "SORT_KEY"}
    bench.add(now=True, var=variables, command=command, **settings)
    bench.settle()
    for run in cli.json("runs"):
        assert "*** *** *** customer capuchin" in cli(f"logs {run['id']}").out
    assert len(cli.json("runs")) == 2
    cli("search customer")
    files = [path for path in home.rglob("*") if path.is_file()]
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ("run = 'echo $DATA_got_output'", "failed"),
        ("run = ['echo', '{got.output}']", "failed"),
        ("run = 'echo $DATA_got_exit_code $API'", "succeeded"),
    ],
)
def test_a_step_never_goes_on_with_a_mask_for_a_value(bench, later, state):
    run = run_steps(bench, "run = 'echo $API'\nsave_as = 'got'", later, env_command=VAULT)
    assert run.state == state
    assert ("--not-secret API" in (run.error or "")) == (state == "failed")
    assert TOKEN not in repr(run)


def test_a_state_is_not_kept_with_a_mask_in_it(bench):
    command = """echo "{\\"state\\": {\\"last\\": \\"$API\\"}}" > "$SCHEDULER_OUTPUT" """
    bench.add(now=True, command=command, env_command=VAULT)
    bench.settle()
    assert "holds the secret API" in bench.runs()[0].error
    assert bench.schedule().state == {}


def test_a_variable_that_only_looks_secret_can_still_be_kept_as_state(bench):
    command = """echo "{\\"state\\": {\\"by\\": \\"$SORT_KEY\\"}}" | tee "$SCHEDULER_OUTPUT" """
    bench.add(now=True, command=command, var=["SORT_KEY=updated_at"])
    bench.settle()
    assert bench.schedule().state == {"by": "updated_at"}
    assert "updated_at" not in bench.output(bench.runs()[0])


def test_a_vault_that_is_down_does_not_stop_the_schedule(bench, monkeypatch):
    monkeypatch.setattr(limits, "START_FAILURES", 1)
    bench.add(every="1m", env_command="echo sealed >&2; exit 2")
    bench.settle(minutes=1)
    run = bench.runs()[0]
    assert (run.state, run.reason) == ("failed", "env_command")
    assert run.error == "could not start: its env command failed: exit code 2 (sealed)"
    assert not bench.events("stopped")
