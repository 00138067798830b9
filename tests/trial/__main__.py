"""python -m tests.trial [--long] [--postgres] [--delay MS] [--no-changes] [--local] [--seed N]"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

from tests.support.far.slurm import Slurm
from tests.support.far.sshd import Sshd
from tests.support.storage.postgres import PostgresServer
from tests.trial.crash import LONG, Plan, Trial


def main():
    parser = argparse.ArgumentParser(description="The crash trial.")
    parser.add_argument("--long", action="store_true", help="1,000 kills and over 20,000 jobs")
    parser.add_argument("--postgres", action="store_true", help="three loops on one PostgreSQL")
    parser.add_argument(
        "--delay", type=float, default=0, metavar="MS", help="PostgreSQL, with this round trip"
    )
    parser.add_argument("--no-changes", action="store_true", help="nobody changes anything")
    parser.add_argument("--local", action="store_true", help="no jobs over ssh or in Slurm")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    plan = replace(
        LONG if given.long else Plan(),
        seed=given.seed,
        delay=given.delay,
        changes=not given.no_changes,
    )
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="crash-trial-") as folder,
        PostgresServer(durable=True) if given.postgres or given.delay else nullcontext() as server,
        ExitStack() as rigs,
    ):
        far_sides = [] if given.local else [rigs.enter_context(each()) for each in (Sshd, Slurm)]
        trial = Trial(plan, Path(folder), server, far_sides)
        audit = trial.run()
    faults = {kind: len(found) for kind, found in audit.faults.items()}
    for name, count in {**trial.done, **audit.tally, **faults}.items():
        print(f"{count:>8,}  {name}")
    for kind, found in audit.faults.items():
        for fault in found[:10]:
            print(f"{kind}: {fault}")
    print(f"seed {given.seed}, {time.monotonic() - began:.0f} s")
    return 1 if any(faults.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
