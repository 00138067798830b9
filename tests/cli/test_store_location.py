"""A store that is not there, or that has moved away."""

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import FOUNDING
from tests.support.cli import Cli

pytestmark = pytest.mark.databases("sqlite")
ADD = "add job --every 1h --zone UTC --command true"
READS = ["list", "runs", "show job", "metrics", "export", "pause --list", "prune --dry-run"]


@pytest.mark.parametrize("line", [*READS, "status", "off job", "backup copy.db", "store review"])
def test_what_needs_a_store_s_contents_says_that_there_is_none(cli, clock, tmp_path, line):
    typo = tmp_path / "folder" / "typo.db"
    for result in (cli(line, "--store", typo, code=5), Cli(str(typo), clock)(line, code=5)):
        assert (result.out, f"there is no store at {typo}" in result.err) == ("", True)
    assert not typo.parent.exists()


def test_a_command_that_makes_a_store_says_so_once_and_beside_its_json(cli, tmp_path):
    new = tmp_path / "new.db"
    made = cli(ADD, "--json", "--store", new)
    assert (made.json["name"], f"Made a new store at {new}" in made.err) == ("job", True)
    assert "Made" not in cli("pool set db 2 --store", new).err


def test_the_usual_store_needs_no_setting_up(cli, monkeypatch, tmp_path):
    for number, store in enumerate(["", str(tmp_path / "1" / "scheduler.db")]):
        monkeypatch.setenv("SCHEDULER_HOME", str(tmp_path / str(number)))
        result = cli.process("list --json", env={"SCHEDULER_STORE": store})
        assert (result.json, result.err) == ([], "")


def test_each_command_that_may_make_a_store_exists():
    assert {each.path for path in FOUNDING for each in declared_under(path.split()[0])} >= FOUNDING


def test_a_store_that_has_moved_says_so_once_whatever_is_asked(cli, tmp_path):
    cli(ADD)
    listed = cli("list --json")
    cli("store copy", tmp_path / "new.db")
    assert (listed.err, cli("list --json").out) == ("", listed.out)
    for line in (*READS, "show added-since", "off job", "pool set db 2"):
        assert cli(line, code=None).err.count(f"moved to {tmp_path / 'new.db'}") == 1, line
    assert cli("list --store", tmp_path / "new.db").err == ""


def test_a_fault_is_laid_at_the_variable_that_named_the_store(cli, tmp_path):
    named = {"SCHEDULER_STORE": str(tmp_path / "slip.db")}
    assert "Error: SCHEDULER_STORE: " in cli.process("list", env=named, code=5).err


def test_a_fault_of_a_copy_s_target_is_not_laid_at_the_store(cli, ws, tmp_path):
    (notes := tmp_path / "notes").write_text("not a database\n" * 100)
    assert "Error: target: " in cli("store copy", notes, code=5).err
