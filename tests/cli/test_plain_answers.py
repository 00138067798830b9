"""Ordinary input and events that could be answered in a misleading way."""

import pytest

pytestmark = pytest.mark.databases("sqlite")


@pytest.mark.parametrize("listing", ["runs", "inbox list"])
def test_failures_is_a_state_to_filter_by(cli, bench, listing):
    bench.add("slow", now=True, command="sleep 100", timeout="1s")
    bench.add("bad", now=True, command="false")
    bench.add("good", now=True)
    bench.settle()
    found = cli.json(f"{listing} --state Failures,failed")
    assert sorted(run["state"] for run in found) == ["failed", "timed_out"]


@pytest.mark.parametrize("line", ["add other --every 1h --command true", "edit job"])
def test_a_key_that_data_has_twice_is_named(cli, line):
    cli("add job --every 1h -- true")
    warned = cli(f"{line} --data", '{"a": {"b": "secret", "b": 2}, "c": {"a": 1}}').err
    assert warned.count("is given more than once") == 1
    assert "--data's key b" in warned
    assert "secret" not in warned


def test_curly_quotes_that_split_a_command_are_named(cli):
    assert "U+201C" in cli("add job --every 1h --command \u201cecho hi\u201d", code=2).err


@pytest.mark.parametrize(
    ("flags", "ran"),
    [("", [20]), ("--missed skip", [20]), ("--overlap queue", [20, 15, 10, 5])],
)
def test_after_a_short_outage_the_newest_occurrence_runs(cli, bench, clock, flags, ran):
    start = clock.now
    cli(f"add job --every 5s {flags} -- true")
    bench.settle(seconds=21)
    runs = bench.runs()
    done = [(run.planned_at - start).seconds for run in runs if run.state == "succeeded"]
    assert sorted(done, reverse=True) == ran
    assert sum(run.missed_count or 0 for run in runs) == 4 - len(ran)


def test_a_short_outage_is_not_put_down_to_an_earlier_one(cli, bench):
    cli("add job --every 5s -- true")
    bench.settle(minutes=10)
    bench.settle(seconds=45)
    first, second = (run.error for run in bench.runs() if run.state == "missed")
    assert first.startswith("no loop ran")
    assert second == "no loop reached it in time"
