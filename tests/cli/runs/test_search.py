import random
import shutil
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.daemon import maintenance
from scheduler_tui.keeper.capture import Capture
from scheduler_tui.workspace.runs.removal import remove_runs
from scheduler_tui.workspace.search import hits, indexing
from scheduler_tui.workspace.team.people import add_person, found_team
from tests.support.app.seeded import add, add_run
from tests.support.bench import GATED


@pytest.fixture
def printed(ws):
    job = add(ws, "job", cron="0 9 * * *")
    return lambda output, *state: add_run(ws, job, ws.now(), *state, output=output).id


@pytest.fixture
def index(ws, clock):
    def update():
        clock.now += timedelta(hours=2)
        return indexing.update_index(ws)

    return update


def found(ws, text):
    return [hit.run.id for hit in hits.Search(ws, text).hits()]


def test_each_run_gives_its_first_line_newest_first(cli, ws, clock, printed):
    old = printed("start\nDisk FULL on /var\ndisk full again\n", "failed")
    printed("the disk is not full\n")
    clock.now += timedelta(days=2)
    other = add(ws, "other", cron="0 9 * * *")
    new = add_run(ws, other, ws.now(), output="9%\r\x1b[31mdisk\x1b[0m full\r\n").id
    records = cli.json("search 'disk full'")
    assert [(each["id"], each["line_number"], each["line"]) for each in records] == [
        (new, 1, "disk full"),
        (old, 2, "Disk FULL on /var"),
    ]
    for options, ids in (("job", [old]), ("--since 1d", [new]), ("--limit 1", [new])):
        assert [each["id"] for each in cli.json(f"search 'disk full' {options}")] == ids
    assert cli("search 'disk full' job").out.endswith("  Disk FULL on /var\n")
    assert "No run" in cli("search -- --force").err
    assert "in quotes" in cli("search disk full", code=3).err
    for bad in ("", "''", "'a\nb'", "x --index"):
        cli(f"search {bad}", code=2)


def test_a_terminal_sees_the_match_and_no_control_codes(cli, printed):
    printed(f"{'x' * 5000}\x07 needle {'y' * 5000}\n")
    out = cli("search needle", terminal=True).out
    assert "needle" in out
    assert "\x07" not in out
    assert len(out) < 120


@pytest.mark.parametrize("signs", ['abAB1.-"* \t\n\0éÉ日', "012012012a. \n"], ids=["any", "digits"])
@pytest.mark.slow
def test_the_index_never_changes_what_is_found(ws, printed, index, signs):
    dice = random.Random(1)
    outputs = ["".join(dice.choices(signs, k=dice.randrange(60))) for _ in range(40)]
    ids = [printed(each) for each in outputs[:30]]
    with patch.multiple(indexing, _RUNS_AT_ONCE=7, _WORDS_AT_ONCE=12):
        assert index().runs == 30
    ids += [printed(each) for each in outputs[30:]]
    lines = [line for each in outputs for line in each.split("\n") if line]
    for line in dice.choices(lines, k=150):
        at = dice.randrange(len(line))
        if "\0" not in (text := line[at : at + dice.randint(1, 8)].swapcase()):
            holding = [id for id, x in zip(ids, outputs, strict=True) if text.lower() in x.lower()]
            assert found(ws, text) == holding[::-1], text


@pytest.mark.parametrize("text", ["not conn", "48213"])
def test_the_index_spares_the_runs_that_cannot_match(ws, printed, index, text):
    wanted = printed("could not connect for order 7482130\n")
    for _ in range(5):
        printed("all well\n")
        printed("to connect, or not to: 482, 821 and 213\n")
    index()
    with patch.object(hits, "printed_by", wraps=hits.printed_by) as read:
        assert found(ws, text) == [wanted]
    assert [call.args[1] for call in read.call_args_list] == [[wanted]]


def test_a_running_job_is_searched_and_later_indexed(cli, bench, ws, index):
    bench.add(
        now=True, command=f"echo early; {GATED}; echo late; exit 1", retries=1, retry_delay="1s"
    )
    bench.step_until(lambda: found(ws, "early"))
    index()
    bench.open_gate()
    bench.step_until(lambda: bench.states() == ["retrying"])
    assert found(ws, "late") == [1]
    bench.settle(seconds=5)
    index()
    assert [each["line_number"] for each in cli.json("search late")] == [2]


def test_line_numbers_are_those_of_logs(cli, bench, ws, printed):
    id = printed("")
    capture = Capture(ws.spool.output_path(1), 40)
    capture.write(output := b"head\n" * 100 + b"needle\n")
    capture.close()
    with ws.transaction():
        ws.store.attempts.update(ws.store.attempts.get(1), output_bytes=len(output))
    command = 'echo first; [ "$SCHEDULER_ATTEMPT" = 2 ] && echo needle'
    bench.add("again", now=True, command=command, retries=1, retry_delay="1s")
    bench.step_until(lambda: bench.states("again") == ["retrying"])
    bench.settle(seconds=5)
    records = cli.json("search needle")
    assert [each["id"] for each in records] == [id + 1, id]
    for each in records:
        assert cli(f"logs {each['id']}").out.split("\n")[each["line_number"] - 1] == "needle"


@pytest.mark.parametrize("harm", ["deleted", "emptied", "cut", "overwritten", "a page zeroed"])
def test_a_damaged_index_is_done_without_and_made_anew(ws, printed, index, harm):
    ids = [printed(f"needle {number}\n") for number in range(3)][::-1]
    index()
    path = ws.spool.search_index
    whole = path.read_bytes()
    pages = range(0, len(whole), 4096)
    for content in {
        "deleted": [None],
        "emptied": [b""],
        "cut": [whole[:at] for at in pages],
        "overwritten": [b"junk" * 5000],
        "a page zeroed": [whole[:at] + bytes(4096) + whole[at + 4096 :] for at in pages],
    }[harm]:
        path.unlink() if content is None else path.write_bytes(content)
        assert found(ws, "needle") == ids
        assert index().runs == 3


def test_pruned_runs_are_not_found_and_leave_the_index(ws, printed, index):
    ids = [printed("needle\n") for _ in range(5)]
    index()
    with ws.transaction():
        remove_runs(ws, ids[:4])
    assert found(ws, "needle") == ids[4:]
    assert index().runs == 1


def test_an_index_of_runs_that_the_store_has_lost_is_not_believed(ws, printed, index, clock):
    """As after a restore, when the store gives the same ids to other runs."""
    id = printed("before\n")
    index()
    with ws.transaction():
        ws.store.runs.update(ws.store.runs.get(id), finished_at=ws.now())
    Path(ws.spool.output_path(1)).write_text("needle\n")
    assert found(ws, "needle") == [id]


def test_output_that_is_put_back_is_found(ws, printed, index, tmp_path):
    id = printed("needle\n")
    shutil.move(ws.spool.output_path(1), tmp_path / "aside")
    index()
    shutil.move(tmp_path / "aside", ws.spool.output_path(1))
    assert found(ws, "needle") == [id]


def test_a_search_that_read_much_has_the_index_made(cli, printed):
    printed("needle\n")
    with patch("scheduler_tui.engine.indexer.start_indexer") as start:
        cli("search needle")
        assert not start.called
        with patch.object(hits, "_MANY_RUNS", 0):
            cli("search needle")
        assert start.called


@pytest.mark.parametrize("searched", [False, True])
def test_the_loop_keeps_only_an_index_that_exists(bench, index, searched):
    if searched:
        index()
    tending = maintenance.Maintenance(bench.loop)
    with patch.object(maintenance, "start_indexer") as start:
        for _ in range(30):
            tending.tend()
    assert start.call_count == searched


@pytest.mark.databases("postgres")
def test_a_viewer_searches_the_store_from_another_machine(
    bench, postgres, store_location, tmp_path
):
    bench.add(now=True, command="echo needle")
    bench.settle()
    with bench.ws.transaction() as now:
        bench.ws.store.runs.update(bench.runs()[0], started_at=now)
    url = postgres.as_role(store_location, "audit")
    found_team(bench.ws)
    add_person(bench.ws, "audit", "viewer")
    with closing(open_workspace(url, tmp_path / "laptop", clock=bench.clock)) as ws:
        assert (indexing.update_index(ws).runs, found(ws, "needle")) == (0, [1])
        bench.clock.advance(hours=2)
        assert (indexing.update_index(ws).runs, found(ws, "needle")) == (1, [1])


def test_the_index_leaves_a_nearly_full_disk_alone(ws, printed, index):
    id = printed("needle\n")
    with patch.object(indexing, "_ROOM_LEFT", 1 << 60):
        assert index().runs == 0
    assert found(ws, "needle") == [id]
