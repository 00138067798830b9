"""Jobs' limits, under the system's service and under a user's."""

import pytest

from tests.machine.story import wait_for_state

HOG = "python3 -c 'b\"x\" * (200 << 20)'"
SPIN = "timeout 10 sh -c 'while :; do :; done'"


def add(machine, name, flags, script, user="root"):
    machine.write(f"/var/tmp/{name}.sh", script)
    command = f"--cwd /var/tmp --command 'sh {name}.sh'"
    return machine.run(f"scheduler add {name} --now {flags} {command}", user).err


def ended(machine, name, state, user="root"):
    machine.until(f"scheduler runs {name} --json | grep -q 'finished_at\": \"'", user)
    (run,) = machine.json(f"runs {name}", user)
    assert run["state"] == state
    return run


def test_a_user_who_does_not_linger_is_told_when_it_is_saved_and_by_doctor(machine):
    add = "scheduler add later --manual --memory-max 50M --command true"
    assert "enable-linger ops" in machine.run(add, "ops").err
    assert "cannot be enforced" in machine.run("scheduler doctor", "ops", code=None).out


@pytest.mark.parametrize("user", ["root", "ops"])
def test_a_kill_for_memory_is_named_even_in_a_pipe(machine, user):
    machine.run(f"loginctl enable-linger {user}")
    machine.run("scheduler service install", user)
    assert "enforced" not in add(machine, f"hog-{user}", "--memory-max 60M", f"{HOG} | cat", user)
    assert ended(machine, f"hog-{user}", "failed", user)["reason"] == "memory"


def test_within_its_limits_a_job_runs_as_its_user_and_is_measured(machine):
    script = f"{HOG}; echo $(id -un) $(nice) $(ionice)"
    add(machine, "fits", "--memory-max 300M --user ops --nice 10 --io idle", script)
    assert 200 << 20 < ended(machine, "fits", "succeeded")["peak_memory"] < 230 << 20
    assert "ops 10 idle" in machine.run("scheduler logs fits").out


@pytest.mark.parametrize("user", ["root", "ops"])
def test_the_processor_is_rationed(machine, user):
    add(machine, f"spin-{user}", "--cpu-max 10% --ok-exit 124", SPIN, user)
    assert 0.3 < ended(machine, f"spin-{user}", "succeeded", user)["cpu_seconds"] < 1.6


def test_a_stop_reaches_a_child_that_left_the_session_and_no_scope_stays(machine):
    script = "setsid sh -c \"trap '' TERM; touch left; exec sleep 7777\" & sleep 9999"
    add(machine, "leaves", "--nice 1", script)
    machine.until("test -e /var/tmp/left")
    machine.run("scheduler stop leaves")
    ended(machine, "leaves", "cancelled")
    machine.until("! pgrep -f 'sleep [7]777'")
    machine.until("! systemctl list-units --all | grep scheduler-job")


def test_a_job_in_a_scope_meets_a_shutdown_like_any_other(machine):
    # Its scopes belong to the account's own manager, though its daemon is the system's.
    machine.run("scheduler service remove && rm -rf /var/lib/scheduler-tui /etc/scheduler-tui")
    machine.run("useradd --system --shell /bin/bash batch")
    machine.run("loginctl enable-linger batch && scheduler service install --system --user batch")
    for user in ("batch", "ops"):
        add(machine, f"long-{user}", "--memory-max 60M", f"touch {user}.began; sleep 9999", user)
        machine.until(f"test -e /var/tmp/{user}.began")
    machine.power_off()
    machine.boot()
    for user in ("batch", "ops"):
        wait_for_state(machine, f"long-{user}", "failed", user)
        assert machine.json(f"runs long-{user}", user)[0]["reason"] == "shutdown"
