"""python -m benchmarks [--rounds N] [MEASURE[=ROUNDS]...]"""

import argparse
import os
import platform
import sys
import tempfile
import time
import traceback
from importlib.metadata import version
from pathlib import Path

from benchmarks import (
    answering,
    changes,
    enforced,
    firing,
    graphs,
    growing,
    idling,
    masking,
    morning,
    network,
    remote,
    scanning,
    searching,
)
from benchmarks.harness.measuring import Session

BESIDE = ("APScheduler", "huey", "procrastinate", "pgqueuer", "textual")
MEASURES = {
    measure.__name__: measure
    for measure in (
        *(firing.burst, firing.lateness, firing.pickup, idling.idle, firing.storing, firing.kills),
        *(answering.commands, answering.first_screen, answering.keys, answering.idle_app),
        *(answering.week, answering.quiet, growing.scale, growing.flood, growing.hosts),
        morning.inbox,
        masking.masking,
        enforced.enforced,
        remote.remote,
        *(network.network, changes.changes, graphs.graphs, searching.search, scanning.scan),
    )
}


def measure_and_rounds(text: str) -> tuple[str, int | None]:
    name, _, rounds = text.partition("=")
    if name not in MEASURES:
        raise argparse.ArgumentTypeError(f"there is no measure {name}")
    return name, count(rounds) if rounds else None


def count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of rounds")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description="Prints a table of every target.")
    parser.add_argument(
        "measures",
        nargs="*",
        type=measure_and_rounds,
        metavar="MEASURE[=ROUNDS]",
        help=f"all by default: {', '.join(MEASURES)}",
    )
    parser.add_argument("--rounds", type=count, default=5)
    given = parser.parse_args()
    peers = ", ".join(f"{name} {version(name)}" for name in BESIDE)
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()}, {peers};"
        f" {given.rounds} rounds\n"
    )
    print("| measure | medians | result | target | |\n| --- | --- | --- | --- | --- |")
    # Not in /tmp, which may be memory: a sync there would cost nothing.
    with tempfile.TemporaryDirectory(prefix="scheduler-bench-", dir="/var/tmp") as folder:
        session, failed = Session(Path(folder), given.rounds), False
        for name, rounds in given.measures or dict.fromkeys(MEASURES).items():
            session.rounds, began = rounds or given.rounds, time.monotonic()
            try:
                for row in MEASURES[name](session):
                    print(row, flush=True)
            except Exception:  # The other measures are still worth having.
                traceback.print_exc()
                print(f"| {name} | | | | **failed** |", flush=True)
                failed = True
            took = time.monotonic() - began
            print(f"{name}: {session.rounds} rounds in {took:.0f} s", file=sys.stderr)
    return int(failed)


sys.exit(main())
