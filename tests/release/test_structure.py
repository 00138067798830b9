"""Rules of the source's layout that import-linter cannot express."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

import grimp
import pytest
from textual.app import App
from textual.screen import Screen
from textual.widgets import Input

from screens.routes import ROUTES
from screens.runtime.base_app import Route
from screens.runtime.textual_private import PatchedApp, bind

ROOT = Path(__file__).parents[2]
PACKAGES = ("scheduler_tui", "screens", "storage")


def nodes_in(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path.relative_to(ROOT).as_posix(), node


def is_private(name):
    return name.startswith("_") and not name.startswith("__")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "screens.app" in list(TopologicalSorter(imports).static_order())


def test_only_the_core_and_what_opens_a_store_touch_it():
    outer = ("screens", "scheduler_tui/cli", "scheduler_tui/formats", "scheduler_tui/importers")
    found = {
        path
        for path, node in nodes_in(*outer)
        if isinstance(node, ast.Attribute) and node.attr == "store"
    }
    assert found == {"scheduler_tui/cli/workspace.py"}


def test_every_route_leads_somewhere():
    assert set(ROUTES) == set(get_args(Route))
    assert all(callable(resolve_name(target)) for target in ROUTES.values())


def test_only_one_file_imports_a_librarys_private_module():
    found = {
        path
        for path, node in nodes_in("screens", "scheduler_tui/cli", "scheduler_tui/workspace")
        if isinstance(node, ast.ImportFrom)
        and any(map(is_private, [*node.module.split("."), *(each.name for each in node.names)]))
    }
    assert found == {"scheduler_tui/cli/parsing/typer_private.py"}


def test_only_one_file_uses_textuals_private_names():
    textuals = {*dir(App), *dir(Screen), *dir(Input), "_bindings", "_notifications"}
    found = set()
    for path, node in nodes_in("screens"):
        name = node.name if isinstance(node, ast.FunctionDef) else getattr(node, "attr", "")
        if is_private(name) and name in textuals:
            found.add((path, name))
    home = "screens/runtime/textual_private.py"
    assert found == {(home, name) for name in ("_bindings", "_notifications", "_fatal_error")}


async def test_textual_still_has_those_names():
    reports = []

    class Crashing(PatchedApp):
        def report_crash(self):
            reports.append("called")
            super().report_crash()

        def action_crash(self):
            raise ZeroDivisionError

    app = Crashing()

    async def use():
        async with app.run_test() as pilot:
            app.notify("hello")
            await pilot.pause()
            assert app.is_saying("hello")
            bind(app.screen, "x", "app.crash", "crash")
            await pilot.press("x")

    with pytest.raises(ZeroDivisionError):
        await use()
    assert reports == ["called"]
