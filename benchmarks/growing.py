"""What growth costs: ten times the store, many waits, a flood of output, and more hosts."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial

import psutil

from benchmarks import measuring as m
from benchmarks.answering import command_turns, filled, first_screen_seconds
from benchmarks.firing import alone, lateness_seconds, scratch
from benchmarks.measuring import STORED, Row, Session
from benchmarks.product import Product
from tests.support.postgres import PostgresServer

WAITING_FLOW = 'name = "patient"\n[[steps]]\nwait_for = "300d"\n[[steps]]\nrun = "true"\n'


def at_rest(session: Session, products: Mapping[str, Product], measure: str) -> Iterator[Row]:
    """The second product's idle loop over the first's."""
    with ExitStack() as running:
        for product in products.values():
            product.start()
            running.callback(product.kill)
        time.sleep(5)
        pids = {name: product.pid for name, product in products.items()}
        cpu = m.medians([m.idle_cpu(pids) for _ in range(session.rounds)])
        memory = {name: m.memory(m.family(pid)) for name, pid in pids.items()}
        if any(len(psutil.Process(pid).children(recursive=True)) != 1 for pid in pids.values()):
            raise RuntimeError("an idle loop has more processes than its keeper")
    small, large = products
    yield Row(
        f"{measure}: idle CPU a minute", m.listed(cpu, "ms", 1000, 0), cpu[large] / cpu[small], 1.5
    )
    yield Row(f"{measure}: memory", m.listed(memory, "MiB"), memory[large] / memory[small], 1.5)


def scale(session: Session) -> Iterator[Row]:
    sizes = {"usual": filled(session), "tenfold": filled(session, 10 * STORED)}
    turns = {
        size: {
            "lateness": partial(alone, product, lateness_seconds, session),
            **{f"`{name}`": turn for name, turn in command_turns(product).items()},
            "first screen": partial(first_screen_seconds, product),
        }
        for size, product in sizes.items()
    }
    for name in turns["usual"]:
        took = session.interleaved({size: turns[size][name] for size in sizes})
        ratio = took["tenfold"] / took["usual"]
        yield Row(f"ten times the store: {name}", m.listed(took, "ms", 1000), ratio, 1.5)
    yield from at_rest(session, sizes, "ten times the store")


def waits(session: Session) -> Iterator[Row]:
    products = {name: Product(scratch(session)) for name in ("none", "100,000")}
    waiting = products["100,000"]
    flow = waiting.home / "flow.toml"
    flow.write_text(WAITING_FLOW)
    waiting.run("flow", "deploy", str(flow))
    waiting.run("add", "patient", "--now", "--flow", "patient")
    waiting.run("tick")
    waiting.await_runs("waiting", 1)
    waiting.multiply_run(99_999, for_each_schedule=False)
    yield from at_rest(session, products, "100,000 waiting runs")


def flood(session: Session) -> Iterator[Row]:
    product = Product(scratch(session))
    product.start()
    try:
        product.run("add", "warm", "--now", "--command", "echo hello")
        product.await_runs("succeeded", 1)
        processes = m.family(product.pid)
        before = peak = m.memory(processes)
        done = product.home / "done"
        product.run("add", "flood", "--now", "--command", f"yes | head -c 2000000000; touch {done}")
        kept = 0
        while not done.exists():
            peak = max(peak, m.memory(processes))
            with suppress(FileNotFoundError):
                files = (product.home / "scheduler.db.d").glob("output/*/*")
                kept = max(kept, sum(file.stat().st_size for file in files))
            time.sleep(0.05)
        product.await_runs("succeeded", 2)
    finally:
        product.kill()
    figures = m.listed({"before": before, "at the peak": peak}, "MiB")
    yield Row("a job that prints 2 GB: memory", figures, peak / before, 1.1)
    yield Row(
        "the same: disk, over the cap of 10 MiB", f"{kept:,} bytes", round(kept / 10 / 2**20, 4), 1
    )


def hosts(session: Session) -> Iterator[Row]:
    slots, jobs = 8, 96

    def runs_a_second(server: PostgresServer, count: int) -> float:
        url, stamps = server.new_database(), scratch(session)
        products = [Product(scratch(session), url, f"host-{number}") for number in range(count)]
        with ExitStack() as running:
            for product in products:
                product.run("config", "set", "max_running", str(slots))
                product.start()
                running.callback(product.kill)
            due = time.time() + 2
            products[0].book([(due, f"sleep 0.5; {m.stamping_job(stamps)}")] * jobs)
            ended = max(at for _, at in m.await_stamps(stamps, jobs))
            products[0].await_runs("succeeded", jobs)
            used = {run["host"] for run in json.loads(products[0].run("runs", "--json"))}
        if len(used) != count:
            raise RuntimeError(f"only {used} took work")
        return jobs / (ended - due)

    with PostgresServer(durable=True) as server:
        rate = session.interleaved(
            {
                name: partial(runs_a_second, server, count)
                for name, count in (("one", 1), ("three", 3))
            }
        )
    figures = m.listed(rate, "runs a second")
    yield Row(
        "three hosts on PostgreSQL, over one",
        figures,
        rate["three"] / rate["one"],
        2.7,
        at_least=True,
    )
