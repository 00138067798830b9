"""How long a person's change waits for the store while the loops work through a burst."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks.answering import filled
from benchmarks.firing import BURST, OURS, all_running, scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product
from benchmarks.network import LONGEST, running_hosts
from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.workspace.schedules.enable import turn_off, turn_on
from tests.support.storage.postgres import PostgresServer

SCHEDULE = "stored-0"
SWITCHES = (turn_off, turn_on)


class Change(NamedTuple):
    """In seconds: the whole of it, and the usual time of the same change on the idle store."""

    whole: float
    idle: float

    @property
    def wait(self) -> float:
        return self.whole - self.idle


def during_burst(
    session: Session, client: Product, store: str | None, kind: str, jobs: int
) -> list[Change]:
    ws = open_workspace(store, client.home)

    def seconds(switch: Callable) -> float:
        began = time.perf_counter()
        switch(ws, SCHEDULE)
        return time.perf_counter() - began

    with closing(ws.store):
        # The first round pays for imports and for preparing statements.
        idle = m.medians([{each: seconds(each) for each in SWITCHES} for _ in range(4)][1:])
        stamps, found = scratch(session), []
        due = session.book_ahead(kind, client.book, [m.stamping_job(stamps)] * jobs)
        time.sleep(max(0, due - time.time()))
        for switch in itertools.cycle(SWITCHES):
            # At random, so as not to fall into step with the loops' passes.
            time.sleep(random.uniform(0.01, 0.09))
            found.append(Change(seconds(switch), idle[switch]))
            done = stamps.read_bytes().count(b"\n") if stamps.exists() else 0
            if done >= jobs or time.time() > due + LONGEST:
                break
    if not done:
        raise RuntimeError("the burst never began")
    return found


def on_sqlite(session: Session, jobs: int = BURST) -> list[Change]:
    product = filled(session)
    with all_running({OURS: product}):
        return during_burst(session, product, None, OURS, jobs)


def on_postgres(
    session: Session, server: PostgresServer, delay: float, jobs: int = BURST
) -> list[Change]:
    with running_hosts(session, server, OURS, 3, delay) as (client, store):
        client.store_crons(1)
        return during_burst(session, client, store, f"{OURS} on PostgreSQL", jobs)


def changes(session: Session) -> Iterator[Row]:
    with PostgresServer(durable=True) as server:
        turns = {"SQLite": partial(on_sqlite, session)} | {
            f"three hosts at {delay} ms": partial(on_postgres, session, server, delay)
            for delay in (2, 20)
        }
        found = {name: [] for name in turns}
        for _, name in itertools.product(range(session.rounds), turns):
            found[name] += m.in_time(turns[name])
    for name, made in found.items():
        worst = max(made, key=lambda change: change.wait)
        times = {
            "median wait": median(change.wait for change in made),
            "the longest as a whole": worst.whole,
            "on the idle store": worst.idle,
        }
        figures = f"{len(made)} changes: {m.listed(times, 'ms', 1000, 0)}"
        yield Row(
            f"a change's longest wait in a burst, in ms: {name}", figures, worst.wait * 1000, 250
        )
