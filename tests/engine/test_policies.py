from datetime import timedelta

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.model import limits
from scheduler_tui.model.slot import Pool
from scheduler_tui.workspace.runs.actions import backfill, retry_run, run_now, stop_run, try_out
from scheduler_tui.workspace.schedules.enable import delete_schedule, turn_off, turn_on
from scheduler_tui.workspace.schedules.pauses import close_window, open_window, pause_schedule
from tests.support.bench import GATED
from tests.support.clock import START

pytestmark = pytest.mark.smoke


def hours(count):
    return START + timedelta(hours=count)


def fire_while_busy(bench, times):
    for _ in range(times):
        bench.clock.advance(minutes=1)
        bench.step()


@pytest.mark.parametrize(
    ("overlap", "while_busy", "in_the_end"),
    [
        ("skip", ["running", "skipped", "skipped"], ["succeeded", "skipped", "skipped"]),
        ("queue", ["running", "queued", "queued"], ["succeeded"] * 3),
        ("allow", ["running"] * 3, ["succeeded"] * 3),
    ],
)
def test_overlap(bench, overlap, while_busy, in_the_end):
    bench.add(every="1m", command=GATED, overlap=overlap)
    fire_while_busy(bench, 3)
    assert bench.states() == while_busy
    bench.open_gate()
    bench.settle()
    assert bench.states() == in_the_end
    if overlap == "skip":
        assert bench.runs()[1].error == f"run {bench.runs()[0].id} was still going"


def test_replace_stops_the_old_run_before_it_starts_the_new(bench):
    bench.add(every="1m", command=GATED, overlap="replace")
    fire_while_busy(bench, 2)
    bench.step_until(lambda: bench.states() == ["cancelled", "running"])
    old, new = bench.runs()
    assert old.error == f"replaced by run {new.id}"


def test_a_queue_is_bounded(bench, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE_LENGTH", 2)
    bench.add(every="1m", command=GATED, overlap="queue")
    fire_while_busy(bench, 4)
    assert bench.states() == ["running", "queued", "queued", "skipped"]


def test_run_now_obeys_overlap_and_moves_nothing(bench):
    before = bench.add(every="1h", command=GATED, off=False)
    assert [run_now(bench.ws, "job").state for _ in range(2)] == ["queued", "skipped"]
    assert bench.schedule().next_at == before.next_at


@pytest.mark.parametrize("slots", [None, 2])
def test_a_pool_shares_its_slots_oldest_first(bench, slots):
    if slots:
        bench.ws.store.pools.add(Pool(name="disk", slots=slots))
    for number in range(4):
        bench.add(f"job{number}", now=True, pool="disk", command=GATED)
    bench.step()
    taken = slots or 1
    assert bench.states(None) == ["running"] * taken + ["queued"] * (4 - taken)
    bench.open_gate()
    bench.settle()
    assert bench.states(None) == ["succeeded"] * 4
    assert bench.ws.store.slots.taken("pool:disk") == {}


def test_max_late_also_holds_for_a_run_that_waited_for_a_pool(bench):
    bench.add("first", now=True, pool="disk", command=GATED)
    bench.add(now=True, pool="disk", max_late="1m")
    bench.step()
    bench.open_gate()
    bench.settle(minutes=2)
    assert bench.states() == ["missed"]
    assert bench.ws.store.slots.taken("pool:disk") == {}


def test_a_host_runs_only_so_many_at_once(bench):
    bench.ws.settings = type(bench.ws.settings)(max_running=2)
    for number in range(3):
        bench.add(f"job{number}", now=True, command=GATED)
    bench.step()
    assert bench.states(None) == ["running", "running", "queued"]
    bench.open_gate()
    bench.settle()
    assert bench.states(None) == ["succeeded"] * 3


def test_a_timeout_ends_the_run(bench):
    bench.add(now=True, command="sleep 300", timeout="1s")
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.signal, run.in_inbox) == ("timed_out", 15, True)


def test_retries_belong_to_one_run_and_their_delay_doubles(bench):
    bench.add(now=True, command='echo "$SCHEDULER_ATTEMPT"; exit 4', retries=2, retry_delay="1m")
    for delay in (1, 2):
        bench.settle()
        (run,) = bench.runs()
        assert (run.state, run.wake_at) == ("retrying", bench.clock.now + timedelta(minutes=delay))
        bench.clock.now = run.wake_at
    bench.settle()
    (run,) = bench.runs()
    assert (run.state, run.attempt, run.exit_code) == ("failed", 3, 4)
    assert bench.output(run) == "1\n--- attempt 2 ---\n2\n--- attempt 3 ---\n3\n"
    assert len(bench.events("failed")) == 1


def test_a_schedule_is_retrying_while_a_run_awaits_another_attempt(bench):
    bench.add(every="1h", command="false", retries=1)
    bench.settle(hours=1)
    assert bench.status() == "retrying"
    stop_run(bench.ws, bench.runs()[0].id)
    assert (bench.states(), bench.status()) == (["cancelled"], "active")


def test_log_off_keeps_failures_and_the_latest_success(bench):
    bench.add(every="1m", log=False, command="echo hi; test ! -e fail")
    bench.settle(minutes=1)
    (bench.folder / "fail").touch()
    bench.settle(minutes=1)
    (bench.folder / "fail").unlink()
    for _ in range(3):
        bench.settle(minutes=1)
    assert bench.states() == ["failed", "succeeded"]
    # Output is in files or in the store, as the database has it.
    files = [int(path.name) for path in bench.ws.spool.path.glob("output/*/*")]
    stored = [id for (id,) in bench.ws.store.database.query("SELECT attempt_id FROM output")]
    kept = bench.ws.store.attempts.ids_of([run.id for run in bench.runs()])
    assert (sorted(files + stored), len(kept)) == (sorted(kept), 2)
    assert [event.kind for event in bench.events("succeeded", "back_to_normal")] == [
        "back_to_normal"
    ]


def test_no_success_for_the_expected_time_is_one_overdue_event(bench):
    bench.add(every="1h", expect="90m", command="test ! -e fail")
    bench.settle(hours=1)
    (bench.folder / "fail").touch()
    bench.settle(minutes=89)
    assert bench.events("overdue") == []
    for _ in range(3):
        bench.settle(hours=1)
    assert len(bench.events("overdue")) == 1


def test_ten_failures_to_start_stop_a_schedule_until_it_is_turned_on(bench):
    bench.add(every="1m", cwd="gone")
    bench.settle(minutes=1)
    assert bench.status() == "retrying"
    assert "gone" in bench.runs()[0].error
    for _ in range(12):
        bench.settle(minutes=1)
    assert (len(bench.runs()), bench.status()) == (10, "stopped")
    assert len(bench.events("stopped")) == 1
    (bench.folder / "gone").mkdir()
    turn_on(bench.ws, "job")
    bench.settle(minutes=1)
    assert (bench.states()[-1], bench.status()) == ("succeeded", "active")


def test_exit_127_is_an_ordinary_failure(bench):
    bench.add(every="1m", command="no-such-program")
    for _ in range(11):
        bench.settle(minutes=1)
    assert ({run.exit_code for run in bench.runs()}, bench.status()) == ({127}, "active")


def test_expired_data_fails_the_run_before_anything_starts(bench):
    bench.add(command="touch ran", data_expires="in 30m", **{"in": "1h"})
    bench.settle(hours=1)
    assert (bench.states(), (bench.folder / "ran").exists()) == (["failed"], False)


@pytest.mark.parametrize("loop_runs_meanwhile", [True, False])
@pytest.mark.parametrize(("catch_up", "made_up"), [(False, []), (True, [3])])
def test_a_pause_ends_by_itself(bench, loop_runs_meanwhile, catch_up, made_up):
    bench.add(every="1h")
    pause_schedule(bench.ws, "job", hours(3.5), catch_up=catch_up)
    assert bench.status() == "paused"
    for _ in range(7):
        bench.clock.advance(minutes=30)
        if loop_runs_meanwhile:
            bench.settle()
    bench.settle()
    bench.settle(minutes=30)
    assert [run.planned_at for run in bench.runs()] == [hours(each) for each in [*made_up, 4]]


def test_what_was_missed_around_a_pause_is_counted_without_it(bench):
    bench.add(every="1h", missed="skip")
    open_window(bench.ws, hours(5.5), hours(2.5))
    bench.settle(hours=8, minutes=30)
    assert [(run.planned_at, run.missed_count) for run in bench.runs()] == [
        (hours(1), 2),
        (hours(6), 3),
    ]


def test_a_window_holds_one_time_runs_back_but_not_a_person(bench):
    bench.add(**{"in": "1h"})
    bench.add("other", every="1d")
    window = open_window(bench.ws, hours(9))
    run_now(bench.ws, "other")
    bench.settle(hours=2)
    assert (bench.states(), bench.states("other")) == ([], ["succeeded"])
    close_window(bench.ws, window.id)
    bench.settle()
    assert bench.states() == ["succeeded"]


@pytest.mark.parametrize("change", [turn_off, delete_schedule])
def test_off_and_delete_stop_future_runs_and_leave_a_running_one_alone(bench, change):
    bench.add(every="1m", command=GATED, overlap="queue")
    fire_while_busy(bench, 2)
    change(bench.ws, "job")
    bench.open_gate()
    bench.settle(minutes=5)
    assert bench.states() == ["succeeded", "cancelled"]


def test_backfill_runs_past_occurrences_in_turn_and_keeps_the_last_success(bench):
    bench.add(cron="0 * * * *", command='echo "$SCHEDULER_PLANNED_AT" >> log')
    bench.settle(hours=1)
    backfill(bench.ws, "job", hours(-3), hours(-1))
    bench.settle()
    log = (bench.folder / "log").read_text().split()
    assert log == [f"2027-03-01T{hour}:00:00Z" for hour in ("13", "09", "10")]
    assert bench.schedule().last_success_at == hours(1)
    with pytest.raises(BadInput, match="8,760 runs"):
        backfill(bench.ws, "job", hours(-8760), hours(0))


def test_a_retry_keeps_the_time_and_data_and_takes_the_mended_command(bench):
    bench.add(every="1h", command="false", set=["day=monday"])
    bench.settle(hours=1)
    bench.edit(command='echo "$DATA_day $SCHEDULER_PLANNED_AT"', set=["day=tuesday"])
    retry_run(bench.ws, bench.runs()[0].id)
    bench.settle(minutes=5)
    failed, retried = bench.runs()
    assert (failed.in_inbox, retried.parent_run) == (False, failed.id)
    assert bench.output(retried) == "monday 2027-03-01T13:00:00Z\n"


def test_a_trial_leaves_no_event_and_nothing_in_the_inbox(bench):
    try_out(bench.ws, bench.spec(every="1h", command="echo tried; false", retries=3))
    bench.settle()
    (run,) = bench.runs(None)
    assert (run.state, run.in_inbox, bench.output(run)) == ("failed", False, "tried\n")
    assert bench.events("failed") == []
