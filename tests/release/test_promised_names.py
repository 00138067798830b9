"""Scripts and files rely on what promised/ lists. More may come; none of it may go."""

import tomllib
from pathlib import Path
from typing import get_args

import pytest

from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.run import Cause, RunState
from scheduler_tui.model.status import Status
from tests.support.cli import Cli
from tests.support.clock import FakeClock
from tests.support.release.interface import commands, flags_of, keys_of
from tests.support.release.kept_store import LEFT_AT, STORES, unpack

CSV, FLAGS, JSON, NAMES = (
    tomllib.loads((Path(__file__).with_name("promised") / name).read_text(encoding="utf-8"))
    for name in ("csv.toml", "flags.toml", "json.toml", "names.toml")
)
FIELDS = {line: value["fields"] for value in JSON["values"] for line in value["lines"]}
FILES = {
    "flow.toml": 'name = "f"\n[[steps]]\nrun = "true"\n',
    "file.toml": '[[schedules]]\nname = "new"\ncommand = "true"\nevery = "1h"\n',
    "crontab": "0 1 * * * true\n",
}


@pytest.fixture
def cli(home, monkeypatch):
    unpack(STORES / "0.1.0", home)
    monkeypatch.chdir(home)
    for name, text in FILES.items():
        (home / name).write_text(text)
    return Cli(str(home / "scheduler.db"), FakeClock(LEFT_AT))


def gone(promised, present):
    return [name for name in promised.split() if name not in present]


def test_commands_and_flags():
    today = commands()
    assert [path for path in FLAGS if path not in today] == []
    lost = {path: gone(flags, flags_of(today[path])) for path, flags in FLAGS.items()}
    assert {path: flags for path, flags in lost.items() if flags} == {}


@pytest.mark.parametrize("line", FIELDS)
def test_json_fields(cli, line):
    result = cli(
        f"{line} --json",
        code=None if line in ("status", "doctor", "apply file.toml --check") else 0,
    )
    value = result.json[0] if isinstance(result.json, list) else result.json
    assert gone(FIELDS[line], value) == []


@pytest.mark.parametrize("line", CSV)
def test_csv_columns_keep_their_places(cli, line):
    promised = CSV[line].split()
    assert cli(f"{line} --csv").out.splitlines()[0].split(",")[: len(promised)] == promised


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("list", 0),
        ("status", 1),
        ("run fails --wait", 1),
        ("add new --cron nonsense -- true", 2),
        ("list --nonsense", 2),
        ("show nothing", 3),
        ("add backup --every 1h -- true", 4),
        ("list --store flow.toml", 5),
    ],
)
def test_exit_codes(cli, line, code):
    assert cli(line, code=None).code == code


@pytest.mark.parametrize("line", NAMES["file_keys"])
def test_the_keys_of_files(cli, line):
    assert gone(NAMES["file_keys"][line], keys_of(cli(line).json)) == []


def test_the_variables_of_a_job(cli, monkeypatch):
    monkeypatch.setenv("LANG", "C")
    cli("add names --every 1h --set who=team -- env")
    printed = cli("run names --wait").out
    present = [line.partition("=")[0] for line in printed.splitlines()]
    assert gone(NAMES["job_variables"], present) == []


def test_the_words_that_scripts_compare_with(cli):
    kinds = {"status": Status, "run_state": RunState, "cause": Cause, "event_kind": EventKind}
    today = {name: get_args(kind) for name, kind in kinds.items()}
    today["setting"] = [each["name"] for each in cli.json("config list")]
    for name, promised in NAMES["words"].items():
        assert gone(promised, today[name]) == [], name
