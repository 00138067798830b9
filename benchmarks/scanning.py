"""How long a scan of a machine's jobs takes, beside a list of as many schedules."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.answering import filled
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import SCHEDULER

JOBS = 1000


def put(root: Path, name: str, text: str, mode: int = 0o644) -> None:
    (path := root / name).parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)
    path.chmod(mode)


def fill_machine(root: Path) -> None:
    """Of each ten jobs, seven are cron lines, two are timers and one is a script."""
    units, last = "etc/systemd/system", JOBS - 1
    put(root, "etc/timezone", "Europe/Rome\n")
    put(root, "etc/crontab", "25 6 * * * root cd / && run-parts --report /etc/cron.daily\n")
    (root / units / "timers.target.wants").mkdir(parents=True)
    for n in range(last):
        program, minute, hour = f"/opt/jobs/job-{n}", n % 60, n // 60 % 24
        put(root, program[1:], "#!/bin/sh\n", 0o755)
        if n % 10 == 0:
            put(root, f"etc/cron.daily/job-{n}", f"#!/bin/sh\n{program}\n", 0o755)
        elif n % 10 < 3:
            put(root, f"{units}/job-{n}.timer", f"[Timer]\nOnCalendar={hour}:{minute:02}\n")
            put(root, f"{units}/job-{n}.service", f"[Service]\nExecStart={program}\n")
            (root / units / f"timers.target.wants/job-{n}.timer").symlink_to(f"../job-{n}.timer")
        else:
            times = f"{minute} {'*' if n % 10 == 9 else hour} * * *"
            put(root, f"etc/cron.d/jobs-{n // 10}", f"{times} root {program} >/dev/null 2>&1\n")


def scan(session: Session) -> Iterator[Row]:
    product = filled(session, JOBS)
    fill_machine(root := product.home / "machine")
    assert product.run("scan", "--root", str(root), "--json").count('"will_run": true') == JOBS
    # Plain, `list` shows its first 50 and the scan every job.
    for form in ([], ["--json"]):
        commands = {"scan": ["scan", "--root", str(root)], "list": ["list"]}
        took = session.interleaved(
            {
                name: partial(m.seconds_for, [SCHEDULER, *arguments, *form], product.env)
                for name, arguments in commands.items()
            }
        )
        measure = f"`{' '.join(['scan', *form])}` of {JOBS:,} jobs, over `list` of as many"
        yield Row(measure, m.listed(took, "ms", 1000, 0), took["scan"] / took["list"], 3)
