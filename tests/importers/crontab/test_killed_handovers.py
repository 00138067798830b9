"""A take-over or a hand-back that is killed between its two writes."""

import json
import os
import shlex
import signal

import pytest

from scheduler_tui.importers.place import unix_user
from tests.support.cli import PROGRAM
from tests.support.system.crontab import StandInCrontab

pytestmark = pytest.mark.databases("sqlite")


def statuses(cli):
    return {each["name"]: each["status"] for each in cli.json("list")}


def crontab_faults(cli):
    checks = cli.json("doctor", code=None)
    failed = [each["message"] for each in checks if each["status"] == "failed"]
    faults = [message for message in failed if "cut short" in message]
    stalls = cli.json("status", code=None)["stalls"]
    assert [each["cause"] for each in stalls].count("crontab") == len(faults)
    return faults


@pytest.mark.parametrize("killed", ["import crontab --take-over", "export --hand-back"])
def test_doctor_fails_until_a_killed_move_is_finished(cli, daemon, killed):
    crontab, back = StandInCrontab("@daily tidy\n"), "back" in killed
    if back:
        cli("import crontab --take-over")
    assert crontab_faults(cli) == []
    crontab.after_next_write("kill -9 $PPID")
    cli.process(killed, code=-signal.SIGKILL)
    cli("doctor", code=1)
    (fault,) = crontab_faults(cli)
    assert ("twice" if back else "nowhere") in fault
    cli(fault.split("`")[1].removeprefix("scheduler "))
    assert crontab_faults(cli) == []
    assert statuses(cli) == {"tidy": "off" if back else "active"}
    assert crontab.text.startswith("@daily") == back


def test_a_killed_move_is_not_forgotten_for_another_crontab(cli, daemon, tmp_path):
    StandInCrontab("@daily tidy\n").after_next_write("kill -9 $PPID")
    cli.process("import crontab --take-over", code=-signal.SIGKILL)
    (path := tmp_path / "jobs").write_text(f"@daily {unix_user()} other\n")
    cli("import crontab --system --take-over", path)
    cli("export --hand-back --system", path)
    assert len(crontab_faults(cli)) == 1


def test_a_move_that_was_killed_under_0_1_0_is_finished(cli, daemon):
    StandInCrontab("#scheduler:crontab:0123# @daily tidy\n")
    (folder := daemon.ws.spool.path / f"crontabs-{os.geteuid()}").mkdir()
    (folder / "unfinished").write_text("crontab:0123")
    assert len(crontab_faults(cli)) == 1
    cli("import crontab --take-over")
    assert (crontab_faults(cli), statuses(cli)) == ([], {"tidy": "active"})


def test_a_move_that_is_under_way_is_no_fault(cli, daemon, tmp_path):
    seen = tmp_path / "seen"
    status = shlex.join([*PROGRAM, "status", "--json"])
    StandInCrontab("@daily tidy\n").after_next_write(f"{status} > {seen}")
    cli("import crontab --take-over")
    assert "crontab" not in [each["cause"] for each in json.loads(seen.read_text())["stalls"]]
