"""Failures that version 0.1 stored are grouped like new ones."""

from scheduler_tui.workspace.runs.actions import run_now
from tests.support.release.old_program import run_commands, unpack_old

FAILS = 'seq 20000; echo "error: row $SCHEDULER_RUN_ID is locked"; echo done; exit 2'


def test_they_share_a_group_with_new_ones(store_location, cli, tmp_path, request):
    old = unpack_old(tmp_path / "old")
    jobs = {"one": FAILS, "two": FAILS, "silent": "false"}
    lines = [f"add {name} --off --every 1d --command '{command}'" for name, command in jobs.items()]
    run_commands(old, store_location, *lines, *(f"run {name}" for name in jobs), "tick")
    bench = request.getfixturevalue("bench")
    groups = [(each["symptom"], each["runs"]) for each in cli.json("inbox --group")]
    assert groups == [("error: row 2 is locked", 2), ("exit code 1, with no message", 1)]
    for name in ("one", "silent"):
        run_now(bench.ws, name)
    bench.settle()
    assert [each["runs"] for each in cli.json("inbox --group")] == [3, 2]
