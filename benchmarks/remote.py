"""What a job costs over ssh, and what many remote jobs in flight cost this machine."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import closing
from datetime import datetime
from typing import Any

import psutil
import tomli_w

from benchmarks.firing import scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product
from scheduler_tui.workspace.spool import HostFolder
from tests.support.far.cluster import Cluster
from tests.support.far.relays import kill_relay
from tests.support.far.slurm import Slurm
from tests.support.far.sshd import Sshd

MANY = 500
# Seconds for the polls to slow down after the last start, and then to count them.
SETTLING, COUNTING = 20, 30


def remote(session: Session) -> Iterator[Row]:
    with Sshd() as sshd:
        yield from one_job(session, sshd)
        # Its calls are new connections.
        yield from in_flight(session, "ssh", sshd.fields(), lambda: range(sshd.wire.connections))
    # They stay queued: 500 running jobs are beyond a node of two cores.
    with Slurm() as slurm:
        yield from in_flight(session, "Slurm", slurm.fields(partition="closed"), slurm.calls)
    with Cluster() as cluster:
        # Its one node starts them slowly, and each start costs one call, to open the pod's log.
        started = cluster.node.started
        yield from in_flight(session, "Kubernetes", cluster.fields(), cluster.calls, started)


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
    session: Session,
    name: str,
    fields: dict[str, Any],
    calls: Callable[[], Sized],
    started: Sized = range(MANY),
) -> Iterator[Row]:
    """One round, of one step with as many items. It is stopped at the end."""
    product = Product(scratch(session))
    step = {"for_each": list(range(MANY)), "max_parallel": MANY, "run": "echo up; exec sleep 900"}
    (flow := product.home / "many.toml").write_text(
        tomli_w.dumps({"name": "many", "steps": [step]})
    )
    product.run("flow", "deploy", str(flow))
    product.start()
    try:
        began = time.monotonic()
        product.apply([{"name": "many", "now": True, "flow": "many", **fields}])
        m.wait_until(lambda: placed(product) == len(started) == MANY, 600, 0.5)
        took = f"all there in {time.monotonic() - began:.0f} s"
        time.sleep(SETTLING)
        before = len(calls())
        time.sleep(COUNTING)
        rate = (len(calls()) - before) * 60 / COUNTING
        daemon = psutil.Process(product.pid)
        # With the keeper, the relay and its clients. The far side's processes are not among them.
        memory = m.memory([daemon, *daemon.children(recursive=True)])
    finally:
        product.run("stop", "many")
        m.wait_until(lambda: not any(folder_of(product).relay.glob("*.*")), 600, 1)
        product.kill()
        kill_relay(folder_of(product))
    yield Row(f"{MANY} jobs in flight by {name}: MiB here", took, memory, 200)
    yield Row(f"{MANY} jobs in flight by {name}: calls a minute", f"{before} before", rate, 30)


def placed(product: Product) -> int:
    with closing(sqlite3.connect(product.home / "scheduler.db")) as store:
        sql = "SELECT COUNT(*) FROM attempts WHERE finished_at IS NULL AND place IS NOT NULL"
        return int(store.execute(sql).fetchone()[0])


def folder_of(product: Product) -> HostFolder:
    return HostFolder(product.home / "scheduler.db.d" / "hosts" / product.host)
