import os
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scheduler_tui.engine.daemon.background import BackgroundLoop
from scheduler_tui.engine.triggers.watch import LONGEST_LISTING, Watch
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from tests.support.bench import GATED
from tests.support.keeper import eventually

NOTE = 'printf "%s\\0" "$DATA_file" >> seen'


@pytest.fixture
def inbox(bench):
    (bench.folder / "in").mkdir()
    bench.add(on_file="in/*.csv", command=NOTE)
    return bench.folder / "in"


def watch(bench, host="here"):
    return Watch(bench.ws, host, bench.schedule())


def look(bench, *watches):
    """Twice, with time to settle between."""
    for seconds in (5, 0):
        for each in watches:
            each.look(LONGEST_LISTING)
        bench.clock.advance(seconds=seconds)


def names(bench):
    bench.settle()
    return [Path(run.spec.data["file"]).name for run in bench.runs()]


def test_a_file_runs_once_it_has_stopped_changing(bench, inbox):
    watching = watch(bench)
    (inbox / "other.txt").touch()
    (inbox / ".hidden.csv").touch()
    (inbox / "folder.csv").mkdir()
    for size in range(4):
        (inbox / "a.csv").write_text("x" * size)
        watching.look(LONGEST_LISTING)
        bench.clock.advance(seconds=4)
    watching.look(LONGEST_LISTING)
    assert names(bench) == []
    look(bench, watching)
    assert names(bench) == ["a.csv"]


def test_neither_a_restart_nor_another_host_nor_an_empty_mount_repeats_a_file(bench, inbox):
    (inbox / "a.csv").touch()
    look(bench, watch(bench), watch(bench, "there"))
    assert names(bench) == ["a.csv"]
    (inbox / "a.csv").chmod(0o600)
    watching = watch(bench)
    look(bench, watching)
    inbox.rename(inbox.with_name("away"))
    inbox.mkdir()
    look(bench, watching)
    inbox.with_name("away").replace(inbox)
    look(bench, watching, watch(bench))
    assert names(bench) == ["a.csv"]


def test_a_file_that_is_rewritten_or_put_back_runs_again(bench, inbox):
    watching, file, aside = watch(bench), inbox / "a.csv", bench.folder / "aside"
    for text in ("one", "replaced before its run"):
        file.write_text(text)
        look(bench, watching)
    assert len(names(bench)) == 1
    file.write_text("three")
    look(bench, watching)
    assert len(names(bench)) == 2
    file.rename(aside)
    look(bench, watching)
    aside.rename(file)
    look(bench, watching)
    assert len(names(bench)) == 3


def test_odd_names_reach_the_job_whole(bench, inbox):
    odd = ["a b.csv", "line\nbreak.csv", "$(x)'.csv", "é.csv"]
    for name in odd:
        (inbox / name).touch()
    look(bench, watch(bench))
    bench.settle()
    seen = (bench.folder / "seen").read_text().split("\0")[:-1]
    assert sorted(seen) == sorted(str(inbox / name) for name in odd)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_a_failed_run_and_holds_up_no_other(bench, inbox):
    (inbox / os.fsdecode(b"a\xff.csv")).touch()
    (inbox / "b.csv").touch()
    look(bench, watch(bench))
    bench.settle()
    assert bench.states() == ["failed", "succeeded"]
    assert "a\\xff.csv is not UTF-8" in bench.runs()[0].error


def test_files_wait_their_turn_through_a_pause_and_being_off(bench, cli, inbox):
    bench.edit(command=GATED)
    for name in "abc":
        (inbox / f"{name}.csv").touch()
    look(bench, watch(bench))
    bench.step_until(lambda: bench.states() == ["running"])
    assert "2 files waiting" in cli("why job").out
    cli("pause job --for 1h")
    bench.open_gate()
    assert names(bench) == ["a.csv"]
    cli("off job")
    (inbox / "d.csv").touch()
    cli("on job")
    look(bench, watch(bench))
    assert names(bench) == ["a.csv", "b.csv", "c.csv", "d.csv"]
    assert set(bench.states()) == {"succeeded"}


def test_a_file_whose_queued_run_was_turned_off_gets_another(bench, cli, inbox):
    bench.edit(overlap="allow", pool="one", command=GATED)
    for name in "ab":
        (inbox / f"{name}.csv").touch()
    look(bench, watch(bench))
    bench.step_until(lambda: bench.states() == ["running", "queued"])
    cli("off job")
    cli("on job")
    bench.open_gate()
    look(bench, watch(bench))
    assert names(bench) == ["a.csv", "b.csv", "b.csv"]
    assert bench.states() == ["succeeded", "cancelled", "succeeded"]


def test_a_missing_folder_is_a_stall_until_it_is_there(bench, cli):
    assert "cannot be read" in cli(f"add job --on-file {bench.folder}/in/ -- true").err
    watching = watch(bench)
    look(bench, watching)
    (stall,) = find_stalls(bench.ws).found
    assert (stall.cause, "No such file" in stall.message) == ("trigger", True)
    assert "cannot be read" in cli("why job").out
    (bench.folder / "in").mkdir()
    look(bench, watching)
    assert find_stalls(bench.ws).found == []


def test_a_tick_and_then_a_daemon_each_find_files(bench, cli):
    bench.clock.now = datetime.now(UTC)
    (inbox := bench.folder / "in").mkdir()
    bench.add(on_file="in/", settle="1s")
    (inbox / "a.csv").touch()
    assert [run["state"] for run in cli.process("tick --json").json] == ["succeeded"]
    with cli.start("daemon") as daemon:
        try:
            (inbox / "b.csv").touch()
            eventually(lambda: bench.states() == ["succeeded"] * 2)
        finally:
            daemon.terminate()
    assert daemon.returncode == 0
    assert [run.spec.data["file"] for run in bench.runs()] == [f"{inbox}/a.csv", f"{inbox}/b.csv"]


@pytest.mark.databases("sqlite")
def test_a_flood_fills_the_queue_only_a_little_at_a_time(bench, inbox):
    bench.edit(overlap="allow", pool="one", command=GATED)
    for number in range(80):
        (inbox / f"{number}.csv").touch()
    look(bench, watch(bench))
    bench.step_until(lambda: bench.runs() and not bench.schedule().due_at)
    assert bench.states().count("queued") == 64
    bench.open_gate()
    assert len(set(names(bench))) == len(bench.runs()) == 80


@pytest.mark.databases("sqlite")
def test_the_apps_loop_finds_files(bench, inbox):
    (inbox / "a.csv").touch()
    loop = BackgroundLoop(bench.ws)
    loop.start()
    try:
        eventually(lambda: bench.clock.advance(seconds=1) or bench.states() == ["succeeded"])
    finally:
        loop.stop()
