"""The burst of `network` on a team's store, with and without `team enforce`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.firing import OURS, scratch
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import Row, Session
from benchmarks.harness.product import Product
from benchmarks.network import SETTINGS, jobs_a_second, started
from tests.support.storage.postgres import PostgresServer
from tests.support.storage.relay import Relay
from tests.support.system.unix_users import homeless

LOOP = "loop"
KINDS = {"without": False, "enforced": True}


class Host(Product):
    """Root runs no loop on a team's store, so there it is the server's own user."""

    def __init__(self, folder: Path, store: str, host: str, uid: int | None) -> None:
        super().__init__(folder, store, host)
        if uid is not None:
            os.chown(folder, uid, -1)
            self.program, variables = homeless(uid)
            self.env = variables | self.env


@contextmanager
def team_hosts(
    enforced: bool, session: Session, server: PostgresServer, name: str, hosts: int, delay: float
) -> Iterator[tuple[Product, str]]:
    uid = server.account.get("user")
    with ExitStack() as stack:
        direct = server.new_database()
        stack.callback(server.drop_database, direct)
        store = server.as_role(direct, LOOP)
        if delay:
            relay = stack.enter_context(Relay(server, delay))
            store = relay.url(store)
            for path in (relay.folder, *relay.folder.iterdir()):
                os.chown(path, uid or -1, -1)
        client = Product(scratch(session), direct)
        os.chown(client.home, uid or -1, -1)
        client.run("team", "init")
        client.run("env", "add", "other")
        client.run("user", "add", LOOP, "--env", "default")
        if enforced:
            client.run("team", "enforce", "--yes")
        members = [Host(scratch(session), store, f"host-{n}", uid) for n in range(hosts)]
        stack.enter_context(started(members))
        yield client, store


def enforced(session: Session, **sizes: float) -> Iterator[Row]:
    with (
        PostgresServer(durable=True) as server,
        tempfile.TemporaryDirectory(prefix="scheduler-bench-", dir="/var/tmp") as folder,
    ):
        os.chown(folder, server.account.get("user", -1), -1)
        own = Session(Path(folder), session.rounds)
        burst = partial(jobs_a_second, own, server, OURS, **sizes)
        rate = own.interleaved(
            {
                (kind, *setting): partial(burst, *setting, set_up=partial(team_hosts, is_on))
                for setting in SETTINGS
                for kind, is_on in KINDS.items()
            }
        )
    for hosts, delay in SETTINGS:
        rates = {kind: rate[kind, hosts, delay] for kind in KINDS}
        yield Row(
            f"enforced, over the same without: {'one host' if hosts == 1 else 'three hosts'}"
            f" at {delay} ms",
            m.listed(rates, "jobs a second", digits=0),
            rates["enforced"] / rates["without"],
            0.8,
            at_least=True,
        )
