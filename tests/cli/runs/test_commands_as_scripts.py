"""A command that begins with `#!` is run by the interpreter that it names."""

import os
import sys

import pytest

from tests.support.flows import flow_of_steps

pytestmark = pytest.mark.databases("sqlite")

BASH = "#!/bin/bash\nwords=(a b); [[ -f $0 ]] && echo ${words[1]}"
PYTHON = f"#!/usr/bin/env {os.path.basename(sys.executable)}\nimport sys\nprint(sys.stdin.read())"


def ran(cli, command, *flags, code=0):
    cli("add job --every 1h --command", command, *flags)
    return cli("run job --wait", code=code).out


@pytest.mark.parametrize(
    "command",
    [
        BASH,
        BASH.replace("\n", "\r\n"),
        f"\ufeff\n{BASH}",
        BASH.replace("#!/bin/bash", "#! /usr/bin/env bash"),
        BASH.replace("#!/bin/bash", "#!/bin/bash -eu -o pipefail"),
        '#!/usr/bin/env -S "B=b" bash -e\necho $B',
        '#!/usr/bin/awk -f\nBEGIN { print "b" }',
    ],
)
def test_its_own_interpreter_runs_it(cli, home, command):
    assert ran(cli, command) == "b\n"
    assert not list(home.rglob("*.script"))


def test_a_script_keeps_its_input_and_gets_no_advice_meant_for_shell_text(cli):
    path = f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"
    assert ran(cli, PYTHON, "--stdin", "given", "--path", path) == "given\n"
    assert "PATH" not in cli("edit job --retries 1").err


def test_the_options_on_its_first_line_count(cli):
    assert ran(cli, "#!/bin/sh -e\nfalse\necho went on", code=1) == ""


def test_a_chosen_shell_wins_and_says_so(cli):
    assert ran(cli, "#!/bin/false\necho shell", "--shell", "/bin/bash") == "shell\n"
    assert "whatever its #! line says" in cli("edit job --retries 1").err


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("#!/no/such\ntrue", "/no/such is not a program"),
        ("#!/usr/bin/env no-such\ntrue", "no-such is not on the job's PATH"),
        ("#!/bin/sh echo hi", "has only a #! line"),
    ],
)
def test_a_script_that_cannot_run_gets_advice_and_fails(cli, command, advice):
    assert advice in cli("add job --every 1h --command", command).err
    cli("run job --wait", code=1)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_another_user_can_read_the_script(cli):
    assert ran(cli, BASH, "--user", "nobody", "--cwd", "/") == "b\n"


def test_a_flows_step(cli, tmp_path):
    (tmp_path / "f.toml").write_text(flow_of_steps(f"run = '''\n{BASH}'''"))
    assert "b" in cli("flow test", tmp_path / "f.toml").out.splitlines()


def test_a_rules_command(cli):
    cli("notify add --on failed --command", BASH)
    (tried,) = cli.json("notify test 1")
    assert cli("logs", tried["run"]).out == "b\n"
