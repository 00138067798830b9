"""`--help` keeps to one screen, and `scheduler help` has all the rest."""

import re

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG, EVERYDAY
from scheduler_tui.cli.parsing.typer_commands import build

pytestmark = pytest.mark.databases("sqlite")

COMMANDS = {declared.path: declared for name in CATALOG for declared in declared_under(name)}


@pytest.fixture(autouse=True)
def small_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def flags_in(text):
    return set(re.findall(r"--[a-z-]+", text))


def test_every_help_fits_80_by_24_with_the_prompt(cli):
    for path in dict.fromkeys(["", *CATALOG, *COMMANDS]):
        lines = cli(f"{path} --help").out.splitlines()
        assert len(lines) <= 23, path
        assert [line for line in lines if len(line) > 80] == []


def test_every_option_is_one_step_away(cli):
    for path, declared in COMMANDS.items():
        shown = [each for each in build(declared).params if not each.hidden]
        flags = flags_in(" ".join(flag for each in shown for flag in each.opts))
        brief, whole = cli(f"{path} -h").out, cli(f"help {path}").out
        assert flags <= flags_in(whole), path
        assert brief == whole or f"`scheduler help {path}`" in brief


def test_every_command_is_one_step_away(cli):
    assert "`scheduler help`" in cli("--help").out
    assert set(CATALOG) <= set(re.findall(r"^  (\S+)  ", cli("help").out, re.MULTILINE))
    everyday = {
        name for rows in EVERYDAY.values() for names, _ in rows for name in names.split(", ")
    }
    assert everyday < set(CATALOG)


def test_what_a_command_shows_first_or_hides_is_an_option_of_it():
    for path, declared in COMMANDS.items():
        flags = {flag for each in build(declared).params for flag in each.opts}
        assert {*declared.everyday, *declared.hidden} <= flags, path


def test_the_second_way_to_do_a_thing_is_hidden_and_still_works(cli):
    assert "--tags" not in flags_in(cli("help add").out)
    assert "--off" not in flags_in(cli("help edit").out)
    assert "--drain" not in flags_in(cli("help daemon").out)
    assert "another name" in cli("daemon --grace 5 --drain 5", code=2).err
    assert cli.json("add job --every 1h --tags a,b -- true")["tags"] == ["a", "b"]
    assert cli.json("edit job --off")["status"] == "off"


def test_ref_always_stands_for_a_schedule():
    for declared in COMMANDS.values():
        for each in build(declared).params:
            if "REF" in (each.metavar or ""):
                assert re.search("schedule|ENV/NAME", each.help), (declared.path, each.name)
