"""The scan beside the programs that it speaks for, and moving all their jobs in and back."""

import json
from datetime import datetime

LOGS = "/var/tmp/ran"
# Notes the minute that the run was for, and whether it was ours.
NOTE = f"""\
#!/bin/sh
minute=$(( $(date -d "${{SCHEDULER_PLANNED_AT:-now}}" +%s) / 60 ))
echo $minute ${{SCHEDULER_NAME:+ours}} >> {LOGS}/$1
"""
TIMER = "[Timer]\nOnCalendar=minutely\nAccuracySec=1s\n[Install]\nWantedBy=timers.target\n"
EACH_MINUTE = ("system", "own", "timer", "user-timer")


def ran(machine, name):
    lines = machine.run(f"cat {LOGS}/{name}", code=None).out.splitlines()
    return [(int(line.split()[0]), "ours" in line) for line in lines]


def minute(machine):
    return int(machine.run("date +%s").out) // 60


def wait_for_a_run_of_each(machine):
    after = minute(machine)
    latest = (f"[ 0$(tail -1 {LOGS}/{name} | cut -d' ' -f1) -gt {after} ]" for name in EACH_MINUTE)
    machine.until(" && ".join(latest))


def add_timer(machine, folder, name, user):
    service = f"[Service]\nType=oneshot\nExecStart=/usr/local/bin/note {name}\n"
    machine.run(f"mkdir -p {folder}", user)
    machine.write(f"{folder}/{name}.service", service, user)
    machine.write(f"{folder}/{name}.timer", TIMER, user)
    machine.run(f"systemctl {'--user' * (user != 'root')} enable --now {name}.timer", user)


def test_a_stock_machine_has_no_false_alarm(machine):
    problems = {each for job in machine.json("scan") for each in job["problems"]}
    assert problems == {"it stands down under systemd"}


def test_the_scan_agrees_with_systemd_cron_and_at(machine):
    machine.write("/usr/local/bin/note", NOTE)
    machine.run(f"chmod +x /usr/local/bin/note; mkdir -m 777 {LOGS}; loginctl enable-linger ops")
    for file in ("system", "dotted.cron", "open", "cut", "bad"):
        line = f"* * * * * root /usr/local/bin/note {file.removesuffix('.cron')}\n"
        machine.write(f"/root/{file}", line)
    machine.run("cd /root; chmod 666 open; truncate -s -1 cut; echo 61 1 1 1 1 root : >> bad")
    machine.run("cd /root; mv system dotted.cron open cut bad /etc/cron.d")
    machine.run("echo '1 0 anacron /usr/local/bin/note anacron' >> /etc/anacrontab")
    machine.run("echo '* * * * * /usr/local/bin/note own' | crontab -", "ops")
    machine.run("echo /usr/local/bin/note far | at now + 3 days", "ops")
    add_timer(machine, "/etc/systemd/system", "timer", "root")
    add_timer(machine, "/home/ops/.config/systemd/user", "user-timer", "ops")
    wait_for_a_run_of_each(machine)

    jobs = machine.json("scan")
    noting = {job["command"].split()[-1]: job for job in jobs if "/note " in job["command"]}
    coming = {name for name, job in noting.items() if job["next_run"]}
    assert coming - {"anacron", "far"} == set(machine.run(f"ls {LOGS}").out.split()) - {"anacron"}
    assert set(noting) - coming == {"dotted", "open", "cut", "bad"}

    def seconds(job):
        return int(datetime.fromisoformat(job["next_run"]).timestamp())

    listed = json.loads(machine.run("systemctl list-timers --output=json").out)
    theirs = {each["unit"]: each["next"] // 10**6 for each in listed if each["next"]}
    timers = [job for job in jobs if job["kind"] == "timer" and job["user"] == "root"]
    ours = {f"{job['name']}.timer": seconds(job) for job in timers if job["next_run"]}
    assert set(ours) == set(theirs)
    # That one moves on each minute, and times since boot are rounded anew at each look.
    assert all(abs(ours[name] - theirs[name]) <= 1 for name in set(ours) - {"timer.timer"})

    queued = machine.run('date +%s -d "$(atq | cut -f2 | cut -c-24)"').out
    assert (seconds(noting["far"]), noting["far"]["user"]) == (int(queued), "ops")

    seen = machine.run("scheduler scan --json", "ops")
    own = {job["kind"]: job for job in json.loads(seen.out) if job["user"] == "ops"}
    assert (set(own), seconds(own["at"])) == ({"cron", "at", "timer"}, int(queued))
    assert "could not read /var/spool/cron/crontabs: Permission denied" in seen.err


def test_a_take_over_a_reboot_and_a_hand_back_run_each_job_once_for_each_time(machine):
    tables = "cat /etc/crontab /etc/anacrontab /etc/cron.d/*; crontab -lu ops; atq"
    timers = 'systemctl list-timers --output=json | grep -o \'"unit":"[^"]*\' | sort'
    before = [machine.run(each).out for each in (tables, timers)]
    machine.run("scheduler service install")
    machine.run("echo /usr/local/bin/note soon | at now + 4 minutes", "ops")
    machine.run("scheduler import all --take-over")
    assert [job["name"] for job in machine.json("scan") if job["will_run"]] == []
    wait_for_a_run_of_each(machine)
    stopped = minute(machine)
    machine.power_off("reboot")
    machine.boot()
    machine.until("systemctl is-active scheduler")
    back = minute(machine)
    wait_for_a_run_of_each(machine)
    machine.until(f"test -s {LOGS}/soon")
    machine.run("scheduler export --hand-back --all")
    wait_for_a_run_of_each(machine)
    machine.run("anacron -d -n anacron")

    assert [machine.run(each).out for each in (tables, timers)] == before
    for name in EACH_MINUTE:
        minutes, ours = zip(*ran(machine, name), strict=True)
        assert len(minutes) == len(set(minutes)), name
        lacking = set(range(minutes[0], minutes[-1])) - set(minutes)
        assert lacking <= set(range(stopped, back + 1)), name
        assert (ours[0], any(ours), ours[-1]) == (False, True, False), name
    assert [is_ours for _, is_ours in ran(machine, "soon")] == [True]
    assert len(ran(machine, "anacron")) == 1
    assert set(machine.run(f"ls {LOGS}").out.split()) == {*EACH_MINUTE, "soon", "anacron"}
