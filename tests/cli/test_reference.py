import shlex
from dataclasses import fields
from pathlib import Path

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing.typer_commands import build
from scheduler_tui.formats import records
from scheduler_tui.workspace.settings import Settings
from scripts.write_command_reference import PAGE, reference

DOCS = Path(__file__).parents[2] / "docs" / "reference"
COMMANDS = [declared for name in CATALOG for declared in declared_under(name)]
each_command = pytest.mark.parametrize("declared", COMMANDS, ids=lambda each: each.path)


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run scripts/write_command_reference.py"


@each_command
@pytest.mark.databases("sqlite")
def test_help_explains_everything_in_80_columns(cli, declared):
    assert declared.help
    assert [each.name for each in build(declared).params if not (each.help or each.hidden)] == []
    lines = cli(f"help {declared.path}").out.splitlines()
    assert [
        line for line in lines if len(line) > 80 and line.strip() not in declared.examples
    ] == []


@each_command
def test_the_examples_parse(declared):
    assert declared.examples
    for example in declared.examples:
        words = shlex.split(example, comments=True)
        words = words[words.index("scheduler") + 1 :]
        end = next((at for at, word in enumerate(words) if word in ("|", ">", "<", "&&")), None)
        path = declared.path.split()
        named = len(path) if words[: len(path)] == path or not declared.default else 1
        assert words[:named] == path[:named]
        build(declared).make_context(declared.path, words[named:end])


def test_every_setting_and_json_field_is_documented():
    settings = (DOCS / "settings.md").read_text(encoding="utf-8")
    assert [each.name for each in fields(Settings) if f"`{each.name}`" not in settings] == []
    scripting = (DOCS / "scripting.md").read_text(encoding="utf-8")
    names = (*records.RUN_FIELDS, *records.OCCURRENCE_FIELDS, *records.CHANGE_FIELDS)
    names += (*records.SCHEDULE_FIELDS, *records.WINDOW_FIELDS)
    assert [name for name in names if f"`{name}`" not in scripting] == []
