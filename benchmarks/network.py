"""A burst on PostgreSQL across a network, beside two job queues that were made for it."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from benchmarks.firing import BURST, OURS, scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product
from benchmarks.peer import PostgresPeer
from tests.support.storage.postgres import PostgresServer
from tests.support.storage.relay import Relay

CONTENDERS = (OURS, "procrastinate", "pgqueuer")
# Hosts, and the round trip in milliseconds.
SETTINGS = ((1, 0), (3, 0), (3, 2), (3, 20))
# A contender that is still busy after so many seconds is rated by what it has done by then.
LONGEST = 5.0


@contextmanager
def running_hosts(
    session: Session, server: PostgresServer, name: str, hosts: int, delay: float
) -> Iterator[tuple[Product | PostgresPeer, str]]:
    """On a new database. Gives an undelayed client for setting up, and the hosts' own URL."""

    def member(url: str, number: int = 0) -> Product | PostgresPeer:
        if name == OURS:
            return Product(scratch(session), url, f"host-{number}")
        return PostgresPeer(f"{name}_peer.py", url)

    with ExitStack() as stack:
        direct = server.new_database()
        stack.callback(server.drop_database, direct)
        store = stack.enter_context(Relay(server, delay)).url(direct) if delay else direct
        client = member(direct)
        client.install()
        stack.enter_context(started([member(store, number) for number in range(hosts)]))
        yield client, store


@contextmanager
def started(members: Sequence[Product | PostgresPeer]) -> Iterator[None]:
    with ExitStack() as stack:
        with ThreadPoolExecutor() as threads:
            starts = [threads.submit(each.start) for each in members]
        for each in members:
            stack.callback(each.kill)
        for start in starts:
            start.result()
        yield


def jobs_a_second(
    session: Session,
    server: PostgresServer,
    name: str,
    hosts: int,
    delay: float,
    jobs: int = BURST,
    longest: float = LONGEST,
    set_up: Callable = running_hosts,
) -> float:
    path = scratch(session)
    with set_up(session, server, name, hosts, delay) as (client, _):
        commands = [m.stamping_job(path, number) for number in range(jobs)]
        due = session.book_ahead(f"{name} on PostgreSQL", client.book, commands)
        with suppress(TimeoutError):
            m.await_stamps(path, jobs, due + longest - time.time())
    stamps = m.stamps(path)
    done = {number: at - due for number, at in stamps if at <= due + longest}
    if name == OURS and len(stamps) != len(dict(stamps)):
        raise RuntimeError("a job ran twice")
    if not done:
        raise RuntimeError(f"{name} ran no job in {longest} s")
    return len(done) / (max(done.values()) if len(done) == jobs else longest)


def once(hosts: int = 3, delay: float = 2, name: str = OURS, **sizes: float) -> float:
    """One burst alone, for tuning. `sizes` are the `jobs` and `longest` of `jobs_a_second`."""
    with (
        tempfile.TemporaryDirectory(prefix="scheduler-bench-", dir="/var/tmp") as folder,
        PostgresServer(durable=True) as server,
    ):
        session = Session(Path(folder), 1)
        return m.in_time(partial(jobs_a_second, session, server, name, hosts, delay, **sizes))


def network(session: Session) -> Iterator[Row]:
    with PostgresServer(durable=True) as server:
        rate = session.interleaved(
            {
                (name, *setting): partial(jobs_a_second, session, server, name, *setting)
                for setting in SETTINGS
                for name in CONTENDERS
            }
        )

    def figures(hosts: int, delay: int) -> str:
        rates = {name: rate[name, hosts, delay] for name in CONTENDERS}
        return m.listed(rates, "jobs a second", digits=0)

    for delay in (2, 20):
        ours, measure = rate[OURS, 3, delay], f"three hosts at {delay} ms, over procrastinate"
        ratio = ours / rate["procrastinate", 3, delay]
        yield Row(measure, figures(3, delay), ratio, 2, at_least=True)
        yield Row("the same, over pgqueuer", "", ours / rate["pgqueuer", 3, delay], 0.7, True)
    yield Row(
        "three hosts at 2 ms, over three with no delay",
        f"with no delay, three hosts: {figures(3, 0)}. One host: {figures(1, 0)}",
        rate[OURS, 3, 2] / rate[OURS, 3, 0],
        0.7,
        at_least=True,
    )
