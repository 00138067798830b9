"""How soon the commands and the app answer, against what their libraries alone take."""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks.firing import scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import STORED, Row, Session
from benchmarks.harness.product import SCHEDULER, Product
from benchmarks.harness.terminal import Terminal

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
        # Named to sort last, so that the app's first screen stays the same.
        "add": partial(
            timed, lambda: ["add", f"young-{next(_numbers)}", "--cron", "0 9 1 1 *", "--", "true"]
        ),
        "list --limit 50": partial(timed, lambda: ["list", "--limit", "50"]),
    }


def first_screen_seconds(product: Product, small: bool = False) -> float:
    with Terminal(SMALL_APP if small else [SCHEDULER], product.env) as terminal:
        # The rows, the counts of the tabs and the pane each take a drawing of their own.
        parts = ["ready"] if small else ["stored-10 ", r"Repeats \d", "─ stored-0 ─"]
        return max(map(terminal.until, parts)) - terminal.began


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
    took = session.interleaved({"ours": turn, "small app": partial(turn, small=True)}, noisy=True)
    yield Row(
        "the app's first screen, over a small Textual app's",
        m.listed(took, "ms", 1000, 0),
        took["ours"] / took["small app"],
        2,
    )


def keys(session: Session) -> Iterator[Row]:
    product = filled(session)
    names = sorted(f"stored-{number}" for number in range(STORED))[1:21]

    def in_small_app(terminal: Terminal) -> Iterator[float]:
        for count in range(1, 21):
            yield terminal.seconds_from("j", f"j {count} ")

    def in_list(terminal: Terminal) -> Iterator[float]:
        for name in names:
            yield terminal.seconds_from("j", f"› {name} ")

    def until_pane(terminal: Terminal) -> Iterator[float]:
        for name in names:
            yield terminal.seconds_from("j", f"─ {name} ─")

    def in_name(terminal: Terminal) -> Iterator[float]:
        terminal.seconds_from("n", "Preview")
        for typed in itertools.accumulate("nightly-orders-backup"):
            yield terminal.seconds_from(typed[-1], f"Name +{typed} ")

    def in_time(terminal: Terminal) -> Iterator[float]:
        """The last digit of a time, until the next runs show it."""
        terminal.seconds_from("n", "Preview")
        terminal.seconds_from("\r\r\r\r", "›At ")
        for minute in range(20, 40):
            terminal.seconds_from(f"\x1510:{minute // 10}", f"At +10:{minute // 10} ")
            yield terminal.seconds_from(str(minute % 10), rf"10:{minute} +\d\d:{minute} UTC")

    def turn(typing: Callable[[Terminal], Iterator[float]]) -> float:
        small = typing is in_small_app
        with Terminal(SMALL_APP if small else [SCHEDULER], product.env) as terminal:
            terminal.until("ready" if small else "loop: this app")
            terminal.drain(1)
            return median(typing(terminal))

    typings = {
        "a key in the list, until the cursor has moved": in_list,
        "pane": until_pane,
        "a key in the form": in_name,
        "a key that changes the form's time, until the new preview": in_time,
        "small app": in_small_app,
    }
    took = session.interleaved({name: partial(turn, each) for name, each in typings.items()})
    floor, pane = took.pop("small app"), took.pop("pane")
    for name, seconds in took.items():
        beside = {"until the pane below has followed": pane} if typings[name] is in_list else {}
        figures = m.listed({"ours": seconds, "small app": floor} | beside, "ms", 1000)
        yield Row(f"{name}, over a key in a small app", figures, seconds / floor, 2)


def idle_app(session: Session) -> Iterator[Row]:
    seconds, samples = 10, []
    with Terminal([SCHEDULER], filled(session).env) as terminal:
        terminal.until("loop: this app")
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


def quiet(session: Session) -> Iterator[Row]:
    product = Product(scratch(session))
    rules = [{"every": f"{1 + n % 90}m"} for n in range(STORED // 5)]
    rules += [{"cron": f"{n % 60} {n % 23} * * *"} for n in range(STORED - len(rules))]
    product.apply([{"name": f"job-{n}", "command": "true", **rule} for n, rule in enumerate(rules)])
    lines = {"quiet": ["quiet", "--for", "2h"], "list": ["list", "--json"]}
    took = session.interleaved(
        {
            name: partial(m.seconds_for, [SCHEDULER, *line], product.env)
            for name, line in lines.items()
        }
    )
    figures = m.listed(took, "ms", 1000, 0)
    yield Row("`quiet`, over listing all its schedules", figures, took["quiet"] / took["list"], 2)


def week(session: Session) -> Iterator[Row]:
    product = Product(scratch(session))
    rules = ["* * * * *"] * 100 + [f"{n % 60} {n % 24} * * *" for n in range(900)]
    product.apply(
        [{"name": f"job-{n}", "command": "true", "cron": cron} for n, cron in enumerate(rules)]
    )

    def visits() -> dict[str, float]:
        # Away from the minute's start, when a hundred jobs fire.
        m.wait_until(lambda: 5 < time.time() % 60 < 50, pause=0.5)
        with Terminal([SCHEDULER], product.env) as terminal:
            terminal.until("loop: this app")
            took = {}
            for name, key, rows in tour:
                terminal.drain(2)
                took[name] = terminal.seconds_from(key, rows)
            return took

    repeats, coming = r"(?s)NAME.*job-10 .*job-105 ", r"(?s), today.*(\d\d:\d\d[^j]+job-\d+.*){3}"
    tour = (("first time", "5", coming), ("Repeats", "1", repeats), ("again", "5", coming))
    took = m.medians([visits() for _ in range(session.rounds)])
    for visit in ("first time", "again"):
        figures = m.listed({"Next 7 days": took[visit], "Repeats": took["Repeats"]}, "ms", 1000, 0)
        measure = f"going to Next 7 days ({visit}), over going back to Repeats"
        yield Row(measure, figures, took[visit] / took["Repeats"], 2)
