"""A rule does not act on what its own job started, whichever command started it."""

import shlex
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cli import PROGRAM

# Each job is a whole `scheduler` process, and no SQL here is new.
pytestmark = pytest.mark.databases("sqlite")
SCHEDULER = shlex.join(PROGRAM)


def work_off(bench):
    """Until nothing is left to do, or so much has run that it must be going round."""

    def is_idle():
        runs = bench.runs(None)
        due = bench.ws.store.schedules.due(bench.clock.now, 1)
        return len(runs) > 12 or (not due and all(run.ended for run in runs))

    bench.step_until(is_idle)
    return [(run.name, run.state) for run in bench.runs(None)]


@pytest.fixture(autouse=True)
def real_time(clock):
    """The jobs' own commands read the real clock."""
    clock.now = datetime.now(UTC) + timedelta(minutes=2)


@pytest.mark.parametrize(
    ("line", "started"),
    [
        ("retry $DATA_event_run", "job"),
        ("retry job --wait; true", "job"),
        ("run job", "job"),
        ("inbox resubmit --all", "job"),
        ("backfill job --from 2020-01-01 --to 2020-01-01", "job"),
        ("add again --now -- false", "again"),
        ("duplicate job again --now", "again"),
    ],
)
def test_a_rule_does_not_act_on_what_its_command_started(bench, cli, line, started):
    bench.add(cron="0 0 1 1 *", command="false")
    cli("notify add --on failed --command", f"{SCHEDULER} {line}")
    cli("run job")
    assert bench.loop.folder.loop_lock.acquire()
    assert work_off(bench) == [("job", "failed"), ("rule 1", "succeeded"), (started, "failed")]
    bench.loop.folder.loop_lock.release()
    retries = line.startswith(("retry", "inbox"))
    assert cli.json("runs")[0]["parent_run"] == (1 if retries else 2)


def test_nor_on_what_that_started_in_turn(bench, cli):
    bench.add(every="1d", command="false")
    bench.add("mend", every="1d", command=f"{SCHEDULER} retry job", log=False)
    cli("notify add --on failed --command", f"{SCHEDULER} run mend")
    cli("run job")
    assert [name for name, _ in work_off(bench)] == ["job", "rule 1", "mend", "job"]


def test_other_rules_still_act_and_so_does_this_one_at_the_next_failure(bench, cli):
    bench.add(every="1d", command="false")
    bench.add("tell", every="1d", overlap="queue")
    cli("notify add --on failed --command", f"{SCHEDULER} retry $DATA_event_run")
    cli("notify add --on failed --run tell")
    for _ in range(2):
        cli("run job")
        work_off(bench)
    assert (bench.states(), bench.states("tell")) == (["failed"] * 4, ["succeeded"] * 4)


def test_a_run_of_another_store_is_no_parent(cli, monkeypatch):
    cli("add job --every 1d --overlap allow -- true")
    cli("run job")
    monkeypatch.setenv("SCHEDULER_RUN_ID", "1")
    monkeypatch.setenv("SCHEDULER_NAME", "elsewhere")
    assert cli.json("run job")["parent_run"] is None


def test_a_job_can_undo_its_own_add(cli, monkeypatch):
    cli("add job --every 1d -- true")
    cli("run job")
    monkeypatch.setenv("SCHEDULER_RUN_ID", "1")
    assert cli.json("add later --in 1h -- true")["booked_by"] == 1
    assert cli.json("add often --every 1h -- true")["booked_by"] is None
    cli("add last --in 1h -- true")
    assert cli.json("undo")["name"] == "last"
