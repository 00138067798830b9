"""What the product says to people names real commands, in one word for each thing."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing.typer_commands import build

ROOT = Path(__file__).parents[2]
# What must not be said, and what is said instead.
INSTEAD = {
    r"one-time": "one-off",
    r"\bdrop (a tag|tags|a variable)": "remove",
    r"\bmend\b": "fix",
    r"\blog (is )?(on|off)\b|\bkeeps? (no )?log\b|\bevent log\b": "keep successes, or events",
    r"unless given": "(default: …)",
}


@cache
def messages():
    """Every text in the source that is no docstring, and the commands' help."""
    found = [each.help for name in CATALOG for each in declared_under(name)]
    for package in ("scheduler_tui", "screens", "storage"):
        for path in (ROOT / package).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
            found += [text for text in texts if isinstance(text, str)]
    return found


@pytest.mark.slow
def test_each_thing_has_one_word():
    wrong = [
        (text, f"say {word}")
        for pattern, word in INSTEAD.items()
        for text in messages()
        if re.search(pattern, text, re.IGNORECASE)
    ]
    assert wrong == []


@pytest.mark.slow
def test_the_commands_that_messages_advise_exist_with_those_options():
    advised = {line for text in messages() for line in re.findall("`scheduler ([a-z][^`]*)", text)}
    assert len(advised) > 50
    for line in advised:
        words = line.split()
        if words[0] == "help":
            continue
        assert words[0] in CATALOG, line
        members = declared_under(words[0])
        if words[1:] and members[0].path != words[0] and words[1].isalpha():
            members = [each for each in members if each.path.split() == words[:2]]
            assert members, line
        known = {flag for each in members for one in build(each).params for flag in one.opts}
        assert set(re.findall("--[a-z-]+", line)) <= known | {"--help"}, line
