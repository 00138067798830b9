"""`inbox --group`, on jobs that really fail."""

import pytest

from scheduler_tui.workspace.runs.actions import run_now
from tests.support.flows import deploy

COMMANDS = {
    "one": "set -x; cat /nowhere/$$.csv; echo done; exit 1",
    "two": "cat /nowhere/else; exit 3",
    "three": "echo 'error: the token has expired'; exit 1",
}


@pytest.fixture
def groups(cli, bench):
    for name, command in COMMANDS.items():
        bench.add(name, every="1d", command=command)
    for name in ("one", "two", "three", "one"):
        run_now(bench.ws, name)
        bench.settle(minutes=1)
    return cli.json("inbox --group")


def test_groups_have_their_line_counts_and_times(cli, groups):
    missing, token = groups
    assert (missing["runs"], missing["schedules"], missing["latest_run"]) == (3, ["one", "two"], 4)
    assert missing["symptom"].endswith(".csv: No such file or directory")
    runs = cli.json(f"inbox --group {missing['id']}")
    assert [(run["id"], run["group"]) for run in runs] == [(id, missing["id"]) for id in (4, 2, 1)]
    assert (missing["last_at"], missing["first_at"]) == (
        runs[0]["finished_at"],
        runs[2]["finished_at"],
    )
    assert f"{token['id']}  error: the token has expired" in cli("inbox --group").out
    assert [each["runs"] for each in cli("inbox --group --schedule two --csv").rows] == ["1"]


def test_a_group_is_resubmitted_or_dismissed(cli, groups):
    missing, token = (group["id"] for group in groups)
    cli("inbox dismiss --group", code=2)
    cli(f"inbox dismiss --all --group {token}", code=2)
    assert "there is no group" in cli("inbox dismiss --group", "", code=3).err
    assert cli.json(f"inbox resubmit --group {missing} --schedule two")["succeeded"] == 1
    assert cli.json(f"inbox dismiss --group {missing.upper()}")["succeeded"] == 2
    assert [group["id"] for group in cli.json("inbox --group")] == [token]


def test_a_flow_is_grouped_by_the_step_that_failed_and_not_by_its_cleanup(cli, bench, groups):
    steps = f'[[steps]]\nrun = "{COMMANDS["three"]}"\n[[steps]]\nrun = "echo tidy"\nwhen = "always"'
    deploy(bench.ws, f'name = "work"\n{steps}')
    bench.add("flowing", now=True, flow="work")
    bench.settle()
    assert cli.json("inbox --group")[1]["schedules"] == ["flowing", "three"]
