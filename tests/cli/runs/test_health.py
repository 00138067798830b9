"""`health`, and the event for a slow run."""

from datetime import timedelta

import pytest

from scheduler_tui.model.alerts.rule import DeliveryFilter
from scheduler_tui.workspace.runs.actions import run_now
from tests.support.app.seeded import add_run
from tests.support.bench import GATED

STATES = {".": "succeeded", "x": "failed"}


def with_past(bench, name, marks, seconds=(20,), **typed):
    """A run each hour until now. The times repeat if there are fewer of them."""
    bench.add(name, every="1h", **typed)
    for number, mark in enumerate(marks):
        at = bench.clock.now - timedelta(hours=len(marks) - number)
        took = seconds[number % len(seconds)]
        add_run(bench.ws, bench.schedule(name), at, STATES[mark], took)


def test_each_problem_is_found_with_its_evidence(cli, bench):
    with_past(bench, "broken", "xxx")
    with_past(bench, "tight", "...", (100, 540, 200), timeout="10m")
    with_past(bench, "crowded", "....", (3700,), overlap="allow")
    with_past(bench, "flaky", ".x..xx.x.")
    with_past(bench, "slower", "." * 10, (60, 62, 58, 61, 64, 70, 90, 120, 130, 140))
    found = cli.json("health")
    assert [(each["schedule"], each["problem"], each["evidence"]) for each in found] == [
        ("broken", "never_succeeded", "all 3 of its runs failed"),
        ("tight", "near_timeout", "took 9m, 90% of its timeout of 10m"),
        ("crowded", "overlapping", "busy at 3 of 4 due times"),
        ("flaky", "flaky", "4 of 9 runs failed, on and off"),
        ("slower", "slowing", "now takes 2m, up from 1m 1s"),
    ]
    assert found[1]["runs"] == [bench.runs("tight")[1].id]
    assert [each["schedule"] for each in cli("health flaky --csv").rows] == ["flaky"]
    assert "never succeeded" in cli("health").out


def test_what_is_mended_or_only_uneven_is_no_finding(cli, bench):
    with_past(bench, "one-outage", "..xxxxxxx..")
    with_past(bench, "long-ago", "x.x.x." + "." * 30)
    with_past(bench, "uneven", "." * 12, (10, 200, 10, 210, 10, 10, 10, 200, 10, 200, 205, 10))
    with_past(bench, "quick", "." * 10, (1, 1, 1, 1, 1, 4, 4, 4, 4, 4))
    with_past(bench, "raised", "...", (540,), timeout="10m")
    with_past(bench, "shelved", "xx")
    bench.add("new", every="1h")
    cli("edit raised --timeout 1h")
    cli("off shelved")
    assert "No schedule is flaky" in cli("health").err


@pytest.mark.parametrize(("past", "events"), [(5, 1), (4, 0)])
def test_a_slow_run_is_told_of_once_and_only_to_rules_that_ask(cli, bench, past, events):
    with_past(bench, "job", "." * past, (120,), command=GATED)
    cli("notify add --on slow --url json://localhost/slow")
    cli("notify add --on failures,overdue,missed --url json://localhost/other")
    run = run_now(bench.ws, "job")
    bench.step_until(lambda: bench.runs()[-1].pid)
    bench.clock.advance(seconds=230)
    bench.step()
    assert bench.events("slow") == []
    for _ in range(2):
        bench.clock.advance(seconds=40)
        bench.step()
        bench.restart_loop()
    told = [(event.run_id, event.message) for event in bench.events("slow")]
    assert told == [(run.id, "job has run for 4m 30s; it usually takes 2m")] * events
    assert [each.rule_id for each in bench.ws.store.deliveries.find(DeliveryFilter())] == [
        1
    ] * events
