import shlex

import pytest

from tests.support.alerts import end_runs_on_time
from tests.support.cli import PROGRAM


@pytest.fixture
def failures(bench):
    """Runs 1 and 2 of `sync`, an hour apart, and then run 3 of `report`."""
    bench.add("sync", every="1h", count=2, command="test -e mended")
    bench.settle(hours=1)
    bench.settle(hours=1)
    bench.add("report", now=True, command="exit 7")
    bench.settle()
    end_runs_on_time(bench)


def ids(cli, flags=""):
    return [run["id"] for run in cli.json(f"inbox list {flags}")]


def test_filters(cli, failures):
    assert [run["id"] for run in cli.json("inbox")] == [3, 2, 1]
    assert ids(cli, "--schedule sync") == [2, 1]
    assert ids(cli, "--search 'code 7'") == [3]
    assert ids(cli, "--older-than 30m") == [1]
    assert ids(cli, "--newer-than 30m --env default --state Failed") == [3, 2]
    assert ids(cli, "--state timed-out") == []
    assert ids(cli, "1 3") == [3, 1]
    cli("inbox list --state succeeded", code=2)


def test_resubmitting_runs_each_again_with_its_planned_time(bench, cli, failures):
    (bench.folder / "mended").touch()
    done = cli.json("inbox resubmit --schedule sync")
    assert done == {"matched": 2, "processed": 2, "succeeded": 2, "failed": 0, "runs": [4, 5]}
    bench.settle()
    runs = bench.runs("sync")
    assert bench.states("sync")[2:] == ["succeeded"] * 2
    assert [run.planned_at for run in runs[2:]] == [run.planned_at for run in runs[:2]]
    assert ids(cli) == [3]
    assert cli.json("inbox resubmit --schedule sync")["matched"] == 0


def test_acting_on_everything_has_to_be_meant(cli, failures):
    for flags in ("", "--search ''", "1 --all"):
        cli(f"inbox dismiss {flags}", code=2)
    cli("inbox dismiss 1 99", code=3)
    cli("inbox dismiss --all", terminal=True, stdin="n\n", code=1)
    assert ids(cli) == [3, 2, 1]
    assert cli.json("inbox dismiss --all")["succeeded"] == 3
    assert (ids(cli), len(cli.json("runs"))) == ([], 3)


def test_one_that_cannot_be_dealt_with_stops_no_other(cli, failures):
    cli("inbox dismiss 1")
    assert "dealt with" in cli("inbox resubmit 1", code=4).err
    done = cli.json("inbox dismiss 1 2", code=1)
    assert (done["processed"], done["succeeded"], done["failed"]) == (2, 1, 1)


def test_it_tells_what_it_did_and_promises_no_success(cli, failures):
    assert cli("inbox resubmit 1").out == "Resubmitted 1 run as run 4.\n"
    assert cli("inbox dismiss 1 2 3", code=1).out == "Dismissed 2 of 3 runs.\n"


def test_a_scheduled_clean_up_has_the_counts_as_its_own(bench, cli, failures):
    dismiss = shlex.join([*PROGRAM, "inbox", "dismiss", "--schedule"])
    bench.add("tidy", now=True, command=f"{dismiss} sync && {dismiss} report")
    bench.settle()
    assert bench.runs("tidy")[0].counts == {
        "matched": 3,
        "processed": 3,
        "succeeded": 3,
        "failed": 0,
    }
