"""Answers that are worked out without reading every row agree with those that read them."""

import pytest

from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.reports import metrics
from scheduler_tui.workspace.reports.listings import list_schedules
from tests.support.alerts import rule


@pytest.mark.parametrize("few", [0, 2, 1000])
def test_a_search_of_runs_finds_old_names_errors_and_runs_with_no_schedule(bench, monkeypatch, few):
    monkeypatch.setattr("storage.run_search.FEW", few)
    bench.add("Backup", every="1m")
    bench.add("broken", every="1m", command="exit 3")
    bench.add("again", now=True, command="exit 3", retries=1, retry_delay="1h")
    rule(bench, on="failed", command="true")
    bench.settle(minutes=1)
    bench.edit("Backup", name="dump")
    bench.settle(minutes=1)
    runs = bench.runs(None)[::-1]
    for text in ("backup", "DUMP", "rule", "3", "broken 3", "again 3", "u", "absent"):
        words = text.lower().split()
        holding = [
            run
            for run in runs
            if all(word in f"{run.name} {run.error or ''}".lower() for word in words)
        ]
        assert bool(holding) == (text != "absent"), text
        assert bench.ws.store.runs.find(RunFilter(search=text)) == holding, text


def test_metrics_give_each_status_and_next_run_as_the_list_does(bench, cli, monkeypatch):
    monkeypatch.setattr(metrics, "_PAGE", 1)
    cli("env add staging")
    for name in ("a-plain", "paused", "plain", "skipped"):
        bench.add(name, every="1h")
    bench.add("off", every="1h", off=True)
    bench.add("spread", every="1h", jitter="10m")
    bench.add("a-before-window", every="1m", env="staging")
    bench.add("in-window", every="1h", env="staging")
    cli("pause paused --until 5h")
    cli("skip skipped")
    start = cli.json("show in-window")["next_run"]
    cli("pause --all --env staging --until 3h --from", start)

    told = {(each.name, each.labels.get("schedule")): each for each in metrics.measure(bench.ws)}
    for listed in list_schedules(bench.ws, ScheduleFilter()):
        name = listed.schedule.name
        assert told["scheduler_schedule_status", name].labels["status"] == listed.status
        coming = told.get(("scheduler_schedule_next_run_timestamp_seconds", name))
        assert (coming and coming.value) == (listed.next_run and listed.next_run.timestamp()), name


def test_a_pool_counts_the_schedules_that_are_in_it_now(bench, cli):
    for name in ("stays", "moves", "goes"):
        bench.add(name, every="1h", pool="db")
    bench.add("ends", now=True, pool="db")
    bench.edit("moves", pool="web")
    cli("delete goes")
    bench.settle()
    assert {pool["name"]: pool["schedules"] for pool in cli.json("pool")} == {"db": 1, "web": 1}
