"""Scripts and files rely on what promised/ lists. More may come; none of it may go."""

import pytest

from tests.support.release import interface
from tests.support.release.interface import commands, flags_of, keys_of

CSV, FLAGS, JSON, NAMES = map(interface.promised, ("csv", "flags", "json", "names"))
FIELDS = [(line, value["fields"]) for value in JSON["values"] for line in value["lines"]]


@pytest.fixture
def cli(home, monkeypatch):
    cli = interface.oldest_store(home)
    monkeypatch.chdir(home)
    return cli


def gone(promised, present):
    return [name for name in promised.split() if name not in present]


def test_commands_and_flags():
    today = commands()
    assert [path for path in FLAGS if path not in today] == []
    lost = {path: gone(flags, flags_of(today[path])) for path, flags in FLAGS.items()}
    assert {path: flags for path, flags in lost.items() if flags} == {}


@pytest.mark.parametrize(("line", "fields"), FIELDS, ids=[line for line, _ in FIELDS])
def test_json_fields(cli, line, fields):
    assert gone(fields, interface.json_fields(cli, line)) == []


@pytest.mark.parametrize("line", CSV)
def test_csv_columns_keep_their_places(cli, line):
    promised = CSV[line].split()
    assert interface.csv_columns(cli, line)[: len(promised)] == promised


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


def test_the_variables_of_a_job(cli):
    assert gone(NAMES["job_variables"], interface.job_variables(cli)) == []


def test_the_words_that_scripts_compare_with(cli):
    today = interface.words(cli)
    for name, promised in NAMES["words"].items():
        assert gone(promised, today[name]) == [], name
