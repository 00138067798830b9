"""The manual's examples work. A `sh` block is run; a `console` block is only parsed."""

import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from scheduler_tui.cli.parsing.root import build_root
from tests.support.cli import PROGRAM
from tests.support.release.interface import commands, flags_of
from tests.support.release.manual import (
    PAGES,
    ROOT,
    anchors_of,
    blocks_of,
    calls_in,
    links_in,
    mentions_in,
)
from tests.support.web import web_server

COMMANDS = commands()
# The one address that a `sh` block may have. The test's own server takes its place.
LOCAL_SERVER = "http://localhost:8000"
# An example that reaches one of these fails, and the machine's own is never called.
OUT_OF_BOUNDS = ("crontab", "launchctl", "loginctl", "sendmail", "sudo", "systemctl")


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def command_of(words):
    """The command that the words begin with, and the rest of them."""
    for length in (2, 1):
        if (path := " ".join(words[:length])) in COMMANDS:
            return COMMANDS[path], words[length:]
    family = [each for path, each in COMMANDS.items() if path.split()[0] == words[0]]
    assert family, f"there is no command {words[0]}"
    assert not re.fullmatch("[a-z]+", "".join(words[1:2])), f"there is no command {words[:2]}"
    return next((each for each in family if each.declared.default), family[0]), words[1:]


@each_page(PAGES)
def test_every_example_parses(page):
    for block in blocks_of(page):
        assert block.language in ("sh", "console", "toml", "json", "python", "text"), block
        if block.language == "toml":
            tomllib.loads(block.text)
        for words in calls_in(block.text) if block.language in ("sh", "console") else ():
            if words and not words[0].startswith("-"):
                command, rest = command_of(words)
                command.make_context(command.name, rest)
            else:
                build_root().make_context("scheduler", words)


@each_page(PAGES)
def test_the_commands_and_flags_that_it_mentions_exist(page):
    for words in mentions_in(page):
        if words[0] == "help":
            del words[0]
        if words and words[0].islower() and not words[0].startswith("-"):
            command, rest = command_of(words)
            own = rest[: rest.index("--")] if "--" in rest else rest
            assert {word for word in own if word.startswith("--")} <= flags_of(command), words


@each_page(PAGES)
def test_its_links_lead_to_files_and_headings(page):
    for target, anchor in links_in(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors_of(target), f"{target}#{anchor}"


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {target for target, _ in links_in(index)}
    assert set(PAGES) - listed == {ROOT / "README.md", index}


@pytest.fixture
def shell(tmp_path):
    """Runs text in bash, in a folder and a home of its own."""
    programs, folder = tmp_path / "bin", tmp_path / "work"
    programs.mkdir()
    folder.mkdir()
    refusals = tmp_path / "refusals"
    scripts = dict.fromkeys(OUT_OF_BOUNDS, f'echo "$0" >> {shlex.quote(str(refusals))}; exit 1')
    for name, text in (scripts | {"scheduler": f'exec {shlex.join(PROGRAM)} "$@"'}).items():
        (programs / name).write_text(f"#!/bin/sh\n{text}\n")
        (programs / name).chmod(0o700)
    variables = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(folder), "TZ": "UTC"}
    variables["SCHEDULER_HOME"] = os.environ["SCHEDULER_HOME"]

    def run(text):
        command = ["bash", "-e", "-o", "pipefail", "-x", "-c", text]
        done = subprocess.run(command, cwd=folder, env=variables, input=b"", capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")

    run.folder = folder
    yield run
    run("scheduler daemon --stop")
    assert not refusals.exists(), refusals.read_text()


@each_page([page for page in PAGES if any(each.language == "sh" for each in blocks_of(page))])
def test_its_examples_run_from_top_to_bottom(page, shell, tmp_path):
    blocks = [each for each in blocks_of(page) if each.language == "sh" or each.file_name]
    for block in blocks:
        assert "://" not in block.text.replace(LOCAL_SERVER, ""), "mark it as `console`"
        assert all(words[:1] != ["service"] for words in calls_in(block.text)), "likewise"
        if re.search(r"\bjq\b", block.text) and not shutil.which("jq"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("jq is not installed")
    with web_server() as server:
        for block in blocks:
            text = block.text.replace(LOCAL_SERVER, server.url).replace("/tmp/", f"{tmp_path}/")
            if block.language == "sh":
                shell(text)
            else:
                (shell.folder / block.file_name).write_text(text, encoding="utf-8")
