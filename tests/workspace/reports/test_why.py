from dataclasses import replace

import pytest

from scheduler_tui.workspace.reports.why import why
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import (
    delete_schedule,
    skip_occurrence,
    turn_off,
    turn_on,
)
from scheduler_tui.workspace.schedules.pauses import open_window, pause_schedule
from scheduler_tui.workspace.team.environments import turn_environment_off
from scheduler_tui.workspace.upkeep.retention import prune
from tests.support.alerts import end_runs_on_time
from tests.support.bench import GATED
from tests.support.clock import utc

HOURLY = "0 * * * *"


@pytest.fixture(autouse=True)
def _in_utc(ws):
    ws.settings = replace(ws.settings, display_zone="UTC")


def asked(bench, time=None, ref="job"):
    found = why(bench.ws, ref, time and utc(f"2027-03-01 {time}"))
    return found.cause, found.message


def check(bench, time, cause, *words, ref="job"):
    found, message = asked(bench, time, ref)
    assert found == cause, message
    for word in words:
        assert word in message


def test_the_latest_occurrence_is_the_default(bench):
    bench.add(cron=HOURLY, command="test ! -e broken")
    check(bench, None, "not_yet", "first run is at 1 Mar 2027 13:00")
    bench.settle(hours=1)
    (bench.folder / "broken").touch()
    bench.settle(hours=1)
    check(bench, None, "ran", "14:00", "run 2", "failed: exit code 1")
    check(bench, "13:00", "ran", "run 1", "succeeded")


def test_a_newer_run_by_hand_is_told_of_too(bench):
    bench.add(cron=HOURLY, command="exit 3")
    run_now(bench.ws, "job")
    bench.settle()
    check(bench, None, "not_yet", "Outside its schedule, run 1", "failed: exit code 3")
    assert "Outside" not in asked(bench, "13:00")[1]
    bench.settle(hours=1)
    assert "Outside" not in asked(bench)[1]


def test_due_with_no_loop_and_then_missed(bench):
    bench.add(cron=HOURLY)
    bench.settle()
    bench.restart_loop()
    bench.clock.advance(hours=4, minutes=5)
    check(bench, None, "no_loop", "no loop is running")
    bench.settle()
    check(bench, "14:00", "no_loop", "no loop ran from", "along with 2 others")
    check(bench, None, "ran")
    check(bench, "14:30", "not_an_occurrence")


def test_off_names_who_did_it_even_after_it_is_on_again(bench):
    bench.add(cron=HOURLY)
    turn_off(replace(bench.ws, actor="dev1", reason="disk swap"), "job")
    bench.edit(description="still off")
    bench.settle(minutes=90)
    turn_on(bench.ws, "job")
    bench.settle(minutes=30)
    check(bench, "13:00", "off", "by dev1", "disk swap")
    check(bench, "14:00", "ran")


def test_skipped_deleted_and_finished(bench):
    bench.add(cron=HOURLY)
    bench.add("twice", cron=HOURLY, count=1)
    skip_occurrence(replace(bench.ws, actor="dev2"), "job")
    check(bench, "13:00", "not_yet", "skipped by dev2")
    bench.settle(hours=1)
    check(bench, None, "skipped", "skipped by dev2")
    delete_schedule(bench.ws, "job")
    bench.settle(hours=1)
    check(bench, None, "deleted", bench.ws.actor)
    check(bench, "14:00", "finished", ref="twice")
    check(bench, None, "ran", ref="twice")


@pytest.mark.parametrize("overlap", ["skip", "queue"])
def test_an_earlier_run_was_still_going(bench, overlap):
    bench.add(cron=HOURLY, command=GATED, overlap=overlap)
    for _ in range(2):
        bench.clock.advance(hours=1)
        bench.step()
    check(bench, None, "overlap", "run 1", "still going")


def test_waiting_for_a_pool_a_host_or_a_place(bench):
    bench.ws.settings = replace(bench.ws.settings, max_running=2)
    bench.add("holder", now=True, command=GATED, pool="db")
    bench.add("pooled", now=True, pool="db")
    bench.add("far", now=True, host="gpu")
    bench.step()
    bench.add("second", now=True, command=GATED)
    bench.add("third", now=True)
    bench.step()
    assert bench.loop.folder.loop_lock.acquire()
    check(bench, None, "pool", "pool db", "run 1", ref="pooled")
    check(bench, None, "host", "gpu", ref="far")
    check(bench, None, "no_room", "2 at once", ref="third")
    bench.loop.folder.loop_lock.release()


def test_pauses_windows_and_an_environment_that_is_off(bench):
    bench.add(cron=HOURLY)
    pause_schedule(bench.ws, "job", utc("2027-03-01 13:30"))
    open_window(bench.ws, utc("2027-03-01 14:30"), utc("2027-03-01 13:45"))
    bench.settle(minutes=160)
    turn_environment_off(bench.ws, "default")
    bench.settle(hours=1)
    check(bench, "13:00", "paused", "until 1 Mar 2027 13:30")
    check(bench, "14:00", "window", "everything")
    check(bench, "15:00", "environment_off", "default")


def test_stopped_after_ten_failures_to_start(bench):
    bench.add(cron="* * * * *", cwd="gone")
    for _ in range(12):
        bench.settle(minutes=1)
    check(bench, "12:10", "could_not_start", "gone")
    check(bench, None, "stopped", "10 runs")
    turn_on(bench.ws, "job")
    check(bench, "12:11", "stopped")


def test_held(bench):
    schedule = bench.add(cron=HOURLY)
    with bench.ws.transaction():
        bench.ws.store.schedules.update(schedule, held="it needs region", next_at=None, due_at=None)
    bench.settle(hours=1)
    check(bench, None, "held", "needs region")


def test_times_that_are_no_occurrence(bench):
    bench.add(cron=HOURLY)
    bench.settle(hours=1)
    bench.settle(hours=1)
    found = why(bench.ws, "job", utc("2027-03-01 13:20"))
    assert found.cause == "not_an_occurrence"
    assert found.nearest == (utc("2027-03-01 13:00"), utc("2027-03-01 14:00"))
    check(bench, "09:00", "not_made")
    bench.edit(cron="20 * * * *")
    check(bench, "13:20", "edited")
    check(bench, "13:00", "ran")
    check(bench, None, "ran", "14:00")


def test_a_time_may_be_given_to_the_minute_or_with_its_jitter(bench):
    bench.clock.advance(seconds=17)
    schedule = bench.add(every="1h", jitter="20m")
    bench.settle(hours=1, seconds=schedule.delay.total_seconds())
    check(bench, "13:00", "ran")
    assert why(bench.ws, "job", bench.clock.now).run == bench.runs()[0]


def test_records_that_are_gone(bench):
    bench.add(cron=HOURLY, until="2027-03-02 03:00")
    bench.add("quiet", cron=HOURLY, log=False, count=3)
    for _ in range(14):
        bench.settle(hours=1)
    check(bench, "13:00", "not_logged", ref="quiet")
    end_runs_on_time(bench)
    bench.clock.advance(days=91)
    prune(bench.ws)
    check(bench, "13:00", "pruned", "90 days")


def test_the_command_reads_a_time_in_the_display_zone(bench, cli):
    bench.add(cron=HOURLY)
    bench.settle(hours=1)
    cli("config set display_zone Europe/Rome")
    found = cli.json("why job --at 14:00")
    assert (found["cause"], found["run"], found["at"]) == ("ran", 1, "2027-03-01T13:00:00Z")
    assert "it ran" in cli("why job").out
    assert "--at" in cli("why job --at soonish", code=2).err
    cli("why other", code=3)
