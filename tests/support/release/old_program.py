"""Version 0.1, taken from the history, and an install of this version over it."""

import compileall
import io
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

ROOT = Path(__file__).parents[3]
PACKAGES = ("scheduler_tui", "screens", "storage")
_RELEASE = "b4dd753bf6f79710ccb7181c0d71539e5a4fc6c1"


def unpack_old(folder):
    """With its own tests' support. Outside CI, skips where there is no history, as in an sdist."""
    if sqlite3.sqlite_version_info < (3, 35):
        pytest.skip("version 0.1 needs SQLite 3.35")
    shutil.copytree(_compiled().name, folder, dirs_exist_ok=True)
    return folder


@cache
def _compiled():
    """Once for all tests: each copy would otherwise be compiled anew as it runs."""
    archive = ["git", "-C", ROOT, "archive", _RELEASE, *PACKAGES, "tests/support"]
    done = subprocess.run(archive, capture_output=True) if shutil.which("git") else None
    if done is None or done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the whole git history")
    folder = TemporaryDirectory(prefix="scheduler-old-")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as files:
        safely = {"filter": "data"} if hasattr(tarfile, "data_filter") else {}
        files.extractall(folder.name, **safely)
    compileall.compile_dir(folder.name, quiet=1)
    return folder


def install_new(folder, packages=PACKAGES):
    for name in packages:
        shutil.copytree(ROOT / name, folder / f"{name}.new")
    for name in packages:
        if (folder / name).exists():
            (folder / name).rename(folder / f"{name}.old")
        (folder / f"{name}.new").rename(folder / name)
    for name in packages:
        shutil.rmtree(folder / f"{name}.old", ignore_errors=True)


def using(folder, store):
    """The environment of a process that runs the program in `folder`."""
    return os.environ | {"PYTHONPATH": str(folder), "SCHEDULER_STORE": store}


def run_script(folder, store, script, *arguments):
    command = [sys.executable, "-P", "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=using(folder, store), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_commands(folder, store, *lines):
    """All in one process, since starting one takes longer than a command."""
    script = (
        "import shlex, sys; from scheduler_tui.cli.dispatch import run\n"
        "for line in sys.argv[1:]: assert run(shlex.split(line)) == 0, line"
    )
    return run_script(folder, store, script, *lines)
