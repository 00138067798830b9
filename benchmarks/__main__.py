"""python -m benchmarks [--rounds N] [MEASURE...]"""

import argparse
import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import answering, firing, growing, idling, network
from benchmarks.measuring import Session

BESIDE = ("APScheduler", "huey", "procrastinate", "pgqueuer", "textual")
MEASURES = {
    measure.__name__: measure
    for measure in (
        *(firing.burst, firing.lateness, firing.pickup, idling.idle, firing.storing, firing.kills),
        *(answering.commands, answering.first_screen, answering.keys, answering.idle_app),
        *(answering.week, growing.scale, growing.flood, growing.hosts, network.network),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints a table of every target.")
    parser.add_argument("measures", nargs="*", help=f"all by default: {', '.join(MEASURES)}")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    if unknown := set(given.measures) - MEASURES.keys():
        parser.error(f"there is no measure {unknown.pop()}")
    peers = ", ".join(f"{name} {version(name)}" for name in BESIDE)
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()}, {peers};"
        f" {given.rounds} rounds\n"
    )
    print("| measure | medians | result | target | |\n| --- | --- | --- | --- | --- |")
    # Not in /tmp, which may be memory: a sync there would cost nothing.
    with tempfile.TemporaryDirectory(prefix="scheduler-bench-", dir="/var/tmp") as folder:
        session = Session(Path(folder), given.rounds)
        for name in given.measures or MEASURES:
            for row in MEASURES[name](session):
                print(row, flush=True)


main()
