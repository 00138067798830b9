"""Finished one-time schedules and reminders go with their runs."""

from contextlib import closing

import pytest

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.workspace.schedules.reminders import book_reminder
from scheduler_tui.workspace.workspace import system_clock


@pytest.fixture(autouse=True)
def here_and_now(tmp_path, monkeypatch, clock):
    """A job's end is recorded by the real clock."""
    clock.now = system_clock()
    monkeypatch.chdir(tmp_path)


def test_an_old_one_off_goes_and_its_history_stays(cli, clock, ws):
    cli("add once --now --command 'echo hello'")
    cli("tick")
    clock.advance(days=89)
    assert cli.json("prune")["schedules"] == 0
    clock.advance(days=2)
    counted = cli.json("prune --dry-run")
    assert (counted["schedules"], counted["runs"]) == (1, 1)
    assert cli.json("prune") == counted | {"dry_run": False}
    cli("show once", code=3)
    assert cli.json("runs") == list(ws.spool.output_ids()) == []
    assert "once" in cli("history").out


def test_a_loop_prunes_a_reminder_and_the_one_off_that_booked_it(cli, clock, store_location):
    cli("add once --now --command true")
    (run,) = cli.json("tick")
    with closing((ws := open_workspace(store_location, clock=clock)).store):
        booking = {"in": "100d", "command": "true"}
        reminder = book_reminder(ws, ws.store.runs.get(run["id"]), booking).name
    clock.advance(days=95)
    cli("tick")
    cli("show once")
    clock.advance(days=5)
    cli("tick")
    cli("show", reminder)
    clock.advance(days=91)
    cli("tick")
    cli("show once", code=3)
    cli("show", reminder, code=3)


def test_those_that_are_still_of_use_stay(cli, clock, tmp_path):
    (tmp_path / "jobs.toml").write_text(
        '[[schedules]]\nname = "filed"\nin = "1s"\ncommand = "true"'
    )
    cli("apply jobs.toml")
    cli("add failed --now --command false")
    cli("add pending --in 200d --command true")
    cli("add ended --every 1s --count 1 --command true")
    for name in ("watched", "rerun"):
        cli(f"add {name} --now --command true")
    cli("notify add --on failed --schedule watched --command true")
    clock.advance(seconds=2)
    cli("tick")
    clock.advance(days=91)
    cli("run rerun")
    assert cli.json("prune")["schedules"] == 0
    assert cli.json("apply jobs.toml")["created"] == []
    assert {run["schedule"] for run in cli.json("runs")} == {
        "filed",
        "failed",
        "ended",
        "watched",
        "rerun",
    }
