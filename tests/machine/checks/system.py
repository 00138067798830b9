"""The system's service, as root installs it: restarts, the watchdog, and the machine's ends."""

from datetime import datetime
from itertools import pairwise

import pytest

from tests.machine.story import add_long_jobs, check_jobs_met_a_shutdown, main_pid, wait_for_state


def test_root_installs_it_in_the_systems_folders(machine):
    assert machine.json("service install --label gpu") == {
        "path": "/etc/systemd/system/scheduler.service",
        "running": True,
        "warnings": [],
    }
    assert "/var/lib/scheduler-tui/" in machine.run("sudo scheduler doctor").out


def test_jobs_outlive_restarts_and_the_label_is_remembered(machine):
    machine.run("cd; scheduler add kept --now --command 'touch up; until rm go; do sleep 1; done'")
    machine.until("test -e /root/up")
    machine.run("scheduler service install && systemctl restart scheduler")
    pid = main_pid(machine)
    assert machine.json("daemon --restart")["pid"] == pid == main_pid(machine)
    assert machine.json("host list")[0]["labels"] == ["gpu"]
    machine.run("touch /root/go")
    wait_for_state(machine, "kept", "succeeded")
    assert "of kept succeeded" in machine.run("journalctl -u scheduler").out


def test_the_watchdog_replaces_a_daemon_that_hangs_and_no_other(machine):
    pid = main_pid(machine)
    machine.run("sleep 130")
    assert main_pid(machine) == pid
    machine.run(f"kill -STOP {pid}")
    machine.until("journalctl -u scheduler | grep -q 'Watchdog timeout'")
    machine.run("scheduler add after --now --command true")
    wait_for_state(machine, "after", "succeeded")
    assert main_pid(machine) != pid


@pytest.mark.parametrize("how", ["poweroff", "reboot"])
def test_jobs_get_their_grace_and_are_retried(machine, how):
    add_long_jobs(machine, "root", how)
    machine.power_off(how)
    machine.boot()
    check_jobs_met_a_shutdown(machine, "root", how)


def test_a_power_cut_doubles_no_run_and_drops_none(machine):
    beat = "echo $SCHEDULER_PLANNED_AT >> beats; sync beats; sleep 1"
    machine.run(
        f"cd; scheduler add beat --every 10s --missed all --overlap queue --command '{beat}'"
    )
    machine.run(
        "cd; scheduler add cut --now --retries 1 --command 'echo >> cut; sync cut; sleep 999'"
    )
    machine.until("test -s /root/cut && [ $(wc -l < /root/beats) -ge 2 ]")
    machine.cut_power()
    machine.boot()
    wait_for_state(machine, "cut", "lost")
    machine.until('! scheduler runs beat --json | grep -q \'"state": "queued"\'')
    machine.run("scheduler off beat")
    beats = machine.run("cat /root/beats").out.split()
    runs = machine.json("runs beat")
    times = sorted(datetime.fromisoformat(run["planned_at"]) for run in runs)
    assert {(later - earlier).total_seconds() for earlier, later in pairwise(times)} == {10}
    assert len(beats) == len(set(beats))
    assert {run["planned_at"] for run in runs if run["state"] == "succeeded"} <= set(beats)
    assert machine.run("cat /root/cut").out == "\n"
    assert "is sound" in machine.run("scheduler doctor", code=None).out
