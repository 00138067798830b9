import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from scheduler_tui.engine.daemon.delivery import send_pending
from scheduler_tui.workspace.alerts.outbox import LEASE, take_next
from scheduler_tui.workspace.alerts.rules import list_rules
from scheduler_tui.workspace.planning import planning
from tests.support.alerts import rule, serving_hook


@pytest.fixture
def hook():
    with serving_hook() as hook:
        yield hook


@pytest.fixture
def jobs(bench):
    with bench.ws.transaction():
        return [bench.add(f"job-{n}", cron="0 0 1 1 *") for n in range(40)]


def happen(ws, schedules, kind="failed"):
    with ws.transaction(), planning(ws) as plan:
        for each in schedules:
            plan.add_event(kind, f"{each.name} {kind}", each)


def send_all(bench):
    while due := bench.ws.store.deliveries.next_due():
        bench.clock.now = max(due, bench.clock.now)
        send_pending(bench.ws)


def told(hook):
    return [body.get("summary", {"count": 1})["count"] for body in hook.bodies()]


def test_the_first_go_at_once_and_the_rest_as_one_whoever_sends(bench, hook, jobs):
    def sender(_):
        with closing((ws := bench.ws.open_another()).store):
            send_pending(ws)

    def on_three_hosts():
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(sender, range(3)))

    rule(bench, on="failures", url=hook.url())
    happen(bench.ws, jobs)
    on_three_hosts()
    assert sorted(body["schedule"] for body in hook.bodies()) == [f"job-{n}" for n in range(5)]
    bench.clock.advance(minutes=1)
    on_three_hosts()
    first, *_, summary = hook.bodies()
    assert told(hook) == [1, 1, 1, 1, 1, 35]
    assert summary.keys() == first.keys() | {"summary"}
    assert [each["schedule"] for each in summary["summary"]["groups"]] == [
        each.name for each in jobs[5:]
    ]
    (listed,) = list_rules(bench.ws)
    assert (listed.pending, listed.loss, listed.error, listed.in_storms) == (0, None, None, 34)


def test_a_summary_outlives_its_sender_and_a_target_that_is_down(bench, hook, jobs):
    rule(bench, on="failures", url=hook.url())
    happen(bench.ws, jobs)
    send_pending(bench.ws)
    bench.clock.advance(minutes=1)
    assert take_next(bench.ws, [])
    bench.clock.now += LEASE
    hook.status = 503
    assert send_pending(bench.ws).errors
    hook.status = 200
    send_all(bench)
    assert told(hook) == [1, 1, 1, 1, 1, 35, 35]


def test_a_job_that_fails_all_night_hides_no_other_and_recovers_last(bench, hook, jobs):
    rule(bench, on="failures,back_to_normal", url=hook.url())
    for _ in range(100):
        happen(bench.ws, jobs[:1])
        send_pending(bench.ws)
        bench.clock.advance(minutes=1)
    happen(bench.ws, jobs[1:2])
    send_pending(bench.ws)
    assert hook.bodies()[-1]["message"] == "job-1 failed"
    happen(bench.ws, jobs[:1], "back_to_normal")
    send_pending(bench.ws)
    assert told(hook) == [1, 1, 1, 1, 1, 30, 30, 30, 1, 5, 1]
    assert [body["kind"] for body in hook.bodies()[-2:]] == ["failed", "back_to_normal"]
    assert hook.bodies()[-2]["schedule"] == "job-0"
    bench.clock.advance(hours=1)
    happen(bench.ws, jobs[:1])
    assert send_pending(bench.ws).count == 1


def test_a_slow_storm_is_told_ever_less_often_but_never_late_by_much(bench, hook, jobs):
    rule(bench, on="failures", url=hook.url())
    for job in jobs:
        happen(bench.ws, [job])
        send_pending(bench.ws)
        bench.clock.advance(minutes=1)
    ended = bench.clock.now
    send_all(bench)
    assert told(hook) == [1, 1, 1, 1, 1, 1, 2, 4, 8, 15, 5]
    assert bench.clock.now - ended <= timedelta(minutes=15)


def test_successes_and_rules_that_ask_for_it_get_a_message_each(bench, hook, jobs):
    rule(bench, on="succeeded", url=hook.url("/a"))
    rule(bench, on="failed", url=hook.url("/b"), one_by_one=True)
    for kind in ("succeeded", "failed"):
        happen(bench.ws, jobs[:8], kind)
    assert send_pending(bench.ws).count == 16


def test_a_summary_names_the_commonest_error(bench, hook):
    rule(bench, on="failures", url=hook.url())
    for n in range(8):
        error = f"{('psql', 'pg_dump')[n % 2]}: error: shard {n} is gone"
        bench.add(f"job-{n}", now=True, command=f"echo '{error}'; echo bye; false")
    bench.settle()
    send_all(bench)
    assert re.fullmatch(r"3 × \w+: error: shard \d is gone\n", hook.bodies()[-1]["output"])
