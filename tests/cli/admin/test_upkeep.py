"""Pruning, backups and their review."""

import os
import resource
import shutil
from contextlib import closing
from datetime import timedelta

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon.maintenance import Maintenance
from scheduler_tui.engine.daemon.tick import tick
from scheduler_tui.keeper.capture import Capture
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from scheduler_tui.workspace.schedules.reminders import book_reminder
from scheduler_tui.workspace.upkeep import retention
from tests.support.alerts import end_runs_on_time, rule
from tests.support.bench import GATED


@pytest.fixture
def aged(bench, monkeypatch):
    """Fifteen old runs: 2 is in the inbox, and 3 has booked a reminder."""
    monkeypatch.setattr(retention, "_BATCH", 4)
    bench.add(every="1m", count=15, command="echo hi; test $SCHEDULER_RUN_ID != 2")
    for _ in range(15):
        bench.settle(minutes=1)
    end_runs_on_time(bench)
    book_reminder(bench.ws, bench.runs()[2], {"in": "200d", "command": "true"})
    bench.clock.advance(days=91)


def kept(bench):
    return [run.id for run in bench.runs()]


KEPT = [2, 3, *range(6, 16)]


def test_prune_keeps_the_last_ten_the_inbox_and_what_is_referred_to(bench, cli, aged):
    assert cli.json("prune --keep-days 100")["runs"] == 0
    runs, planned = bench.runs(), cli.json("prune --dry-run")
    assert (planned["runs"], planned["events"], len(kept(bench))) == (3, 17, 15)
    assert cli.json("prune") == planned | {"dry_run": False}
    assert kept(bench) == KEPT
    assert [bench.output(run) for run in runs] == ["hi\n" * (run.id in KEPT) for run in runs]
    assert set(bench.ws.spool.output_ids()) <= set(KEPT)
    assert bench.events() == []
    assert "nothing" in cli("prune").out
    cli("prune --keep-days 0", code=2)


def test_the_loop_prunes_in_batches_and_trims_its_log(bench, aged):
    log = bench.loop.folder.log
    log.write_text("old\n" * 300_000 + "last\n")
    maintenance = Maintenance(bench.loop)
    bench.step()
    maintenance.tend()
    assert kept(bench) == [2, 3, *range(5, 16)]
    for _ in range(30):
        maintenance.tend()
    assert kept(bench) == KEPT
    assert log.read_text() == ""
    assert log.with_name("daemon.log.1").read_text().endswith("last\n")


def test_tick_prunes(bench, aged):
    bench.restart_loop()
    tick(bench.ws, "here")
    assert kept(bench) == KEPT


def test_a_pause_stays_until_its_schedule_has_been_past_it(bench):
    bench.add(every="1d")
    pause_schedule(bench.ws, "job", bench.clock.now + timedelta(days=5))
    bench.clock.advance(days=100)
    assert retention.prune(bench.ws)["pauses"] == 0
    bench.settle()
    assert retention.prune(bench.ws)["pauses"] == 1


def test_old_output_of_runs_that_another_host_pruned_goes(bench):
    for id, days in ((7, 91), (8, 1)):
        path = bench.ws.spool.output_path(id)
        with closing(Capture(path, 100)) as capture:
            capture.write(b"hi")
        os.utime(path, (0, (bench.clock.now - timedelta(days=days)).timestamp()))
    retention.prune(bench.ws)
    assert list(bench.ws.spool.output_ids()) == [8]


@pytest.fixture
def copy(bench, cli, tmp_path):
    """A backup with one run going and one queued, three hours later."""
    bench.add("busy", now=True, command=GATED, pool="p")
    bench.add("queued", now=True, pool="p")
    bench.add("hourly", every="1h")
    bench.add("once", **{"in": "2h"})
    bench.add("later", **{"in": "9h"})
    bench.step()
    cli("backup", tmp_path / "copy.db")
    bench.clock.advance(hours=3, minutes=5)
    return ("--store", tmp_path / "copy.db")


def states(cli, copy):
    return sorted((run["schedule"], run["state"]) for run in cli.json("runs", *copy))


def test_a_backup_fires_nothing_until_it_is_reviewed(cli, copy):
    assert copy[1].stat().st_mode & 0o777 == 0o600
    assert "store review" in cli("tick", *copy, code=4).err
    found = cli.json("store review", *copy)
    assert [
        (each["schedule"], each["would_run"], each["missed"]) for each in found["schedules"]
    ] == [
        ("hourly", ["2027-03-01T15:00:00Z"], 2),
        ("once", ["2027-03-01T14:00:00Z"], 0),
    ]
    assert [run["schedule"] for run in found["running"] + found["due_runs"]] == ["busy", "queued"]
    assert "still sealed" in cli("store review", *copy).out
    cli("store review", *copy, terminal=True, stdin="n\n", code=1)
    cli("daemon", *copy, code=4)
    cli("store review", *copy, terminal=True, stdin="y\n")
    cli("tick", *copy)
    assert states(cli, copy) == [
        ("busy", "lost"),
        ("hourly", "missed"),
        ("hourly", "succeeded"),
        ("once", "succeeded"),
        ("queued", "succeeded"),
    ]
    assert "not sealed" in cli("store review --yes", *copy).out


@pytest.mark.parametrize(
    "line",
    [
        "run hourly",
        "run hourly --wait",
        "notify test 1",
        "backfill hourly --from '3 hours ago' --to now",
    ],
)
def test_a_backup_takes_no_run_by_hand(cli, copy, line):
    cli("notify add --on failed --command true", *copy)
    before = states(cli, copy)
    assert "store review" in cli(line, *copy, code=4).err
    assert states(cli, copy) == before


def test_a_review_can_pass_over_the_past(bench, cli, copy):
    cli("notify add --on missed,lost --command true", *copy)
    cli("store review --skip-past --yes", *copy)
    assert cli.json("tick", *copy) == []
    assert [each for each in states(cli, copy) if each[0] != "rule 1"] == [
        ("busy", "lost"),
        ("hourly", "missed"),
        ("once", "missed"),
        ("queued", "cancelled"),
    ]
    bench.clock.advance(hours=6)
    assert {run["schedule"] for run in cli.json("tick", *copy)} >= {"hourly", "later"}


@pytest.mark.databases("sqlite")
def test_a_restored_store_does_not_show_its_originals_later_output(bench, cli, tmp_path):
    bench.add(every="1h", command='printf %s "$DATA_say"')
    cli("backup", tmp_path / "copy.db")
    cli("run job --wait --set say=original")
    shutil.copytree(bench.ws.spool.path / "output", tmp_path / "copy.db.d/output")
    copy = ("--store", tmp_path / "copy.db")
    cli("store review --yes", *copy)
    cli("run job --wait", *copy)
    assert cli("logs job", *copy).out == ""


def test_a_backup_replaces_a_file_only_when_told(bench, cli, tmp_path):
    target = tmp_path / "out" / "copy.db"
    cli("backup", target, code=2)
    target.parent.mkdir()
    target.write_text("precious")
    cli("backup", target.parent, "--force", code=2)
    assert "--force" in cli("backup", target, code=4).err
    assert target.read_text() == "precious"
    rule(bench, on="failed", mail="ops")
    cli("backup --force", target)
    assert list(target.parent.iterdir()) == [target]
    with closing(open_workspace(str(target)).store) as store:
        assert len(store.rules.all()) == 1
        assert "in use" in cli("backup --force", target, code=4).err


@pytest.mark.databases("sqlite")
def test_a_backup_never_replaces_the_store(ws, cli):
    cli("backup --force", ws.store.location, code=2)
    assert ws.store.info().sealed is None


def test_a_backup_that_cannot_be_finished_leaves_the_old_one(ws, cli, tmp_path):
    target = tmp_path / "out" / "copy.db"
    target.parent.mkdir()
    target.write_text("yesterday's")
    limit = (64 * 1024, 64 * 1024)
    process = cli.start(
        "backup --force",
        target,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    said = process.communicate()[1].decode()
    assert (process.returncode, "was not written" in said) == (1, True), said
    assert list(target.parent.iterdir()) == [target]
    assert target.read_text() == "yesterday's"


def test_tested_files_go_with_their_runs_and_deployed_versions_stay(cli, ws, clock, tmp_path):
    path = tmp_path / "draft.toml"

    def use(command, word):
        path.write_text(f'name = "draft"\n[[steps]]\nrun = "echo {word}"\n')
        return cli(command, path).out

    def numbers():
        return [version.number for version in ws.store.versions.of_flow("draft")]

    use("flow deploy", "deployed")
    use("flow test", "old")
    use("flow test", "used-again")
    clock.advance(days=100)
    use("flow test", "used-again")
    # The keeper stamps a run's end by the real clock.
    ws.store.runs.update(ws.store.runs.get(3), finished_at=clock.now)
    assert cli.json("prune")["flow_versions"] == 1
    assert numbers() == [1, -2]
    assert use("flow test", "new").startswith("new")
    assert numbers() == [1, -2, -3]
