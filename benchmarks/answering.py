"""How soon the commands and the app answer, against what their libraries alone take."""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks import measuring as m
from benchmarks.firing import scratch
from benchmarks.measuring import STORED, Row, Session
from benchmarks.product import SCHEDULER, Product
from benchmarks.terminal import Terminal

SMALL_APP = [sys.executable, "-P", str(Path(__file__).with_name("peers") / "small_app.py")]
_numbers = itertools.count()


def filled(session: Session, count: int = STORED) -> Product:
    product = Product(scratch(session))
    product.fill(session, count)
    return product


def command_turns(product: Product) -> dict[str, Callable[[], float]]:
    def timed(arguments: Callable[[], list[str]]) -> float:
        return median(m.seconds_for([SCHEDULER, *arguments()], product.env) for _ in range(3))

    return {
        "show": partial(timed, lambda: ["show", "stored-5000"]),
        "add": partial(
            timed, lambda: ["add", f"new-{next(_numbers)}", "--cron", "0 9 1 1 *", "--", "true"]
        ),
        "list --limit 50": partial(timed, lambda: ["list", "--limit", "50"]),
    }


def first_screen_seconds(product: Product, small: bool = False) -> float:
    with Terminal(SMALL_APP if small else [SCHEDULER], product.env) as terminal:
        return terminal.until("ready" if small else "stored-10 ") - terminal.began


def commands(session: Session) -> Iterator[Row]:
    product = filled(session)
    imports = [sys.executable, "-P", "-c", "import typer, sqlite_utils"]
    floor = {"imports": lambda: median(m.seconds_for(imports, product.env) for _ in range(3))}
    took = session.interleaved(command_turns(product) | floor)
    base = took.pop("imports")
    for name, seconds in took.items():
        figures = m.listed({"ours": seconds, "imports": base}, "ms", 1000, 0)
        yield Row(f"`{name}`, over importing typer and sqlite-utils", figures, seconds / base, 1.4)


def first_screen(session: Session) -> Iterator[Row]:
    turn = partial(first_screen_seconds, filled(session))
    took = session.interleaved({"ours": turn, "small app": partial(turn, small=True)})
    yield Row(
        "the app's first screen, over a small Textual app's",
        m.listed(took, "ms", 1000, 0),
        took["ours"] / took["small app"],
        2,
    )


def keys(session: Session) -> Iterator[Row]:
    product = filled(session)

    def key_seconds(command: list[str], shown: str, first: str, pressed: str) -> float:
        with Terminal(command, product.env) as terminal:
            terminal.until(shown)
            terminal.drain(1.5)
            terminal.press(first)
            terminal.drain(1)
            return terminal.key_seconds(pressed)

    took = session.interleaved(
        {
            "list": partial(key_seconds, [SCHEDULER], "stored-10 ", "", "j" * 25),
            "form": partial(
                key_seconds, [SCHEDULER], "stored-10 ", "n", "nightly-backup-of-orders"
            ),
            "small app": partial(key_seconds, SMALL_APP, "ready", "", "j" * 25),
        }
    )
    for name in ("list", "form"):
        figures = m.listed({"ours": took[name], "small app": took["small app"]}, "ms", 1000)
        yield Row(
            f"a key in the {name}, over a small app's", figures, took[name] / took["small app"], 2
        )


def idle_app(session: Session) -> Iterator[Row]:
    seconds, samples = 10, []
    with Terminal([SCHEDULER], filled(session).env) as terminal:
        terminal.until("stored-10 ")
        terminal.drain(5)
        processes = [psutil.Process(terminal.process.pid)]
        processes += processes[0].children()
        for _ in range(session.rounds):
            before = m.cpu_seconds(processes)
            drawn = terminal.drain(seconds)
            samples.append({"cpu": m.cpu_seconds(processes) - before, "bytes": drawn})
    used = m.medians(samples)
    yield Row("the idle app with its loop, in % of a core", "", used["cpu"] / seconds * 100, 1)
    yield Row("the same, in kB/s to the terminal", "", used["bytes"] / seconds / 1000, 1)


def week(session: Session) -> Iterator[Row]:
    product = Product(scratch(session))
    rules = ["* * * * *"] * 100 + [f"{n % 60} {n % 24} * * *" for n in range(900)]
    product.apply(
        [{"name": f"job-{n}", "command": "true", "cron": cron} for n, cron in enumerate(rules)]
    )

    def both() -> dict[str, float]:
        # Away from the minute's start, when a hundred jobs fire.
        m.wait_until(lambda: 4 < time.time() % 60 < 50, pause=0.5)
        with Terminal([SCHEDULER], product.env) as terminal:
            terminal.until("job-10 ")
            terminal.drain(1)
            pressed = terminal.press("5")
            took = {"Next 7 days": terminal.until("job-") - pressed}
            terminal.drain(2)
            pressed = terminal.press("1")
            return took | {"Repeats": terminal.until("job-10 ") - pressed}

    took = m.medians([both() for _ in range(session.rounds)])
    ratio = took["Next 7 days"] / took["Repeats"]
    yield Row(
        "opening Next 7 days, over going back to Repeats", m.listed(took, "ms", 1000, 0), ratio, 2
    )
