"""Runs the command-line tests of version 0.1, from the history, against this program.

Run it from the project's folder: python -m scripts.run_old_tests [pytest's arguments]
It is also the plugin by which pytest expects the failures in tests/release/old_tests.toml.
"""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from scheduler_tui.engine.service import install
from scheduler_tui.workspace import places

ROOT = Path(__file__).parents[1]
_RELEASE = "b4dd753bf6f79710ccb7181c0d71539e5a4fc6c1"
_PARTS = ("pyproject.toml", "tests/conftest.py", "tests/support", "tests/cli")
_CHANGES = tomllib.loads((ROOT / "tests/release/old_tests.toml").read_text(encoding="utf-8"))


def pytest_collection_modifyitems(items):
    """Strictly, so that a test which passes again has to leave the list."""
    expected = _CHANGES["corrected"] | _CHANGES["added"]
    for item in items:
        if why := expected.get(item.originalname):
            item.add_marker(pytest.mark.xfail(reason=why, strict=True, raises=AssertionError))


@pytest.fixture(autouse=True)
def away_from_the_machine(monkeypatch, tmp_path):
    """Version 0.1 never touched these, so its tests do not hide them.

    Its services were a user's even for root, which could not work; a user's are what it tests.
    """
    monkeypatch.setenv("SCHEDULER_ROOT", str(tmp_path / "machine"))
    monkeypatch.setenv("SCHEDULER_SCOPES", "off")
    monkeypatch.setattr(places, "SYSTEM", places.Places(tmp_path / "etc", tmp_path / "var"))
    monkeypatch.setattr(places, "SYSTEM_UNITS", tmp_path / "system")
    monkeypatch.setattr(install, "_is_root", lambda: False)


def _unpack(folder):
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", _RELEASE, *_PARTS])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    renamed = _CHANGES["renamed"]
    names = re.compile("|".join(map(re.escape, renamed)))
    for path in folder.rglob("*.py"):
        text = names.sub(lambda found: renamed[found[0]], path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")
    # A few of them hold the program against its manual, which is today's.
    (folder / "docs").symlink_to(ROOT / "docs/reference")


def main():
    with TemporaryDirectory(prefix="old-tests-") as name:
        _unpack(folder := Path(name))
        return subprocess.call(
            [sys.executable, "-m", "pytest", "-p", "scripts.run_old_tests", *sys.argv[1:]],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )


if __name__ == "__main__":
    sys.exit(main())
