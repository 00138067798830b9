"""Services that do not run as root: the system's for an account with no home, and a login's."""

from tests.machine.story import add_long_jobs, check_jobs_met_a_shutdown, wait_for_state

PING = "http://127.0.0.1:9/secret$a"


def test_root_installs_one_for_an_account_with_no_home(machine):
    machine.run("useradd --system --shell /bin/bash batch")
    assert machine.json(f"service install --system --user batch --ping '{PING}'")["running"]
    assert not machine.run("find /var/lib/scheduler-tui ! -user batch").out
    assert "secret" not in machine.run("systemctl show scheduler", "ops").out
    pid = "$(systemctl show scheduler --value -p MainPID)"
    assert f"SCHEDULER_PING={PING}\0" in machine.run(f"cat /proc/{pid}/environ").out
    assert "sudo -u batch scheduler" in machine.run("scheduler list").err
    machine.run("cd /; sudo -u batch scheduler add first --now --command true")
    wait_for_state(machine, "first", "succeeded", "batch")
    assert "--user batch" in machine.run("scheduler service remove", "batch", code=4).err


def test_a_user_who_may_not_linger_is_told_what_to_do(machine):
    said = machine.run("sudo -u ops scheduler service install", code=1).err
    assert "sudo scheduler service install --user ops" in said
    assert "sudo loginctl enable-linger" in machine.run("scheduler service install", "ops").err


def test_with_linger_sudo_u_installs_it_with_no_warning(machine):
    machine.run("loginctl enable-linger ops")
    assert not machine.run("sudo -u ops scheduler service install").err
    machine.run("sudo -u ops scheduler doctor")


def test_both_come_back_after_a_poweroff_and_retry_their_jobs(machine):
    for user in ("batch", "ops"):
        add_long_jobs(machine, user, user)
    machine.run("systemctl --user restart scheduler", "ops")
    machine.power_off()
    machine.boot()
    # Before anybody logs in.
    machine.until("pgrep -u ops -f 'scheduler_tui daemon'")
    for user in ("batch", "ops"):
        check_jobs_met_a_shutdown(machine, user, user)


def test_they_can_be_removed(machine):
    machine.run("scheduler service remove --user batch && sudo -u ops scheduler service remove")
    assert not machine.run("find /etc/systemd /home/ops/.config -name 'scheduler.*'").out
    machine.run("pgrep -f 'scheduler_tui [d]aemon'", code=1)
