"""The loop beside its peers: bursts, lateness, storing and being killed."""

import itertools
import random
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import STORED, Row, Session
from benchmarks.harness.product import Product
from benchmarks.peer import APScheduler, Huey

Contender = Product | APScheduler | Huey

OURS = "ours"
MAKERS = {
    OURS: Product,
    "APScheduler": partial(APScheduler, tuning="default"),
    "with WAL": partial(APScheduler, tuning="tuned"),
    "huey": partial(Huey, tuning="default"),
    "polling at 10 ms": partial(Huey, tuning="tuned"),
}
BURST = 1000
_numbers = itertools.count()


def scratch(session: Session) -> Path:
    return session.folder / f"scratch-{next(_numbers)}"


class Field:
    """Filled stores. Each contender runs only in its own turn, so that none slows another."""

    def __init__(self, session: Session, names: tuple[str, ...] = tuple(MAKERS)) -> None:
        self.session = session
        self.contenders = {name: MAKERS[name](scratch(session)) for name in names}
        for contender in self.contenders.values():
            contender.fill(session)

    def turns(self, measure):
        return {
            name: partial(alone, each, measure, self.session)
            for name, each in self.contenders.items()
        }


def alone(contender: Contender, measure, session: Session) -> float:
    contender.start()
    try:
        return measure(contender, scratch(session))
    finally:
        contender.kill()


def kind_of(contender: Contender) -> str:
    return OURS if isinstance(contender, Product) else f"{contender.program}, {contender.tuning}"


def burst_seconds(session: Session, contender: Contender, stamps: Path) -> float:
    try:
        commands = [m.stamping_job(stamps)] * BURST
        due = session.book_ahead(kind_of(contender), contender.book, commands)
    except m.BookedLate:
        # The next try uses the same store.
        m.await_stamps(stamps, BURST)
        raise
    return max(at for _, at in m.await_stamps(stamps, BURST)) - due


def xargs_seconds(stamps: Path) -> float:
    began = time.time()
    xargs = ["xargs", "-P", "8", "-I{}", "/bin/sh", "-c", m.stamping_job(stamps)]
    subprocess.run(xargs, input="x\n" * BURST, text=True, check=True, env=m.JOB_ENV)
    return max(at for _, at in m.stamps(stamps)) - began


@contextmanager
def all_running(contenders: Mapping[str, Contender]) -> Iterator[None]:
    with ExitStack() as running:
        for contender in contenders.values():
            contender.start()
            running.callback(contender.kill)
        yield


def lateness_seconds(session: Session, contenders: Mapping[str, Contender]) -> dict[str, float]:
    """One round. Each has 40 jobs 250 ms apart, and takes its turn within those 250 ms."""
    first = time.time() + 1 + len(contenders) / 2
    order = random.sample(list(contenders), len(contenders))
    due = {
        name: [first + (number + place / len(order)) / 4 for number in range(40)]
        for place, name in enumerate(order)
    }
    stamps = {name: scratch(session) for name in contenders}
    for name, contender in contenders.items():
        contender.book([(at, m.stamping_job(stamps[name], n)) for n, at in enumerate(due[name])])
    time.sleep(first + 10 - time.time())
    return {
        name: median(at - due[name][number] for number, at in m.await_stamps(stamps[name], 40))
        for name in contenders
    }


def floor_lateness_seconds(stamps: Path) -> float:
    due = []
    for number in range(20):
        due.append(time.time() + 0.1)
        time.sleep(due[-1] - time.time())
        subprocess.run(["/bin/sh", "-c", m.stamping_job(stamps, number)], check=True, env=m.JOB_ENV)
    return median(at - due[number] for number, at in m.stamps(stamps))


def pickup_seconds(contender: Product | Huey, stamps: Path) -> float:
    time.sleep(0.5)
    delays = []
    for number in range(7):
        committed = contender.add_now(m.stamping_job(stamps, number))
        delays.append(m.await_stamps(stamps, number + 1)[-1][1] - committed)
    return median(delays)


def burst(session: Session) -> Iterator[Row]:
    turns = Field(session).turns(partial(burst_seconds, session))
    turns["xargs"] = lambda: xargs_seconds(scratch(session))
    took = session.interleaved(turns, noisy=True)
    yield Row(
        "1,000 jobs due at once, over `xargs -P 8`",
        m.listed(took, "s", digits=2),
        took[OURS] / took["xargs"],
        1.2,
    )
    best = min(value for name, value in took.items() if name not in (OURS, "xargs"))
    yield Row("the same, over the quickest peer", "", took[OURS] / best, 1)


def lateness(session: Session) -> Iterator[Row]:
    contenders = Field(session).contenders

    def one_round() -> dict[str, float]:
        late = lateness_seconds(session, contenders)
        return late | {"floor": floor_lateness_seconds(scratch(session))}

    with all_running(contenders):
        late = m.medians([one_round() for _ in range(session.rounds)])
    best = min(late["APScheduler"], late["with WAL"])
    yield Row(
        "lateness, over APScheduler's best", m.listed(late, "ms", 1000), late[OURS] / best, 1.25
    )


def pickup(session: Session) -> Iterator[Row]:
    took = session.interleaved(
        Field(session, (OURS, "huey", "polling at 10 ms")).turns(pickup_seconds)
    )
    ratio = took[OURS] / took["polling at 10 ms"]
    yield Row(
        "from another process's commit to the start, over tuned huey's",
        m.listed(took, "ms", 1000),
        ratio,
        1,
    )


def storing(session: Session) -> Iterator[Row]:
    def store(name: str) -> float:
        return MAKERS[name](scratch(session)).store_crons(STORED)

    took = session.interleaved(
        {name: partial(store, name) for name in (OURS, "APScheduler", "with WAL")}
    )
    ratio = took[OURS] / min(took["APScheduler"], took["with WAL"])
    yield Row(
        "storing 10,000 cron schedules, over APScheduler's best",
        m.listed(took, "s", digits=2),
        ratio,
        1 / 3,
    )


def lost_and_doubled(session: Session, name: str, chance: random.Random) -> tuple[int, int]:
    contender, stamps, jobs = Field(session, (name,)).contenders[name], scratch(session), 3 * BURST
    contender.start()
    try:
        commands = [m.stamping_job(stamps, number) for number in range(jobs)]
        session.book_ahead(kind_of(contender), contender.book, commands)
        m.wait_until(stamps.exists)
        for _ in range(10):
            time.sleep(chance.uniform(0.05, 0.25))
            contender.kill()
            contender.start()
        restarted = time.time()
        m.wait_until(lambda: time.time() - max(restarted, stamps.stat().st_mtime) > 3, pause=0.2)
    finally:
        contender.kill()
    times = Counter(number for number, _ in m.stamps(stamps))
    return jobs - len(times), sum(count > 1 for count in times.values())


def kills(session: Session) -> Iterator[Row]:
    chance = random.Random(1)
    found = {name: m.in_time(partial(lost_and_doubled, session, name, chance)) for name in MAKERS}
    figures = "; ".join(f"{name} {lost}, {doubled}" for name, (lost, doubled) in found.items())
    yield Row("jobs lost, and doubled, of 3,000 through ten kills", figures, sum(found[OURS]), 0)
