import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing.typer_commands import build
from scripts.write_command_reference import MANUAL_PAGE, manual_page_is_current

ROOT = Path(__file__).parents[2]
needs_mandoc = pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")


def mandoc(*options):
    return subprocess.run(["mandoc", *options, MANUAL_PAGE], capture_output=True, text=True)


def test_it_is_current():
    assert manual_page_is_current(), "run scripts/write_command_reference.py"


def test_the_wheel_and_the_image_get_it():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    source = MANUAL_PAGE.relative_to(ROOT).as_posix()
    assert build["targets"]["wheel"]["shared-data"][source] == "share/man/man1/scheduler.1"
    assert f"COPY {source} " in (ROOT / "Containerfile").read_text()


@needs_mandoc
def test_mandoc_finds_no_fault():
    result = mandoc("-Tlint", "-Wwarning")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@needs_mandoc
def test_every_example_and_option_can_be_pasted_from_it():
    shown = re.sub(".\b", "", mandoc("-Tutf8").stdout)
    for declared in (each for name in CATALOG for each in declared_under(name)):
        options = (each for each in build(declared).params if not each.hidden)
        flags = [flag for each in options for flag in each.opts if flag.startswith("-")]
        assert [words for words in (*declared.examples, *flags) if words not in shown] == []
