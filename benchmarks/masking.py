"""What masking secrets costs a job that prints as fast as it can."""

import json
import random
import string
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from benchmarks.firing import scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product

LINES, TIMES = 200_000, 50
SECRETS = {"none": 0, "3 secrets": 3, "20 secrets": 20}


def masking(session: Session) -> Iterator[Row]:
    folder, chance = scratch(session), random.Random(1)
    product, letters = Product(scratch(session)), string.ascii_letters + string.digits
    values = ["".join(chance.choices(letters, k=chance.randrange(12, 41))) for _ in range(20)]
    folder.mkdir()
    with (folder / "log").open("w") as log:
        for line in range(LINES):
            what = f"/srv/data/{chance.getrandbits(64):x}.csv" if line % 1000 else values[0]
            print(f"2027-03-01T12:00:{line % 60:02}Z INFO copied {what}, {line} rows", file=log)

    def rate(name: str) -> float:
        run = json.loads(product.run("run", name, "--wait", "--json"))
        began, ended = (datetime.fromisoformat(run[key]) for key in ("started_at", "finished_at"))
        return TIMES * (folder / "log").stat().st_size / (ended - began).total_seconds()

    product.start()
    try:
        for name, count in SECRETS.items():
            flags = [f"--var=TOKEN_{n}={value}" for n, value in enumerate(values[:count])]
            flags += ["--manual", "--cwd", str(folder), "--command", "cat" + " log" * TIMES]
            product.run("add", name, *flags)
        rates = session.interleaved({name: partial(rate, name) for name in SECRETS})
    finally:
        product.kill()
    for name in list(SECRETS)[1:]:
        figures = m.listed({each: rates[each] for each in (name, "none")}, "MB/s", 1e-6, 0)
        yield Row(f"output with {name}", figures, rates[name] / rates["none"], 0.5, at_least=True)
