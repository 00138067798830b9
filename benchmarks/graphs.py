"""Flows: many items of one step, and the gap between two steps."""

import itertools
import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import tomli_w

from benchmarks.firing import (
    BURST,
    OURS,
    Field,
    all_running,
    lateness_seconds,
    scratch,
    xargs_seconds,
)
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product

_CHAIN = 40
_numbers = itertools.count()


def start_flow(product: Product, steps: list[dict], data: dict) -> float:
    """Returns the time that it is due."""
    name = f"flow-{next(_numbers)}"
    path = product.home / f"{name}.toml"
    path.write_text(tomli_w.dumps({"name": name, "steps": steps}))
    product.run("flow", "deploy", str(path))
    due = int(time.time()) + 3
    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(due))
    product.run("add", name, "--flow", name, "--at", at, "--data", json.dumps(data))
    return due


def items_seconds(session: Session, product: Product, count: int) -> float:
    stamps = scratch(session)
    step = {"run": m.stamping_job(stamps), "for_each": "{numbers}"}
    due = start_flow(product, [step], {"numbers": list(range(count))})
    return max(at for _, at in m.await_stamps(stamps, count)) - due


def gap_seconds(product: Product, stamps: Path) -> float:
    start_flow(product, [{"run": m.stamping_job(stamps, n)} for n in range(_CHAIN)], {})
    times = [at for _, at in m.await_stamps(stamps, _CHAIN)]
    return median(later - earlier for earlier, later in itertools.pairwise(times))


def graphs(session: Session) -> Iterator[Row]:
    contenders = Field(session, (OURS,)).contenders
    product = contenders[OURS]
    with all_running(contenders):
        took = session.interleaved(
            {
                "1,000 items": partial(items_seconds, session, product, BURST),
                "xargs": lambda: xargs_seconds(scratch(session)),
                "10,000 items": partial(items_seconds, session, product, 10 * BURST),
            }
        )
        late = session.interleaved(
            {
                "gap": lambda: gap_seconds(product, scratch(session)),
                "lateness": lambda: lateness_seconds(session, contenders)[OURS],
            }
        )
    yield Row(
        "a `for_each` of 1,000 commands, over `xargs -P 8`",
        m.listed(took, "s", digits=2),
        took["1,000 items"] / took["xargs"],
        1.5,
    )
    yield Row("10,000 items, over 1,000", "", took["10,000 items"] / took["1,000 items"], 12)
    yield Row(
        "from one step to the next, over a plain job's lateness",
        m.listed(late, "ms", 1000),
        late["gap"] / late["lateness"],
        2,
    )
