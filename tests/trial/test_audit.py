"""The audit notices each kind of fault, and a person's change excuses only what it explains."""

from datetime import timedelta

import pytest

from scheduler_tui.timing.text.instants import format_instant
from scheduler_tui.workspace.runs.actions import retry_run, run_now, stop_run
from scheduler_tui.workspace.schedules.enable import delete_schedule, turn_off, turn_on
from tests.trial.audit import FAULTS, Audit
from tests.trial.changes import Change

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture
def found(bench, tmp_path):
    """The kinds of fault, given the ledger as pairs of a run and its words, and the changes."""

    def audit(lines, *changes):
        ledger = tmp_path / "ledger"
        ledger.write_text(
            "".join(
                f"{run.name} {format_instant(run.planned_at)} {run.id} {words}\n"
                for run, words in lines
            )
        )
        faults = Audit(bench.ws, ledger, changes=changes).faults
        return [kind for kind in FAULTS if faults[kind]]

    return audit


def asked(bench, verb, subject="job", seconds_ago=0, **facts):
    at = bench.clock.now - timedelta(seconds=seconds_ago)
    return Change(verb, subject, at, at, **facts)


def each_exiting(bench, code=0):
    return [(run, f"exit {code}") for run in bench.runs()]


@pytest.mark.parametrize(
    ("lines", "faults"),
    [
        (["exit 0"], []),
        ([], ["lost"]),
        (["exit 0", "exit 0"], ["doubled"]),
        (["exit 3"], ["wrong result"]),
    ],
)
def test_a_record_that_the_ledger_does_not_bear_out(bench, found, lines, faults):
    bench.add(now=True, command="echo job")
    bench.settle()
    assert found([(bench.runs()[0], line) for line in lines]) == faults


@pytest.mark.parametrize(
    ("command", "lines", "faults"),
    [
        ("true", ["0 alive", "1 start", "1 end"], []),
        ("true", ["1 start", "0 alive", "1 end"], ["forbidden overlap"]),
        ("true", ["1 start", "1 start", "1 end"], ["doubled"]),
        ("true", ["1 start"], ["wrong result"]),
        ("false", ["1 start", "1 end"], ["lost"]),
    ],
)
def test_a_rerunnable_job_is_alive_once_at_a_time_and_ends(
    bench, found, tmp_path, command, lines, faults
):
    bench.add(now=True, command=command, rerunnable=True)
    bench.settle()
    (tmp_path / "ledger.reruns").write_text("".join(f"1 {line}\n" for line in lines))
    assert found([]) == faults


def test_more_jobs_at_once_than_a_pool_had_slots(bench, found):
    for name in "abc":
        bench.add(name, now=True, var={"KEY": "pool"})
    bench.settle()
    runs = bench.runs(None)
    apart = [(run, f"{verb} pool") for run in runs for verb in ("enter", "leave")]
    together = [(run, f"{verb} pool") for verb in ("enter", "leave") for run in runs]

    def sized(slots, seconds_ago, **facts):
        return asked(bench, "pool set", "pool", seconds_ago, value=slots, **facts)

    assert found(apart) == []
    assert found(together, sized(3, 9)) == []
    assert found(together, sized(3, 9), sized(1, -5)) == []
    assert found(together, sized(3, 9), sized(1, 5, confirmed=False)) == []
    for changes in ([], [sized(2, 9)], [sized(3, -5)], [sized(3, 9), sized(2, 5)]):
        assert found(together, *changes) == ["forbidden overlap"]


def test_a_gap_in_a_repeat_that_nobody_asked_for(bench, found):
    bench.add(every="1s", command="echo job")
    bench.settle(seconds=1)
    turn_off(bench.ws, "job")
    bench.settle(seconds=5)
    turn_on(bench.ws, "job")
    bench.settle(seconds=1)
    lines, off = each_exiting(bench), asked(bench, "off", seconds_ago=6)
    assert found(lines, off, asked(bench, "on", seconds_ago=1)) == []
    assert found(lines, asked(bench, "pause", seconds_ago=6, value=5)) == []
    assert found(lines) == ["lost"]
    assert found(lines, off, asked(bench, "on", seconds_ago=4)) == ["lost"]
    assert found(lines, asked(bench, "pause", seconds_ago=6, value=2)) == ["lost"]


@pytest.mark.parametrize("verb", ["off", "pause"])
def test_a_repeat_that_fired_while_off_or_paused(bench, found, verb):
    bench.add(every="1s", command="echo job")
    bench.settle(seconds=1)
    lines = each_exiting(bench)
    assert found(lines, asked(bench, verb, seconds_ago=1, value=5)) == ["wrong result"]
    assert found(lines, asked(bench, verb, seconds_ago=1, value=5, confirmed=False)) == []


def test_runs_by_hand_that_are_not_those_asked_for(bench, found):
    bench.add(now=True, command="echo job; exit 1")
    bench.settle()
    retry = asked(bench, "retry", bench.runs()[0].id)
    retry_run(bench.ws, retry.subject)
    bench.settle(seconds=1)
    run_now(bench.ws, "job")
    bench.settle()
    lines, run = each_exiting(bench, 1), asked(bench, "run")
    assert found(lines, run, retry) == []
    assert found(lines, run, retry, asked(bench, "run", confirmed=False)) == []
    assert found(lines, run) == found(lines, retry) == ["doubled"]
    assert found(lines, run, run, retry) == found(lines, run, retry, retry) == ["lost"]
    assert found([lines[0], lines[2]], run, retry) == ["lost"]


def test_a_cancelled_run_that_nobody_stopped(bench, found):
    bench.add(every="1s", off=True)
    run = run_now(bench.ws, "job")
    stop_run(bench.ws, run.id)
    assert found([], asked(bench, "run"), asked(bench, "stop", run.id)) == []
    assert found([], asked(bench, "run")) == ["lost"]
    assert found([], asked(bench, "run"), asked(bench, "off")) == ["lost"]


def test_an_edit_or_a_deletion_that_did_not_hold(bench, found):
    bench.add(every="1s", description="old")
    old, delete = asked(bench, "edit", value="old"), asked(bench, "delete")
    assert found([], old) == []
    assert found([], old, asked(bench, "edit", value="new")) == ["lost"]
    assert found([], old, delete) == ["lost"]
    delete_schedule(bench.ws, "job")
    assert found([], old, delete) == []
    assert found([], old) == ["lost"]


def test_a_file_or_a_fan_in_with_no_run_is_lost(bench, found, tmp_path):
    bench.add(now=True, command='echo "$SCHEDULER_NAME"')
    bench.settle()
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/file").touch()
    assert found(each_exiting(bench)) == ["lost"]
    (tmp_path / "inbox/file").unlink()
    assert found(each_exiting(bench)) == []
    bench.add("too-late", after_success="job")
    assert found(each_exiting(bench)) == ["lost"]
