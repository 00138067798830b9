"""The morning after a bad night: the grouped inbox, and the health check."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from benchmarks.answering import filled
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import SCHEDULER
from benchmarks.harness.terminal import Terminal

CAUSES = 20


def inbox(session: Session) -> Iterator[Row]:
    """Each of the 10,000 schedules has failed once."""
    product = filled(session)
    product.run("edit", "stored-0", "--command", "echo 'error: no route to the vault'; false")
    with suppress(RuntimeError):
        product.run("run", "stored-0", "--wait")
    product.multiply_run(1)
    with closing(sqlite3.connect(product.home / "scheduler.db")) as store, store:
        spread = f"symptom_key = symptom_key || (id % {CAUSES})"
        store.execute(f"UPDATE runs SET {spread} WHERE in_inbox = 1")

    repeats = r"(?s)NAME.*stored-10 .*stored-1002 "
    groups = rf"(?s)(?=.*10,?001 failed runs in {CAUSES} groups)(?=.*Latest:)(.*schedules){{5}}"

    def visits() -> dict[str, float]:
        with Terminal([SCHEDULER], product.env) as terminal:
            terminal.until("loop: this app")
            took = {}
            for name, key, rows in (
                ("away", "2", "One-off"),
                ("Repeats", "1", repeats),
                ("first time", "i", groups),
                ("back", "\x1b", repeats),
                ("again", "i", groups),
            ):
                terminal.drain(2)
                took[name] = terminal.seconds_from(key, rows)
            return took

    took = m.medians([visits() for _ in range(session.rounds)])
    for visit in ("first time", "again"):
        figures = m.listed({"inbox": took[visit], "Repeats": took["Repeats"]}, "ms", 1000, 0)
        measure = f"opening the inbox on 10,000 failures ({visit}), over going back to Repeats"
        yield Row(measure, figures, took[visit] / took["Repeats"], 2)
