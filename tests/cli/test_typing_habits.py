"""What people type before they have read the manual."""

import shlex

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing import hints

pytestmark = pytest.mark.databases("sqlite")

WAITING = 'name = "slow"\n[[steps]]\nwait_for = "3d"\n'


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("ls", "`scheduler list`"),
        ("DISABLE job", "`scheduler off`"),
        ("hlep", "did you mean help?"),
        ("restart", "`scheduler daemon --restart`"),
        ("add job -- true", "--manual, --after-success, --on-file"),
        ("LIST", "did you mean list?"),
        ("daemon stop", "`scheduler daemon --stop`"),
        ("service status", "`scheduler status`"),
        ("resume --all", "`scheduler on --all`"),
        ("flow deplyo x", "did you mean deploy?"),
        ("flow zzz", "`scheduler flow --help` lists them"),
        ("import jobs.cron", "`scheduler import crontab FILE`"),
        ("export out.toml", "`scheduler export > FILE`"),
        ("store review copy.db", "--store FILE"),
        ("--json list", "after the command's name"),
        ("inbox resubmit job", "--schedule"),
    ],
)
def test_a_wrong_guess_is_told_the_right_words(cli, typed, hint):
    assert hint in cli(typed, code=2).err


def test_every_hint_names_a_command():
    paths = [each.path.split() for name in CATALOG for each in declared_under(name)]
    for meant in {*hints._HABITS, *hints._FILE_GOES.values()} - {"--version"}:
        words = shlex.split(meant)
        assert words == ["notify"] or any(words[: len(path)] == path for path in paths), meant


def test_a_misplaced_url_is_not_repeated(cli):
    for line in ("", "notify"):
        assert "hunter2" not in cli(line, "postgresql://me:hunter2@localhost/db", code=2).err


def test_an_option_is_not_taken_for_a_missing_value(cli):
    assert (
        "--description: needs a value" in cli("add a --now --description --off -- true", code=2).err
    )
    assert "--daily: needs a value" in cli("add a --daily -- true", code=2).err
    assert cli.json("list") == []
    added = cli.json("add a --now --description=--off --stdin --unknown -- echo --at --off")
    assert (added["description"], added["stdin"]) == ("--off", "--unknown")
    assert added["command"] == "echo --at --off"


def test_a_name_stands_for_its_run(cli, bench, tmp_path):
    bench.add(every="1h", command="false", overlap="allow")
    assert "no run that is" in cli("stop job", code=4).err
    failed = cli.json("run job --wait", code=1)
    retried = cli.json("retry job")
    assert retried["parent_run"] == failed["id"]
    other = cli.json("run job")
    assert f"{other['id']} and {retried['id']}" in cli("stop job", code=4).err
    cli("stop", other["id"])
    stopped = cli.json("stop job")
    assert (stopped["id"], stopped["state"]) == (retried["id"], "cancelled")

    (tmp_path / "slow.toml").write_text(WAITING)
    cli("flow deploy", tmp_path / "slow.toml")
    cli("add nap --flow slow --now")
    cli("tick")
    assert "wait" in cli("flow steps nap").out
    assert cli.json("resume nap --wait")["state"] == "succeeded"


def test_resuming_a_paused_schedule_points_to_on(cli):
    cli("add job --every 1h -- true")
    assert "`scheduler on`" not in cli("resume job", code=4).err
    cli("pause job --for 2h")
    assert "it is paused, which `scheduler on` ends" in cli("resume job", code=4).err


def test_a_deleted_schedule_is_restored_by_its_name(cli, bench):
    bench.add(every="1h")
    assert "is not deleted" in cli("restore job", code=2).err
    cli("edit job --description latest")
    cli("delete job")
    cli("run job")
    restored = cli.json("restore job")
    assert (restored["status"], restored["description"]) == ("active", "latest")


@pytest.mark.parametrize("command", ["scheduler inbox", "true && scheduler remind --in 1h -- true"])
def test_a_job_that_cannot_find_scheduler_is_told_where_it_is(cli, tmp_path, monkeypatch, command):
    program = tmp_path / "scheduler"
    program.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    added = cli("add job --every 1h --path /nowhere --command", command)
    assert added.err.count(f"scheduler is not on the job's PATH; call it as {program}") == 1
    assert "not on the job's PATH" in cli.json("run job --wait", code=1)["error"]
    assert "PATH" not in cli("add fine --every 1h --command", command).err
    assert "PATH" not in cli("add talk --every 1h --path /no --command 'echo scheduler up'").err


def test_schemas_take_json_like_any_report(cli):
    for line in ("schema", "flow schema"):
        assert cli.json(line) == cli(line).json


def test_an_error_names_the_flag_that_was_typed(cli):
    assert "--in:" in cli("add far --in 400d -- true", code=2).err
