"""What growth costs: ten times the store, a flood of output, and more hosts."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial

from benchmarks.answering import command_turns, filled, first_screen_seconds
from benchmarks.firing import all_running, lateness_seconds, scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import STORED, Row, Session
from benchmarks.harness.product import Product
from scheduler_tui.keeper.capture import HEADER_SIZE
from tests.support.storage.postgres import PostgresServer


def scale(session: Session) -> Iterator[Row]:
    sizes = {"usual": filled(session), "tenfold": filled(session, 10 * STORED)}
    with all_running(sizes):
        rounds = [lateness_seconds(session, sizes) for _ in range(session.rounds)]
    figures = {"lateness": m.medians(rounds)}
    turns = {
        size: {
            **{f"`{name}`": turn for name, turn in command_turns(product).items()},
            "first screen": partial(first_screen_seconds, product),
        }
        for size, product in sizes.items()
    }
    for name in turns["usual"]:
        each_size = {size: turns[size][name] for size in sizes}
        figures[name] = session.interleaved(each_size, noisy=name == "first screen")
    for name, took in figures.items():
        ratio = took["tenfold"] / took["usual"]
        yield Row(f"ten times the store: {name}", m.listed(took, "ms", 1000), ratio, 1.5)


def flood(session: Session) -> Iterator[Row]:
    product = Product(scratch(session))

    def on_disk() -> int:
        return sum(file.stat().st_size for file in product.home.glob("scheduler.db.d/output/*/*"))

    product.start()
    try:
        product.run("add", "warm", "--now", "--command", "echo hello")
        product.await_runs("succeeded", 1)
        processes = m.family(product.pid)
        before = peak = m.memory(processes)
        done, earlier = product.home / "done", on_disk()
        product.run("add", "flood", "--now", "--command", f"yes | head -c 2000000000; touch {done}")
        kept = 0
        while not done.exists():
            peak = max(peak, m.memory(processes))
            with suppress(FileNotFoundError):
                kept = max(kept, on_disk() - earlier)
            time.sleep(0.05)
        product.await_runs("succeeded", 2)
    finally:
        product.kill()
    figures = m.listed({"before": before, "at the peak": peak}, "MiB")
    yield Row("a job that prints 2 GB: memory", figures, peak / before, 1.1)
    figures = f"{kept:,} bytes, of which {HEADER_SIZE} are a header"
    ratio = (kept - HEADER_SIZE) / (10 * 2**20)
    yield Row("the same: output on the disk, over the cap of 10 MiB", figures, ratio, 1)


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
            commands = [f"sleep 1; {m.stamping_job(stamps)}"] * jobs
            due = session.book_ahead("a few on PostgreSQL", products[0].book, commands)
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
