"""What every command shares: options, errors, completion and a quick start."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from scheduler_tui import __version__

pytestmark = pytest.mark.databases("sqlite")

HUGE = "9" * 40


def test_store_goes_before_or_after_the_command(cli, tmp_path):
    other = tmp_path / "other.db"
    cli("--store", other, "add", "job", "--now", "--", "true")
    assert cli.json("list") == []
    assert [each["name"] for each in cli.json("list --store", other)] == ["job"]
    cli("--store", other, "pool", "set", "db", "2")
    assert cli.json("pool --store", other)[0]["slots"] == 2


def test_version_and_help(cli):
    assert cli.process("--version").out == f"scheduler {__version__}\n"
    assert "Schedules:\n  add " in cli("--help").out
    assert cli("help pool set").out == cli("pool set -h").out
    assert "did you mean list?" in cli("lsit", code=2).err


def test_the_app_needs_a_terminal(cli):
    assert "needs a terminal" in cli.process("", code=2).err


@pytest.mark.parametrize(
    "verb", ["show", "off", "run", "runs", "logs", "stop", "resume", "retry", "restore", "undo"]
)
def test_an_id_that_no_database_holds_is_not_found(cli, verb):
    assert "there is no" in cli(verb, HUGE, code=3).err


@pytest.mark.parametrize(
    "line",
    [
        "show @",
        "logs @",
        "stop @",
        "add @ --now -- true",
        "add job --now -- echo @",
        "add job --now --set a=@ -- true",
        "list --search @",
        "runs --since @",
        "history --by @",
        "preview --cron @",
        "preview --every 1h --jitter 5m --name @",
        "pause --all --until @",
        "pool set @ 2",
        "config get @",
        "tick --label @",
        "@",
    ],
)
def test_an_argument_that_is_not_utf8_is_bad_input(cli, line):
    assert cli(line.replace("@", os.fsdecode(b"caf\xe9")), code=2).err.startswith("Error: ")
    assert cli.json("history") == []


def test_somebody_elses_file_is_left_as_it_was(cli, tmp_path):
    notes, database = tmp_path / "notes.txt", tmp_path / "other.db"
    notes.write_text("not a database\n" * 100)
    with closing(sqlite3.connect(database)) as other:
        other.execute("CREATE TABLE things (name)")
    for path in (notes, database):
        before = path.read_bytes()
        result = cli.process("add job --now --command true --store", path, code=5)
        assert "--store:" in result.err
        assert "is not a scheduler store" in result.err
        assert path.read_bytes() == before
    cli("list --store", tmp_path, code=5)


def test_a_reader_that_has_gone_is_no_error_worth_a_word(cli):
    reading, writing = os.pipe()
    os.close(reading)
    with cli.start("preview --every 1s --limit 5000 --json", stdout=writing) as process:
        os.close(writing)
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_reported(cli):
    with open("/dev/full", "wb") as full, cli.start("list --json", stdout=full) as process:
        assert process.stderr.read() == b"Error: No space left on device\n"
    assert process.returncode == 1


def test_a_locale_that_cannot_spell_a_name(cli, bench):
    bench.add("日本", every="1h")
    assert "\\u65e5" in cli.process("list", env={"PYTHONIOENCODING": "ascii"}).out


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("scheduler up", ["upcoming"]),
        ("scheduler hel", ["help"]),
        ("scheduler show ba", ["backup", "bank"]),
        ("scheduler edit backup --timeo", ["--timeout"]),
        ("scheduler pool s", ["set"]),
        ("scheduler config get keep", ["keep_days"]),
        ("scheduler --store / show ba", []),
    ],
)
def test_completion(cli, bench, words, offered):
    for name in ("backup", "bank", "report"):
        bench.add(name, every="1h")
    asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    result = cli.process("", env=asked | {"_SCHEDULER_COMPLETE": "complete_bash"})
    assert (result.out.split(), result.err) == (offered, "")


@pytest.mark.parametrize("line", ["show job", "list --limit 50", "add new --daily 09:00 -- true"])
def test_everyday_commands_import_nothing_heavy(bench, line):
    bench.add(every="1h")
    probe = (
        "import gc, sys; from scheduler_tui.cli.main import main;"
        " assert main() == 0 and gc.isenabled(); print(*sys.modules)"
    )
    command = [sys.executable, "-P", "-c", probe, *line.split()]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    loaded = set(printed.splitlines()[-1].split())
    heavy = {"rich", "textual", "screens", "scheduler_tui.engine"}
    heavy |= {"apprise", "httpx", "holidays", "psutil", "psycopg", "pydantic"}
    assert "scheduler_tui.cli.call" in loaded
    assert not loaded & heavy


def test_a_search_does_not_load_the_planner(bench):
    bench.add(every="1h")
    probe = "import sys; from scheduler_tui.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-P", "-c", probe, "search", "text"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "scheduler_tui.workspace.search.hits" in loaded
    assert "scheduler_tui.planner" not in loaded


def test_the_first_screen_waits_for_no_flow_and_no_other_page():
    command = [sys.executable, "-P", "-c", "import sys, screens.app; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "screens.tabs.repeats" in loaded
    later = {"scheduler_tui.planner.flows", "scheduler_tui.engine", "screens.pages", "screens.form"}
    assert not later.intersection(loaded)


def test_settings(cli):
    assert cli.json("config set Keep-Days 30") == {"name": "keep_days", "value": 30, "default": 90}
    assert cli("config get keep_days").out == "30\n"
    assert "from 1 to" in cli("config set keep_days 0", code=2).err
    assert "did you mean keep_days?" in cli("config get keep_day", code=2).err
    assert {each["name"]: each["value"] for each in cli.json("config")}["keep_days"] == 30
    assert cli.json("config unset keep_days")["value"] == 90


def test_settings_need_no_store(cli, tmp_path):
    assert cli("config get keep_days --store", tmp_path).out == "90\n"


def test_a_bad_setting_is_named_and_can_be_mended_by_the_command(cli, home):
    home.mkdir()
    (home / "config.toml").write_bytes(
        b'\xef\xbb\xbfdisplay_zone = "Mars/Base"\r\nkeep_days = 7\r\n'
    )
    assert "config.toml: display_zone" in cli("list", code=2).err
    cli("config set display_zone UTC")
    assert cli("config get keep_days").out == "7\n"
