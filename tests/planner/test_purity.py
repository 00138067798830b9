"""The planner is given the time and the rows. It can fetch neither by itself."""

import ast
from pathlib import Path

import pytest

from scheduler_tui import planner

MAY_IMPORT = {
    *("bisect", "collections", "contextlib", "dataclasses", "datetime", "functools", "heapq"),
    *("itertools", "json", "signal", "typing"),
    *("scheduler_tui.errors", "scheduler_tui.model", "scheduler_tui.planner"),
    *("scheduler_tui.timing", "scheduler_tui.frozen"),
}
MAY_NOT_CALL = {"now", "utcnow", "today", "open", "print", "input", "__import__"}


def impurities(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or alias.name for alias in node.names]
            for name in names:
                is_allowed = any(f"{name}.".startswith(f"{each}.") for each in MAY_IMPORT)
                if not is_allowed or name == "scheduler_tui.model.store":
                    yield name
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if name in MAY_NOT_CALL:
                yield name


def test_the_planner_uses_no_clock_file_or_store():
    files = list(Path(planner.__file__).parent.rglob("*.py"))
    assert len(files) > 1
    assert [(file.name, each) for file in files for each in impurities(file.read_text())] == []


@pytest.mark.parametrize(
    "source", ["import time", "from storage.trip import Trip", "datetime.now()", "open('file')"]
)
def test_each_of_those_would_be_noticed(source):
    assert list(impurities(source))
