"""Steps that several groups of checks take."""

from datetime import datetime

# The first time, it goes on until TERM and then needs two seconds to tidy up.
_JOB = """\
test -e {mark}.began && exit 0
trap 'sleep 2; date +%s > {mark}.tidied; exit 0' TERM
date +%s > {mark}.began
while :; do sleep 1; done
"""
_FLOW = """\
name = "{name}-flow"
[[steps]]
name = "work"
run = "sh /var/tmp/{name}-step.sh"
retries = 1
"""


def main_pid(machine):
    return int(machine.run("systemctl show scheduler --value -p MainPID").out)


def wait_for_state(machine, name, state, user="root"):
    machine.until(f"""scheduler runs {name} --json | grep -q '"state": "{state}"'""", user)


def add_long_jobs(machine, user, name):
    """One with a retry, a flow's step with one, and one with none that ignores TERM."""
    for job in ("job", "step"):
        machine.write(f"/var/tmp/{name}-{job}.sh", _JOB.format(mark=f"/var/tmp/{name}-{job}"))
    machine.write(f"/var/tmp/{name}.toml", _FLOW.format(name=name))
    deaf = f"trap '' TERM; date +%s > {name}-deaf.began; sleep 9999"
    commands = [
        "cd /var/tmp",
        f"scheduler add {name}-job --now --retries 1 --retry-delay 1s --command 'sh {name}-job.sh'",
        f'scheduler add {name}-deaf --now --command "{deaf}"',
        f"scheduler flow deploy {name}.toml",
        f"scheduler add {name}-step --now --flow {name}-flow --retry-delay 1s",
    ]
    machine.run(" && ".join(commands), user)
    machine.until(f"[ $(ls /var/tmp/{name}-*.began | wc -l) = 3 ]")


def check_jobs_met_a_shutdown(machine, user, name):
    for job in ("job", "step"):
        wait_for_state(machine, f"{name}-{job}", "succeeded", user)
    tidied, _ = map(int, machine.run(f"cat /var/tmp/{name}-*.tidied").out.split())
    (run,) = machine.json(f"runs {name}-deaf", user)
    assert (run["state"], run["reason"], run["signal"]) == ("failed", "shutdown", 9)
    # It was killed after ten seconds of grace, and the downtime does not count.
    ended = datetime.fromisoformat(run["finished_at"]).timestamp()
    assert 2 < ended - tidied < 12
