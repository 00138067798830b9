"""Rounds, medians, what processes cost, and the rows of the report."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import TypeVar

import psutil

Name = TypeVar("Name")
Result = TypeVar("Result")

STORED = 10_000
# Seconds between the end of setting up and the start of what is measured.
REST = 0.25
# The same for every contender's jobs: loading a locale alone adds a sixth to their cost.
JOB_ENV = {"PATH": os.defpath, "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Row:
    """A ratio that must be at most its target, or at least it if `at_least`."""

    measure: str
    figures: str
    ratio: float
    target: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.ratio >= self.target if self.at_least else self.ratio <= self.target

    def __str__(self) -> str:
        target = f"{'≥' if self.at_least else '≤'} {self.target:.2f}"
        verdict = "met" if self.met else "**missed**"
        return f"| {self.measure} | {self.figures} | {self.ratio:.2f} | {target} | {verdict} |"


class BookedLate(Exception):
    """Storing a burst took until it was due, so timing it would time the storing too."""


@dataclass
class Session:
    folder: Path
    rounds: int
    # Stores that are costly to make, by name.
    made: dict[str, Path] = field(default_factory=dict)
    # The seconds for each job that each kind of booking took when it was last made.
    booking_pace: dict[str, float] = field(default_factory=dict)

    def book_ahead(
        self, kind: str, book: Callable[[list[tuple[float, str]]], None], commands: list[str]
    ) -> float:
        """Books jobs for one instant, soon after storing them will have ended, and returns it."""
        began, pace = time.time(), self.booking_pace.get(kind)
        due = began + 2 * REST + (1.25 * pace * len(commands) if pace else 1 + len(commands) / 400)
        book([(due, command) for command in commands])
        self.booking_pace[kind] = (time.time() - began) / len(commands)
        if time.time() + REST > due:
            raise BookedLate(f"{kind}: is the machine busy?")
        return due

    def interleaved(
        self, measures: Mapping[Name, Callable[[], float]], *, noisy: bool = False
    ) -> dict[Name, float]:
        """The median of each. They take turns, so that the machine's moods fall on all alike."""
        rounds = range(self.rounds * (2 if noisy else 1))
        return medians([{name: in_time(take) for name, take in measures.items()} for _ in rounds])


def in_time(take: Callable[[], Result]) -> Result:
    """Tries again if a booking was late, since the next allows for how long that one took."""
    for _ in range(3):
        with suppress(BookedLate):
            return take()
    return take()


def medians(samples: list[dict[Name, float]]) -> dict[Name, float]:
    return {name: median(sample[name] for sample in samples) for name in samples[0]}


def listed(figures: Mapping[str, float], unit: str, scale: float = 1, digits: int = 1) -> str:
    return (
        "; ".join(f"{name} {value * scale:,.{digits}f}" for name, value in figures.items())
        + f" {unit}"
    )


def stamping_job(path: Path, label: object = 0) -> str:
    return f"date '+{label} %s.%N' >> {path}"


def stamps(path: Path) -> list[tuple[int, float]]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [(int(label), float(at)) for label, at in map(str.split, lines)]


def await_stamps(path: Path, count: int, seconds: float = 120) -> list[tuple[int, float]]:
    """Looks seldom and lightly, so as to take nothing from what is being measured."""
    wait_until(lambda: path.exists() and path.read_bytes().count(b"\n") >= count, seconds, 0.2)
    return stamps(path)


def wait_until(condition: Callable[[], object], seconds: float = 120, pause: float = 0.02) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("what the benchmark waited for never happened")
        time.sleep(pause)


def seconds_for(command: list[str], env: Mapping[str, str] | None = None) -> float:
    began = time.perf_counter()
    subprocess.run(command, env=env, check=True, capture_output=True)
    return time.perf_counter() - began


def family(pid: int) -> list[psutil.Process]:
    """A loop and its keeper, or a peer."""
    process = psutil.Process(pid)
    return [process, *process.children()]


def memory(processes: Iterable[psutil.Process]) -> float:
    return sum(process.memory_info().rss for process in processes) / 2**20


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """To the nanosecond, where psutil counts in ticks of 10 ms."""
    total = 0
    for process in processes:
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(FileNotFoundError):
                total += int((thread / "schedstat").read_text().split()[0])
    return total / 1e9


def idle_cpu(pids: Mapping[str, int], seconds: float = 30) -> dict[str, float]:
    """Seconds of CPU a minute. The time is long enough to hold one of our heartbeats."""
    families = {name: family(pid) for name, pid in pids.items()}
    before = {name: cpu_seconds(each) for name, each in families.items()}
    time.sleep(seconds)
    return {
        name: (cpu_seconds(each) - before[name]) * 60 / seconds for name, each in families.items()
    }
