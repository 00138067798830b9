import os
import signal
import threading
from datetime import UTC, datetime

import pytest

from scheduler_tui.model.flows.conditions import holds
from scheduler_tui.model.flows.dates import date_result
from scheduler_tui.workspace.flows.progress import current_step, steps_of
from scheduler_tui.workspace.runs.actions import resume_run, retry_run, run_now, stop_run
from scheduler_tui.workspace.team.environments import (
    edit_environment,
    turn_environment_off,
    turn_environment_on,
)
from tests.support.bench import GATED
from tests.support.clock import START
from tests.support.flows import deploy, flow_of_steps, run_steps

WAIT = 'wait_for = "1d"'


def mark(word):
    return f'run = "echo {word} >> marks"'


def marks(bench):
    path = bench.folder / "marks"
    return path.read_text().split() if path.exists() else []


def step_states(bench, run):
    return [view.state for view in steps_of(bench.ws, run)]


@pytest.mark.smoke
def test_steps_pass_results_on(bench):
    run = run_steps(
        bench,
        'run = ["echo", "{greeting}", "{schedule.name}", "{schedule.channel}"]\nsave_as = "said"',
        """run = '''echo '{"set": {"n": 2}, "counts": {"matched": 5}}' >$SCHEDULER_OUTPUT'''""",
        'if = { n = 3 }\nrun = "exit 1"',
        "if.n = 2\nif.said.exit_code = 0\nrun = 'echo $DATA_said_output $DATA_n > marks'",
        head='[inputs.greeting]\ndefault = "Hello"',
    )
    assert step_states(bench, run) == ["succeeded", "succeeded", "skipped", "succeeded"]
    assert (run.state, run.counts, run.version) == ("succeeded", {"matched": 5}, 1)
    assert marks(bench) == ["Hello", "job", "scheduler", "2"]


@pytest.mark.parametrize(
    ("value", "wanted", "equal"),
    [(True, 1, False), (1, 1.0, True), ("3", 3, True), ("true", True, True), (None, "null", False)],
)
def test_conditions(value, wanted, equal):
    assert holds({"a.0": wanted}, {"a": [value]}) is equal
    assert not holds({"b": wanted}, {})


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('run = ["echo", "{regoin}"]', "{regoin} has no value; did you mean region?"),
        ('http = { url = "http://localhost/{nope}" }', "{nope} has no value"),
        ('wait_until = "{region}"', "cannot read 'eu' as a date"),
        ('wait_until = "2027-01-01"', "is in the past"),
        ('wait_until = "2029-01-01"', "is more than 366 days ahead"),
        ('remind = { before = "2d", of = "tomorrow" }', "is in the past"),
        ('run = "head -c 1100000 /dev/zero"\nsave_as = "all"', "the output is over 1 MiB"),
        ('run = ["no-such-program"]', "not on the job's PATH"),
    ],
)
def test_a_step_that_cannot_be_done_fails_the_run_there(bench, step, words):
    run = run_steps(bench, f'name = "it"\n{step}', mark("after"), data={"region": "eu"})
    assert run.error.startswith("step it: ")
    assert words in run.error
    assert (step_states(bench, run), marks(bench)) == (["failed", "not_reached"], [])


def test_a_wait_holds_nothing_and_outlives_restarts_and_deploys(bench):
    run = run_steps(bench, mark("a"), 'wait_for = "1 year"', mark("b"), pool="p")
    assert (run.state, run.pid, run.wake_at) == ("waiting", None, START.replace(year=2028))
    assert current_step(bench.ws, run).label == "2 (wait_for)"
    assert bench.ws.store.slots.taken("pool:p") == {}
    deploy(bench.ws, flow_of_steps(mark("new")))
    bench.restart_loop()
    bench.settle(days=365)
    assert bench.states() == ["waiting"]
    bench.settle(days=1)
    assert (bench.states(), marks(bench)) == (["succeeded"], ["a", "b"])


def test_a_waiting_run_does_not_count_as_an_overlap(bench):
    run_steps(bench, WAIT, mark("b"))
    run_now(bench.ws, "job")
    bench.settle()
    assert bench.states() == ["waiting", "waiting"]
    bench.settle(days=1)
    assert (bench.states(), marks(bench)) == (["succeeded"] * 2, ["b", "b"])


def test_a_wait_can_be_cut_short(bench):
    resume_run(bench.ws, run_steps(bench, WAIT, mark("b")).id)
    bench.settle()
    assert (bench.states(), marks(bench)) == (["succeeded"], ["b"])


def test_a_stopped_wait_is_waited_again_by_a_retry(bench):
    run = run_steps(bench, mark("a"), WAIT, mark("b"))
    stop_run(bench.ws, run.id)
    bench.settle(days=2)
    retry_run(bench.ws, run.id)
    bench.settle()
    assert (bench.states(), marks(bench)) == (["cancelled", "waiting"], ["a"])


def test_a_wait_ends_late_when_its_environment_was_off(bench):
    run_steps(bench, WAIT, mark("b"))
    turn_environment_off(bench.ws, "default")
    bench.settle(days=3)
    assert bench.states() == ["waiting"]
    turn_environment_on(bench.ws, "default")
    bench.settle()
    assert marks(bench) == ["b"]


def test_retry_goes_on_from_the_failed_step_with_what_was_saved(bench):
    run = run_steps(
        bench,
        """run = '''echo a >>marks; echo '{"state": {"at": 7}}' >$SCHEDULER_OUTPUT; echo x'''
        save_as = "first" """,
        'run = "test -e gate && echo $DATA_first_output >> marks"',
    )
    assert (run.error, bench.schedule().state) == ("step 2 (run): exit code 1", {})
    bench.open_gate()
    retry_run(bench.ws, run.id)
    bench.settle()
    assert (bench.states(), marks(bench)) == (["failed", "succeeded"], ["a", "x"])
    assert bench.schedule().state == {"at": 7}


def test_each_step_has_the_schedules_retries_unless_it_sets_its_own(bench):
    second_time = 'run = "echo try >> marks; test $SCHEDULER_ATTEMPT = 2"'
    run_steps(bench, second_time, second_time, f"{second_time}\nretries = 0", retries=1)
    bench.settle(seconds=10)
    bench.settle(seconds=10)
    assert (bench.runs()[0].error, len(marks(bench))) == ("step 3 (run): exit code 1", 5)


def start_gated(bench):
    deploy(bench.ws, flow_of_steps(f'run = "echo a >> marks; {GATED}"', mark("b")))
    bench.add(flow="f", now=True)
    bench.step_until(lambda: marks(bench) and bench.runs()[0].pid)


def test_a_step_that_ends_while_no_loop_runs_is_not_repeated(bench):
    start_gated(bench)
    bench.restart_loop()
    bench.open_gate()
    bench.settle()
    assert (bench.states(), marks(bench)) == (["succeeded"], ["a", "b"])


def test_a_stop_ends_the_whole_flow(bench):
    start_gated(bench)
    stop_run(bench.ws, bench.runs()[0].id)
    bench.settle()
    assert (bench.states(), marks(bench)) == (["cancelled"], ["a"])


def test_a_call_cut_short_is_lost_and_not_sent_again(bench, web):
    # A process's start is told by the real clock.
    bench.clock.now = datetime.now(UTC)
    answer = threading.Event()
    web.replies["/x"] = lambda seen: (answer.wait(60), (200, {}))[1]
    deploy(bench.ws, flow_of_steps(f'http = {{ url = "{web.url}/x" }}\nretries = 3'))
    bench.add(flow="f", now=True)
    bench.step_until(lambda: web.seen and bench.runs()[0].pid)
    os.kill(bench.loop.keeper.pid, signal.SIGKILL)
    answer.set()
    bench.settle()
    bench.settle(hours=1)
    assert (bench.states(), len(web.seen)) == (["lost"], 1)


def test_data_beats_the_environments_variables_which_beat_defaults(bench):
    edit_environment(bench.ws, "default", var=["a=env", "b=env", "d=env"])
    inputs = '[inputs]\na.default = "own"\nb.default = "own"\nc.default = "own"'
    step = 'run = "echo $DATA_a $DATA_b $DATA_c $DATA_d > marks"'
    run = run_steps(bench, step, head=inputs, set=["a=data"])
    assert marks(bench) == ["data", "env", "own", "env"]
    assert "env" not in run.variables.values()


def test_a_channel_begins_at_its_own_step(bench):
    steps = mark("a"), f'name = "later"\n{mark("b")}'
    run_steps(bench, *steps, head='[starts]\nsms = "later"', channel="sms")
    assert marks(bench) == ["b"]


def test_expired_data_fails_the_run_before_any_step(bench):
    deploy(bench.ws, flow_of_steps(mark("a")))
    bench.add(flow="f", at="14:00", data_expires="13:00")
    bench.settle(hours=2)
    assert "its data expired" in bench.runs()[0].error
    assert marks(bench) == []


@pytest.mark.parametrize(
    ("action", "saved"),
    [
        ({}, "2027-03-01T12:00:00Z"),
        ({"from": "2027-01-31", "add": "1 month", "format": "%d/%m"}, "28/02"),
        ({"add": "next friday 09:00", "zone": "europe/rome"}, "2027-03-05T09:00:00+01:00"),
        ({"check": "5 March 2027 23:00", "max": "2027-03-05"}, "valid"),
        ({"check": "2027-03-06", "max": "2027-03-05"}, "out_of_range"),
        ({"check": "2027-03-05 14:00", "max": "2027-03-05 14:00"}, "valid"),
        ({"check": "yesterday", "min": "now"}, "out_of_range"),
        ({"check": "03/04/2027"}, "invalid"),
    ],
)
def test_dates(action, saved):
    result = date_result(action, "UTC", START)
    assert (result["status"] if "check" in action else result) == saved
