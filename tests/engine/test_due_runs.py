from datetime import timedelta
from itertools import islice, pairwise
from types import SimpleNamespace

import pytest

from scheduler_tui.engine.loop import LEAD
from scheduler_tui.errors import Conflict
from scheduler_tui.keeper.client import Keeper
from scheduler_tui.model.change import ChangeFilter
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules.enable import (
    delete_schedule,
    skip_occurrence,
    turn_off,
    turn_on,
)
from scheduler_tui.workspace.schedules.history import restore
from tests.support.clock import START, utc


def planned(bench, state="succeeded"):
    return [run.planned_at for run in bench.runs() if run.state == state]


@pytest.mark.smoke("postgres")
def test_a_repeat_fires_at_its_time_and_not_before(bench):
    bench.add(every="5s", command="echo hello")
    bench.settle(seconds=4.999)
    assert bench.runs() == []
    bench.settle(seconds=0.001)
    (run,) = bench.runs()
    assert (run.state, run.exit_code, run.host, run.attempt) == ("succeeded", 0, "here", 1)
    assert run.planned_at == START + timedelta(seconds=5)
    assert run.pid
    assert bench.output(run) == "hello\n"


@pytest.mark.parametrize("repeats", [8, 9, 70])
def test_the_order_holds_among_more_schedules_than_one_step_fires(bench, clock, repeats):
    for number in range(repeats):
        bench.add(f"repeat-{number}", every="10m")
    bench.add("once", at=(clock.now + timedelta(minutes=15)).isoformat())
    bench.settle(minutes=32)
    of_run = bench.ws.store.attempts.of_run
    started = sorted(
        (each.id, run.planned_at) for run in bench.runs(None) for each in of_run(run.id)
    )
    planned = [at for _, at in started]
    assert len(planned) == repeats + 1
    assert planned == sorted(planned)


def test_due_runs_start_in_order_of_planned_time(bench):
    for name, seconds in [("c", 30), ("a", 10), ("b", 20)]:
        bench.add(name, **{"in": f"{seconds}s"})
    bench.settle(seconds=30)
    assert [run.name for run in sorted(bench.runs(None), key=lambda run: run.started_at)] == list(
        "abc"
    )


def test_restarts_and_a_manual_run_keep_the_grid(bench):
    bench.add(every="1h")
    for minutes in range(5, 185, 5):
        bench.restart_loop()
        if minutes == 35:
            run_now(bench.ws, "job")
        bench.settle(minutes=5)
    on_schedule = [run.planned_at for run in bench.runs() if run.cause == "schedule"]
    assert on_schedule == [START + timedelta(hours=hours) for hours in (1, 2, 3)]


def test_a_restart_between_two_equal_wall_times_runs_once(bench):
    bench.clock.set("2023-10-28T23:59:59")
    bench.add(cron="0 2 * * *", zone="Europe/Berlin")
    bench.settle(seconds=1)
    bench.restart_loop()
    bench.settle(minutes=30)
    bench.settle(minutes=30)
    assert [run.planned_at for run in bench.runs()] == [utc("2023-10-29T00:00")]


@pytest.mark.smoke
def test_a_year_without_a_loop_is_one_missed_record_and_one_run(bench):
    bench.add(cron="* * * * *")
    bench.settle()
    bench.settle(days=365, seconds=10)
    missed, ran = bench.runs()
    assert (missed.state, missed.missed_count) == ("missed", 365 * 1440 - 1)
    assert missed.planned_at == START + timedelta(minutes=1)
    assert missed.missed_until == ran.planned_at - timedelta(minutes=1)
    assert missed.error == "no loop ran from 2027-03-01T12:00:00Z to 2028-02-29T12:00:10Z"
    assert (ran.state, ran.planned_at) == ("succeeded", START + timedelta(days=365))
    assert len(bench.events("missed")) == 1


def test_missed_all_runs_each_in_turn(bench):
    bench.add(every="1h", missed="all", command='echo "$SCHEDULER_PLANNED_AT" >> log')
    bench.settle(hours=3, minutes=30)
    assert (bench.folder / "log").read_text().split() == [
        f"2027-03-01T{hour}:00:00Z" for hour in (13, 14, 15)
    ]
    runs = bench.runs()
    assert all(a.finished_at <= b.started_at for a, b in pairwise(runs))


def test_missed_all_keeps_the_newest_thousand(bench):
    bench.add(every="1m", missed="all")
    bench.clock.advance(minutes=1500)
    bench.step()
    missed, *queued = bench.runs()
    assert (missed.missed_count, len(queued)) == (500, 1000)
    assert queued[0].planned_at == START + timedelta(minutes=501)


@pytest.mark.parametrize("policy", [{"missed": "skip"}, {"max_late": "10m"}])
def test_a_late_occurrence_can_be_missed_outright(bench, policy):
    bench.add(every="1h", **policy)
    bench.settle(hours=2, minutes=30)
    assert [(run.state, run.missed_count) for run in bench.runs()] == [("missed", 2)]
    bench.settle(minutes=30)
    assert bench.states() == ["missed", "succeeded"]


def test_a_one_time_run_starts_however_late_unless_it_has_a_max_late(bench):
    bench.add("patient", **{"in": "1h"})
    bench.add("strict", max_late="1d", **{"in": "1h"})
    bench.settle(days=30)
    assert (bench.states("patient"), bench.states("strict")) == (["succeeded"], ["missed"])


def test_nothing_rearms_a_consumed_one_time_schedule(bench):
    ws = bench.ws
    bench.add(now=True, command="exit 1")
    (created,) = ws.store.changes.find(ChangeFilter())
    bench.settle()
    for rearm in (lambda: turn_on(ws, "job"), lambda: bench.edit(**{"in": "1h"})):
        with pytest.raises(Conflict):
            rearm()
    bench.edit(command="true")
    delete_schedule(ws, "job")
    restore(ws, created.id)
    bench.restart_loop()
    bench.settle(hours=2)
    assert (bench.states(), bench.status()) == (["failed"], "finished")


def test_a_count_is_of_runs_executed_on_schedule(bench):
    bench.add(every="1m", count=2)
    skip_occurrence(bench.ws, "job")
    run_now(bench.ws, "job")
    bench.settle()
    for _ in range(5):
        bench.settle(minutes=1)
    assert bench.states() == ["succeeded", "skipped", "succeeded", "succeeded"]
    assert bench.runs()[1].error == f"skipped by {bench.ws.actor}"
    assert bench.status() == "finished"


def test_time_spent_off_is_never_made_up(bench):
    bench.add(every="1h")
    turn_off(bench.ws, "job")
    bench.settle(hours=5, minutes=30)
    turn_on(bench.ws, "job")
    bench.settle(minutes=30)
    assert [run.planned_at for run in bench.runs()] == [START + timedelta(hours=6)]


def test_an_edit_makes_nothing_up_and_drops_nothing_silently(bench):
    bench.add(every="1h")
    bench.clock.advance(hours=2, minutes=30)
    bench.edit(command="echo new")
    bench.settle()
    assert [(run.state, run.missed_count) for run in bench.runs()] == [("missed", 2)]


def test_a_clock_that_steps_forward_and_back_runs_once(bench):
    bench.add(every="1m")
    for seconds in (57, 5, -5):
        bench.settle(seconds=seconds)
    bench.edit(description="changed while the clock was behind")
    bench.settle(seconds=5)
    assert bench.states() == ["succeeded"]


@pytest.mark.parametrize("restart", [False, True])
def test_a_clock_that_was_years_ahead_is_corrected(bench, restart):
    bench.add(cron="0 * * * *")
    bench.settle(days=1000)
    if restart:
        bench.restart_loop()
    bench.settle(days=-1000)
    bench.settle(hours=1)
    assert len(bench.events("clock_changed")) == 1
    assert planned(bench)[-1] == START + timedelta(hours=1)


def test_a_reboot_schedule_runs_once_for_each_boot(bench):
    bench.add(cron="@reboot")
    bench.settle()
    assert bench.runs() == []
    hosts = bench.ws.store.hosts
    hosts.update(hosts.named("here"), boot_id="the boot before")
    for _ in range(2):
        bench.restart_loop()
        bench.settle(minutes=1)
    assert (bench.states(), bench.status()) == (["succeeded"], "active")


def test_jitter_delays_the_start_as_the_preview_says(bench):
    schedule = bench.add(cron="0 18 * * *", jitter="1h")
    (coming,) = islice(preview(bench.ws, schedule.spec), 1)
    assert coming.at > coming.planned_at == utc("2027-03-01T18:00")
    bench.clock.now = coming.at
    bench.settle(seconds=-1)
    assert bench.runs() == []
    bench.settle(seconds=1)
    assert planned(bench) == [coming.planned_at]


@pytest.mark.parametrize(
    "damage", ["not JSON", '{"name": "bad", "zone": "No/Where", "cron": ["* * * * *"]}']
)
def test_one_unreadable_schedule_stops_no_other(bench, damage):
    bad = bench.add("bad", every="1m")
    bench.add(every="1m")
    bench.ws.store.database.query("UPDATE schedules SET spec = ? WHERE id = ?", (damage, bad.id))
    bench.settle(minutes=1)
    assert (bench.states(), bench.status("bad")) == (["succeeded"], "held")
    assert [event.subject for event in bench.events("held")] == ["bad"]
    restore(bench.ws, 1)
    bench.settle(minutes=1)
    assert bench.states("bad") == ["succeeded"]


def test_a_step_taken_ahead_commits_first_and_starts_nothing_early(bench, monkeypatch):
    due = bench.add(every="5s").next_at
    bench.step()
    bench.clock.now = due - LEAD
    order = []

    def sleep(seconds):
        order.append(bench.states())
        bench.clock.advance(seconds=seconds)

    monkeypatch.setattr("scheduler_tui.engine.loop.time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(Keeper, "launch", lambda keeper, jobs: order.append(bench.ws.now()))
    bench.loop.step_ahead(due)
    assert order == [["running"], due]
