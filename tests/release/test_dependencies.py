import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scheduler_tui.cli.parsing.root import build_root
from tests.support.release.interface import commands

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
EXTRAS = SETTINGS["project"]["optional-dependencies"]
FOR_USERS = SETTINGS["project"]["dependencies"] + EXTRAS["postgres"] + EXTRAS["serve"]
NEEDED = [Requirement(each) for each in FOR_USERS]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_what_is_imported_is_what_is_declared():
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    modules = {module for path in paths for module in imported_by(path)}
    modules -= {*sys.stdlib_module_names, *PACKAGES}
    providers = packages_distributions()
    used = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    assert used == {canonicalize_name(each.name) for each in NEEDED}


def test_each_dependency_has_a_lower_bound():
    assert [each.name for each in NEEDED if ">=" not in str(each.specifier)] == []


def test_the_constraints_pin_every_dependency_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)", line) for line in lines if line[:1] != "#"]
    assert all(pins), "a line is not a plain NAME==VERSION"
    pinned = {canonicalize_name(pin[1]): pin[2] for pin in pins}
    for each in NEEDED + [Requirement(text) for extra in EXTRAS.values() for text in extra]:
        assert pinned[canonicalize_name(each.name)] in each.specifier, each


def test_typers_private_parts_are_where_the_command_line_expects_them():
    """If one moves, look at cli/parsing/typer_private.py."""
    from typer._click.shell_completion import CompletionItem
    from typer._coercion import PassThroughRuntimeParam

    root = build_root()
    assert callable(root._main_shell_completion)
    (offered,) = root.shell_complete(None, "backf")
    assert (type(offered), offered.value) == (CompletionItem, "backfill")
    # Setting an attribute that Typer no longer reads would fail silently, and only cost time.
    add = commands()["add"]
    context = add.make_context("add", ["job", "--every", "1h"])
    every = next(each for each in add.get_params(context) if "--every" in each.opts)
    assert isinstance(every.get_runtime_param(), PassThroughRuntimeParam)
