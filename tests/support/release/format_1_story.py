"""A script for version 0.1. It leaves a store in the middle of all its work, and prints listings.

Jobs that are gated go on until the file `gate` appears.
"""

import json
import os
import sys
from pathlib import Path

from scheduler_tui.cli.wiring import open_workspace

from scheduler_tui.workspace.runs import stop_run
from tests.support.bench import GATED, Workbench
from tests.support.cli import Cli
from tests.support.clock import FakeClock
from tests.support.flows import deploy

folder, hook = Path(sys.argv[1]), sys.argv[2]
clock = FakeClock()
bench = Workbench(open_workspace(clock=clock), clock, folder)
cli = Cli(os.environ["SCHEDULER_STORE"], clock)
MENDED = "test -e gate"


def add_flow(name, *steps, **when):
    """Each flow first notes that it began, so that a repeat of that step would show."""
    first = f'run = "echo {name} >> begun; echo kept"\nsave_as = "first"'
    last = 'run = ["echo", "{first.output}"]'
    text = "".join(f"[[steps]]\n{step}\n" for step in (first, *steps, last))
    deploy(bench.ws, f'name = "{name}"\n{text}', folder=folder)
    bench.add(name, flow=name, **when or {"now": True})


bench.add("fails", now=True, command="false")
cli(f"notify add --on failed --url {hook}/failed --schedule fails")
bench.add("flaky", every="1d", command=MENDED)
cli("notify add --on failed,back_to_normal --after-failures 1 --schedule flaky --command true")
cli("run flaky")
bench.add("again", now=True, command=MENDED, retries="1", retry_delay="1h")
bench.add(
    "paused", every="1d", start=clock.now.isoformat(), command=MENDED, retries="1", retry_delay="1m"
)
bench.add("nowhere", now=True, shell="/no/such/shell")
bench.add("missed", every="2m", missed="skip")
bench.add("skipped", every="4m", missed="all")
cli("skip skipped")
add_flow("asleep", 'wait_for = "1h"')
add_flow("broken", 'run = "true"\nif = { is_test = true }', f'run = "{MENDED}"')
add_flow("step-again", f'run = "{MENDED}"\nretries = 1')
cli("edit step-again --retry-delay 1h")
bench.settle()
cli("pause paused --for 30m")
bench.settle(seconds=250)
bench.settle(seconds=210)
cli("off missed skipped")

bench.add("running", now=True, command=f"{GATED}; echo ended; exit 7", pool="one")
bench.add("pooled", now=True, pool="one")
bench.add("stopping", now=True, command="sleep 60")
for name, overlap in [("serial", "queue"), ("single", "skip")]:
    bench.add(name, every="1d", command=GATED, overlap=overlap)
    for _ in range(2):
        cli("run", name, code=None)
add_flow("mid-step", f'run = "{GATED}"')
bench.step_until(lambda: [run.step for run in bench.runs("mid-step") if run.pid] == [1])
add_flow("between")
bench.step()
while bench.runs("between")[0].step == 0:
    # It records what has ended, and starts nothing.
    bench.loop.step(only=[])
bench.restart_loop()
add_flow("unbegun", every="1d")
cli("run unbegun")
stop_run(bench.ws, bench.runs("stopping")[0].id)

runs = bench.runs(None)
lines = ["runs", "list", "inbox", "notify list"]
whys = [
    f"why {run.name} --at {run.planned_at.isoformat()}" for run in runs if run.cause == "schedule"
]
print(
    json.dumps(
        {
            "now": clock.now.isoformat(),
            "listings": {line: cli.json(line) for line in lines},
            "causes": {line: cli.json(line)["cause"] for line in whys},
        }
    )
)
