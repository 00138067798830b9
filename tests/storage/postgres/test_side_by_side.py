"""Passes of several hosts at once, and a person's change among them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import turn_off
from scheduler_tui.workspace.team.pools import set_pool
from tests.support.alerts import rule
from tests.support.keeper import eventually
from tests.support.passes import DryHost

pytestmark = pytest.mark.databases("postgres")


@pytest.fixture
def hosts(store_location, tmp_path, clock):
    both = [DryHost(store_location, tmp_path, clock, name) for name in ("one", "two")]
    yield both
    for host in both:
        host.ws.close()


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as executor:
        yield executor


def schedules_of(attempts):
    return sorted(attempt.schedule_id for attempt in attempts)


def await_waiters(postgres, count):
    sql = "SELECT COUNT(*) FROM pg_locks WHERE NOT granted"
    eventually(lambda: postgres.sql(sql) == [(count,)])


def test_an_open_pass_leaves_other_schedules_to_other_hosts(bench, clock, hosts):
    one, two = hosts
    ids = [bench.add(f"job{number}", every="1m").id for number in range(12)]
    clock.advance(minutes=1)
    meanwhile = []
    with one.before_writing(lambda: meanwhile.extend(two.make_pass())):
        first = one.make_pass()
    assert schedules_of(first + meanwhile + one.work()) == ids
    assert meanwhile


@pytest.mark.new_database
@pytest.mark.parametrize("has_statistics", [False, True])
def test_an_open_pass_locks_no_more_queued_runs_than_it_has_room_for(bench, hosts, has_statistics):
    one, two = hosts
    ids = [bench.add(f"job{number}", every="1d").id for number in range(12)]
    for id in ids:
        run_now(bench.ws, id)
    if has_statistics:
        bench.ws.store.database.query("ANALYZE tasks")
    one.most_running, meanwhile = 4, []
    with one.before_writing(lambda: meanwhile.extend(two.make_pass())):
        assert schedules_of(one.make_pass()) == ids[:4]
    assert meanwhile
    assert schedules_of(meanwhile + two.work()) == ids[4:]


def test_a_change_waits_only_for_the_passes_under_way(bench, clock, hosts, postgres, threads):
    one, two = hosts
    bench.add("first", every="1m", host="one")
    bench.add("second", every="1d", host="two")
    clock.advance(minutes=1)
    run_now(bench.ws, "second")
    waiting = []

    def change_then_pass():
        waiting.append(threads.submit(turn_off, bench.ws, "first"))
        await_waiters(postgres, 1)
        waiting.append(threads.submit(two.make_pass))
        # The later pass needs nothing that the open one holds, yet it lets the person go first.
        await_waiters(postgres, 2)

    with one.before_writing(change_then_pass):
        assert len(one.make_pass()) == 1
    change, later_pass = (each.result() for each in waiting)
    assert change.off
    assert len(later_pass) == 1


def test_two_hosts_cannot_both_take_a_pools_last_slot(bench, hosts, postgres, threads):
    one, two = hosts
    for name in ("one", "two"):
        bench.add(name, every="1d", pool="p", host=name)
        run_now(bench.ws, name)
    other = []

    def pass_beside_it():
        other.append(threads.submit(two.make_pass))
        await_waiters(postgres, 1)

    with one.before_writing(pass_beside_it):
        assert len(one.make_pass()) == 1
    assert other[0].result() == []
    assert [run.reason for run in bench.runs(None)] == ["started", "pool"]


def test_a_slot_freed_while_its_line_forms_is_still_taken(bench, hosts):
    one, two = hosts
    set_pool(bench.ws, "p", 1)
    for name in ("one", "two"):
        bench.add(name, every="1d", pool="p", host=name)
    run_now(bench.ws, "one")
    one.work()
    run_now(bench.ws, "two")
    one.end()
    heard = two.ws.store.generation()
    with two.before_writing(one.make_pass):
        assert two.make_pass() == []
    eventually(lambda: two.ws.store.generation() != heard)
    assert len(two.work()) == 1


def test_a_rules_run_meets_the_overlap_of_a_schedule_that_another_host_is_firing(
    bench, clock, hosts
):
    one, two = hosts
    bench.add("first", every="1d", host="one")
    bench.add("second", every="1m")
    rule(bench, on="succeeded", schedule="first", run="second")
    run_now(bench.ws, "first")
    one.work()
    one.end()
    clock.advance(minutes=1)
    with two.before_writing(one.make_pass):
        assert len(two.make_pass()) == 1
    assert one.work() == []
    states = {run.cause: run.state for run in bench.runs("second")}
    assert states == {"schedule": "running", "event": "skipped"}
