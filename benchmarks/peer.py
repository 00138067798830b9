"""The peers, each in a process of its own, behind the same few moves as the product."""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.harness.measuring import JOB_ENV, STORED, Session, wait_until
from benchmarks.harness.product import Job, far_off_cron

PLACES = 64


class Peer:
    program: str

    @property
    def pid(self) -> int:
        return self._process.pid

    def start(self) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command("serve"), text=True, env=JOB_ENV, **pipes)
        self._process.stdout.readline()

    def kill(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _arguments(self, action: str) -> list[str]:
        raise NotImplementedError

    def _command(self, action: str) -> list[str]:
        program = Path(__file__).with_name("peers") / self.program
        return [sys.executable, "-P", str(program), *self._arguments(action)]

    def _feed(self, action: str, jobs: Sequence[tuple[object, str]]) -> str:
        lines = "".join(f"{when}\t{command}\n" for when, command in jobs)
        done = subprocess.run(
            self._command(action),
            input=lines,
            text=True,
            capture_output=True,
            check=True,
            env=JOB_ENV,
        )
        return done.stdout


class PostgresPeer(Peer):
    """One host's worker, with as many places as ours has by default."""

    def __init__(self, program: str, url: str) -> None:
        self.program = program
        self.url = url

    def install(self) -> None:
        self._feed("install", [])

    def book(self, jobs: Sequence[Job]) -> None:
        self._feed("add", jobs)

    def _arguments(self, action: str) -> list[str]:
        return [self.url, action, str(PLACES)]


class SqlitePeer(Peer):
    def __init__(self, folder: Path, tuning: str) -> None:
        folder.mkdir(parents=True)
        self.store = folder / "store.db"
        self.tuning = tuning

    def _arguments(self, action: str) -> list[str]:
        return [str(self.store), self.tuning, action]


class APScheduler(SqlitePeer):
    program = "apscheduler_peer.py"

    def store_crons(self, count: int) -> float:
        began = time.perf_counter()
        self._feed("store", [(far_off_cron(number), "true") for number in range(count)])
        return time.perf_counter() - began

    def fill(self, session: Session) -> None:
        if "apscheduler" not in session.made:
            # Both tunings store the same rows, and this one does so in half the time.
            quick = APScheduler(session.folder / "apscheduler", "tuned")
            quick.store_crons(STORED)
            session.made["apscheduler"] = quick.store
        _copy(session.made["apscheduler"], self.store)
        # SQLite's default. The tuned peer turns WAL on as it starts.
        with closing(sqlite3.connect(self.store)) as store:
            store.execute("PRAGMA journal_mode = DELETE")

    def book(self, jobs: Sequence[Job]) -> None:
        """In its own process: it never notices what another has stored."""
        self._process.stdin.writelines(f"{at}\t{command}\n" for at, command in jobs)
        self._process.stdin.write("\n")
        self._process.stdin.flush()
        self._process.stdout.readline()


class Huey(SqlitePeer):
    program = "huey_peer.py"

    def fill(self, session: Session) -> None:
        if "huey" not in session.made:
            self._feed("add", [(time.time() + 1e7 + number, "true") for number in range(STORED)])
            self.start()
            self._await_empty_queue()
            self.kill()
            session.made["huey"] = session.folder / "huey"
            _copy(self.store, session.made["huey"])
        _copy(session.made["huey"], self.store)

    def book(self, jobs: Sequence[Job]) -> None:
        self._feed("add", jobs)
        self._await_empty_queue()

    def add_now(self, command: str) -> float:
        return float(self._feed("add", [("now", command)]))

    def _await_empty_queue(self) -> None:
        """A job for later passes through the queue on its way to the schedule."""
        from huey import SqliteHuey

        huey = SqliteHuey(filename=str(self.store))
        wait_until(lambda: not huey.pending_count(), pause=0.1)
        huey.storage.close()


def _copy(store: Path, target: Path) -> None:
    """With whatever is still in its WAL."""
    with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
