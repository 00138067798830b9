import pytest

from tests.support.flows import deploy, run_steps
from tests.support.samples.graphs import asking_etl

HOW = "`scheduler approve 1 --set tables=…` or `scheduler reject 1`"


@pytest.fixture
def asking(bench):
    return asking_etl(bench)


def test_each_report_says_how_to_answer(cli, asking):
    for line in ("why job", "flow steps 1"):
        told = cli(line)
        assert "Load tonight's figures?" in told.out + told.err, line
        assert HOW in told.out + told.err, line
    assert "needs `scheduler approve 1` or `reject`: Load tonight's" in cli("runs").out
    (question,) = cli.json("flow steps 1")["questions"]
    assert (question["step"], question["fields"][0]["type"]) == ("sign-off", "list")


def test_an_approval_goes_into_the_history_and_on_to_the_end(cli, bench, asking):
    assert "needs tables" in cli("approve job", code=2).err
    assert "Approved run 1" in cli("approve job --set tables=a,b --change-ref CHG-7").out
    assert "no run that waits for approval" in cli("approve job", code=None).err
    history = cli("history job").out
    answer = cli.json("history job")[0]["id"]
    for line in (f"undo {answer}", f"restore {answer}"):
        assert "is an answer" in cli(line, code=2).err
    assert "question: Load tonight's figures?" in history
    assert "change-ref: CHG-7" in history
    bench.settle()
    assert cli("logs 1 --step load").out == 'loading ["a", "b"]\n'
    assert "it has orders, regions" in cli("logs 1 --step zzz", code=2).err
    assert cli("logs 1 --step tell").out == "posted\n"
    steps = {each["name"]: each for each in cli.json("flow steps 1")["steps"]}
    assert (steps["tell"]["run"], steps["sign-off"]["needs"]) == (2, ["orders", "regions"])
    assert cli("retry 1 --from tidy --wait").out == "--- step tidy ---\ntidied\n"


def test_a_rejection_has_its_reason_and_its_cleanup(cli, bench, asking):
    assert "Rejected run 1" in cli("reject 1 --reason 'totals are off'").out
    bench.settle()
    assert "totals are off" in cli.json("runs")[0]["error"]
    assert cli("logs 1 --step tidy").out == "tidied\n"


def test_items_are_folded_and_the_failed_ones_named(cli, asking):
    told = cli("flow steps 1").out
    assert "3 items: 1 failed, 2 succeeded" in told
    assert "item 2, 'us': exit code 1" in told
    items = cli.json("flow steps 1")["steps"][1]["items"]
    assert (items["total"], items["states"]) == (3, {"failed": 1, "succeeded": 2})
    assert [each["item"] for each in items["failed"]] == ["us"]
    assert cli("logs 1 --step regions --item 2").out == "pulled us\n"
    assert "has 3 items" in cli("logs 1 --step regions --item 4", code=2).err
    assert "did you mean" in cli("logs 1 --step region", code=2).err


def test_show_draws_the_graph(cli, asking):
    drawn = [line.split()[:2] for line in cli("flow show etl").out.splitlines()[-6:-3]]
    assert drawn == [["╭─●─╮", "orders"], ["╰─●─┤", "regions"], ["●───╯", "sign-off"]]
    assert "●" not in cli("flow show notify").out
    regions = cli.json("flow show etl")["steps"][1]
    assert (regions["needs"], regions["for_each"]) == ([], ["eu", "us", "asia"])


def test_stop_tells_of_the_cleanup_and_a_second_ends_it(cli, bench):
    run = run_steps(bench, 'wait_for = "1d"', 'name = "cool"\nwhen = "always"\nwait_for = "1h"')
    first = cli(f"stop {run.id}")
    assert f"cleanup goes on (cool); a second `scheduler stop {run.id}`" in first.out + first.err
    assert "was cancelled" in cli(f"stop {run.id}").out


def test_a_step_means_the_runs_own_before_a_called_flows(cli, bench):
    deploy(bench.ws, 'name = "inner"\nsteps = [{ approve = "Inner?" }]')
    run_steps(bench, 'approve = "Outer?"', 'needs = []\nflow = "inner"')
    assert "`scheduler approve 1 --step 1`" in cli("flow steps 1").err
    told = cli("approve 1 --step 1").out
    assert "Inner?" in told
    assert "Outer?" not in told
