"""What a job costs over ssh, and what many remote jobs in flight cost this machine."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

import psutil

from benchmarks.firing import scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product
from scheduler_tui.workspace.spool import HostFolder
from tests.support.far.cluster import Cluster
from tests.support.far.relays import kill_relay
from tests.support.far.slurm import Slurm
from tests.support.far.sshd import Sshd

FEW, MANY = 10, 500
# Seconds for the polls to slow down after the last start, and then to count them.
SETTLING, COUNTING = 25, 30


def remote(session: Session) -> Iterator[Row]:
    with Sshd() as sshd:
        yield from one_job(session, sshd)
        yield from in_flight(session, "ssh", sshd.fields(), None)
    # They stay queued: 500 running jobs are beyond a node of two cores.
    with Slurm() as slurm:
        yield from in_flight(session, "Slurm", slurm.fields(partition="closed"), slurm.calls)
    with Cluster() as cluster:
        yield from in_flight(session, "Kubernetes", cluster.fields(), cluster.calls)


def one_job(session: Session, sshd: Sshd) -> Iterator[Row]:
    product = Product(scratch(session))

    def warm() -> float:
        run = json.loads(product.run("run", "far", "--wait", "--json"))
        asked, ended = (datetime.fromisoformat(run[key]) for key in ("planned_at", "finished_at"))
        return (ended - asked).total_seconds()

    def cold() -> float:
        kill_relay(folder_of(product))
        return warm()

    def bare() -> float:
        return m.seconds_for(["ssh", "-F", str(sshd.config), "far", "true"])

    product.start()
    try:
        product.apply([{"name": "far", "manual": True, "command": "true", **sshd.fields()}])
        took = session.interleaved({"ours": cold, "connected": warm, "ssh": bare}, noisy=True)
    finally:
        product.kill()
        kill_relay(folder_of(product))
    measure = "an ssh job, with a new relay and connection, over `ssh host true`"
    yield Row(measure, m.listed(took, "ms", 1000, 0), took["ours"] / took["ssh"], 2)


def in_flight(
    session: Session, name: str, fields: dict[str, Any], calls: Callable[[], list[str]] | None
) -> Iterator[Row]:
    """One round. The jobs are stopped at the end, and their ends awaited."""
    product, counted = Product(scratch(session)), {}
    job = {"now": True, "command": "echo begun; exec sleep 900", **fields}
    product.start()
    try:
        for first, count in ((0, FEW), (FEW, MANY)):
            product.apply([{"name": f"far-{n}", **job} for n in range(first, count)])
            m.wait_until(lambda count=count: placed(product) == count, 600, 1)
            if calls:
                time.sleep(SETTLING)
                before = len(calls())
                time.sleep(COUNTING)
                counted[f"{count} jobs"] = (len(calls()) - before) * 60 / COUNTING
        daemon = psutil.Process(product.pid)
        # With the keeper, the relay and its clients. The far side's processes are not among them.
        memory = m.memory([daemon, *daemon.children(recursive=True)])
    finally:
        product.run("stop", "far-*", "--yes")
        m.wait_until(lambda: not any(folder_of(product).relay.glob("*.*")), 600, 1)
        product.kill()
        kill_relay(folder_of(product))
    yield Row(f"{MANY} jobs in flight by {name}: memory, in MiB", "all processes here", memory, 200)
    if calls:
        measure = f"{MANY} jobs in flight by {name}: calls to the cluster a minute"
        yield Row(measure, m.listed(counted, "calls", digits=0), counted[f"{MANY} jobs"], 30)


def placed(product: Product) -> int:
    with closing(sqlite3.connect(product.home / "scheduler.db")) as store:
        sql = "SELECT COUNT(*) FROM attempts WHERE finished_at IS NULL AND place IS NOT NULL"
        return int(store.execute(sql).fetchone()[0])


def folder_of(product: Product) -> HostFolder:
    return HostFolder(product.home / "scheduler.db.d" / "hosts" / product.host)
