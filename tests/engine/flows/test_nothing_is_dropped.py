"""A request's body and a variable's value arrive whole, or the run fails."""

import json

import pytest

from tests.support.flows import run_steps

pytestmark = pytest.mark.databases("sqlite")


def redirected(bench, web, method, status, **headers):
    web.replies["/old"] = (status, b"", headers)
    step = f'http = {{ method = "{method}", url = "{web.url}/old", json = {{ a = 1 }} }}'
    return run_steps(bench, step)


@pytest.mark.parametrize(
    ("method", "status"), [("POST", 301), ("PUT", 301), ("POST", 307), ("POST", 308)]
)
def test_a_body_follows_a_redirect(bench, web, method, status):
    assert redirected(bench, web, method, status, location="/new").state == "succeeded"
    seen = web.seen[1]
    assert (seen.method, seen.path, seen.json) == (method, "/new", {"a": 1})
    assert seen.headers["content-type"] == "application/json"


def test_a_redirect_to_nowhere_fails_the_step(bench, web):
    run = redirected(bench, web, "POST", 301)
    assert (run.state, len(web.seen)) == ("failed", 1)
    assert "HTTP 301" in run.error


@pytest.mark.parametrize("status", [302, 303])
def test_once_a_call_is_taken_its_result_is_fetched_and_nothing_sent_twice(cli, bench, web, status):
    run = redirected(bench, web, "POST", status, location="/new")
    assert run.state == "succeeded"
    assert ("without the POST's body" in cli(f"logs {run.id}").out) == (status == 302)
    assert [(each.method, bool(each.body)) for each in web.seen] == [("POST", True), ("GET", False)]


def saving(size):
    return f'run = "head -c {size} /dev/zero | tr -c x x"\nsave_as = "a"'


@pytest.mark.parametrize("size", [20_000, 120_000])
def test_a_saved_output_is_whole_even_in_a_script(bench, size):
    (bench.folder / "read.sh").write_text('printf %s "$DATA_a_output" > got')
    assert run_steps(bench, saving(size), 'run = "sh read.sh"', cwd=str(bench.folder)).error is None
    assert (bench.folder / "got").read_text() == "x" * size


@pytest.mark.parametrize(
    "step", ["run = 'echo ${DATA_a_output:-none}'", 'run = ["printenv", "DATA_a_output"]']
)
def test_one_past_the_limit_fails_the_step_that_reads_it(bench, step):
    run = run_steps(bench, saving(130_000), 'run = "echo $DATA_a_exit_code"', step)
    assert run.state == "failed"
    assert "step 3 (run): $DATA_a_output is over a variable's limit of 120 KiB" in run.error


MANY = {f"v{number}": "x" * 100_000 for number in range(6)}


@pytest.mark.parametrize(
    ("data", "command", "cause"),
    [
        ({"v": "é" * 70_000}, "echo $DATA_v", "$DATA_v is over a variable's limit of 120 KiB"),
        ({"v": "a\0b"}, "echo $DATA_v", "$DATA_v holds a NUL"),
        ({"a_b": 1, "a": {"b": 2}}, "echo $DATA_a_b", "$DATA_a_b stands for two keys"),
        (MANY, " ".join(f"$DATA_{name}" for name in MANY), "$DATA_v5 is past the limit of 512"),
    ],
    ids=["size", "nul", "clash", "all"],
)
def test_a_command_never_reads_plain_data_as_empty(bench, data, command, cause):
    bench.add(now=True, data=data, command=command)
    bench.settle()
    assert bench.states() == ["failed"]
    assert cause in bench.runs()[0].error


def test_what_a_command_names_comes_first_and_may_be_a_list(bench):
    data = MANY | {"big": "x" * 130_000, "list": [1, "é"]}
    fallback = '${DATA_big:-$(test -s "$SCHEDULER_DATA" && echo file)}'
    bench.add(now=True, data=data, command=f'echo ${{#DATA_v5}} {fallback} "$DATA_list"')
    bench.settle()
    size, big, listed = bench.output(bench.runs()[0]).split(" ", 2)
    assert (size, big, json.loads(listed)) == ("100000", "file", [1, "é"])
