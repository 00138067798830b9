import json

from tests.support.bench import GATED


def test_the_same_key_gives_the_same_run_and_its_result(bench, cli):
    bench.add(every="1d", command="echo $DATA_n; exit 3")
    bench.add("other", every="1d")
    assert cli("run job --key a --set n=1 --wait", code=1).out == "1\n"
    again = cli("run job --key a --set n=2 --wait", code=1)
    assert (again.out, "has this key already" in again.err) == ("1\n", True)
    assert [cli.json(f"run {each}")["id"] for each in ("job --key b", "other --key a")] == [2, 3]
    assert cli.json("retry 1")["key"] is None
    assert "key: is empty" in cli("run job --key ''", code=2).err


def test_callers_at_once_share_a_run(bench, cli):
    bench.add(every="1d", overlap="allow", command="echo ran >> log")
    callers = [cli.start("run job --key a --wait --json") for _ in range(3)]
    answers = [json.loads(each.communicate()[0]) for each in callers]
    assert {(each["id"], each["state"]) for each in answers} == {(1, "succeeded")}
    assert (bench.folder / "log").read_text() == "ran\n"


def test_a_key_outlives_later_runs_of_a_schedule_with_no_log(bench, cli):
    bench.add(every="1d", log=False)
    for key in ("--key a", "", "", "--key a"):
        run = cli.json(f"run job --wait {key}")
    assert (run["id"], [each.id for each in bench.runs()]) == (1, [1, 3])


def test_a_run_that_is_skipped_says_so_even_beside_json(bench, cli):
    bench.add(every="1d", command=GATED)
    cli("run job")
    assert "was skipped: run 1 was still going" in cli("run job").out
    assert "skipped for overlap" in cli("run job --json").err
    assert "skipped for overlap" in cli("run job --wait", code=1).err
