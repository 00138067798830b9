"""How soon a search of all output answers, against `grep -r` over the same files."""

import random
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.firing import scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import SCHEDULER, Product, cron_schedules
from benchmarks.harness.terminal import Terminal

RUNS, SCHEDULES, BYTES_EACH = 100_000, 100, 10_000
_LINES = (
    "INFO  fetched order {order} for customer {customer} in {ms} ms",
    "INFO  wrote /srv/exports/{word}/{hex}.csv ({customer} bytes)",
    "DEBUG GET https://api.example.com/v2/{word}/{order} 200 from 10.0.{byte}.{ms}",
    "INFO  batch {byte} of {word} is done, with {ms} rows changed",
    "WARN  the query for {word} was slow: {customer} ms, request {hex}",
    "DEBUG connection {byte} went back to the pool",
)
_WORDS = ("orders", "invoices", "stock", "refunds", "customers", "shipments", "prices", "reviews")
_OLD, _UNHELPED = "could not resize shared memory segment", "connection was slow"
# Each is printed by one of the oldest runs.
_RARE = {
    "a rare, old text": _OLD,
    "a rare, old number": "48213377",
    "a rare, old text of common words": _UNHELPED,
}
_COMMON = "was slow"


def fill_with_output(product: Product, runs: int) -> Path:
    """Each run prints its own draw from 200,000 log lines, with their times and ids."""
    dice = random.Random(1)

    def log_line() -> bytes:
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(1.8e9 + dice.randrange(2_600_000)))
        words = dice.choice(_LINES).format(
            order=dice.randrange(10**7, 10**8),
            customer=dice.randrange(10**5),
            ms=dice.randrange(250),
            byte=dice.randrange(256),
            hex=dice.randbytes(6).hex(),
            word=dice.choice(_WORDS),
        )
        return f"{stamp}.{dice.randrange(1000):03}Z {words}\n".encode()

    lines = [log_line() for _ in range(200_000)]
    each = round(BYTES_EACH * len(lines) / sum(map(len, lines)))
    product.apply(cron_schedules(range(SCHEDULES)))
    product.run("run", "stored-0", "--wait")
    product.multiply_run(runs // SCHEDULES)
    folder = product.home / "scheduler.db.d" / "output"
    with closing(sqlite3.connect(product.home / "scheduler.db")) as store, store:
        attempt = store.execute("SELECT * FROM attempts")
        first = dict(
            zip([each[0] for each in attempt.description], attempt.fetchone(), strict=True)
        )
        insert = f"INSERT INTO attempts VALUES ({', '.join(f':{name}' for name in first)})"
        tasks = store.execute("SELECT id, run_id, schedule_id FROM tasks WHERE id > 1").fetchall()
        rare = [f"ERROR {text}\n".encode() for text in _RARE.values()]
        for id, run_id, schedule_id in tasks:
            output = b"".join(dice.choices(lines, k=each)) + (rare.pop() if rare else b"")
            path = folder / str(id // 1000) / str(id)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(output)
            own = {"task_id": id, "run_id": run_id, "schedule_id": schedule_id}
            store.execute(insert, first | own | {"id": id, "output_bytes": len(output)})
    return folder


def first_hit_seconds(product: Product, text: str) -> float:
    began = time.perf_counter()
    with subprocess.Popen(
        [SCHEDULER, "search", text], env=product.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as search:
        line, took = search.stdout.readline(), time.perf_counter() - began
        search.communicate()
    if text.encode() not in line:
        raise RuntimeError(f"the search for {text!r} gave {line!r}")
    return took


def first_hit_in_the_app(product: Product, text: str) -> float:
    """From pasting the text."""
    with Terminal([SCHEDULER], product.env) as terminal:
        terminal.until("stored-10 ")
        terminal.seconds_from("f", "Find any text")
        return terminal.seconds_from(f"\x1b[200~{text}\x1b[201~", "ERROR")


def search(session: Session, runs: int = RUNS) -> Iterator[Row]:
    product = Product(scratch(session))
    folder = fill_with_output(product, runs)
    indexing = m.seconds_for([SCHEDULER, "search", "--index"], product.env)
    kept = sum(file.stat().st_size for file in folder.glob("*/*"))
    index = (folder.with_name("search") / "index.db").stat().st_size
    size = m.listed({"index": index, "output": kept}, "MB", 1e-6, 0)
    note = f"; {size}, indexed in {indexing:.0f} s"
    for name, text in {"a common text": _COMMON, **_RARE}.items():
        # One line for each run, as ours gives.
        grep = partial(m.seconds_for, ["grep", "-riF", "-m1", text, str(folder)], product.env)
        turns = {"the command": partial(first_hit_seconds, product, text), "grep": grep}
        if text == _OLD:
            turns["the app"] = partial(first_hit_in_the_app, product, text)
        if note:
            grep()  # Warms the cache.
        # A search that has to read everything takes seconds, and varies little.
        rounds = 1 if text == _UNHELPED else min(3, session.rounds)
        took = m.medians([{who: take() for who, take in turns.items()} for _ in range(rounds)])
        end = took.pop("grep")
        for who, seconds in took.items():
            figures, note = m.listed({"ours": seconds, "grep": end}, "ms", 1000, 0) + note, ""
            measure = f"the end of `grep -r`, over {who}'s first hit: {name}"
            yield Row(measure, figures, end / seconds, 5, at_least=True)
