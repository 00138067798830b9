"""The product, driven as its users drive it: through the installed `scheduler` command."""

import itertools
import json
import os
import select
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.harness.measuring import JOB_ENV, STORED, Session, wait_until

# When, in seconds since the epoch, and the shell command.
Job = tuple[float, str]

SCHEDULER = str(Path(sys.executable).with_name("scheduler"))
RUNS_EACH = 10
_numbers = itertools.count()


def far_off_cron(number: int) -> str:
    """Thousands of different expressions, none of which fires within two months."""
    month = (datetime.now(UTC).month + 2 + number % 6) % 12 + 1
    return f"{number % 60} {number // 60 % 24} {number // 1440 % 28 + 1} {month} *"


def cron_schedules(numbers: Iterable[int]) -> list[dict[str, Any]]:
    return [{"name": f"stored-{n}", "command": "true", "cron": far_off_cron(n)} for n in numbers]


class Product:
    program: Sequence[str] = (SCHEDULER,)

    def __init__(self, folder: Path, store: str | None = None, host: str = "bench") -> None:
        folder.mkdir(parents=True, mode=0o700)
        self.home = folder
        self.host = host
        self.env = {
            **JOB_ENV,
            "HOME": str(folder),
            "TZ": "Europe/Rome",
            "SCHEDULER_HOME": str(folder),
            # The app offers to import a crontab, and must not look at the real one.
            "SCHEDULER_CRONTAB": str(folder / "no-crontab"),
            **({"SCHEDULER_STORE": store} if store else {}),
        }

    @property
    def pid(self) -> int:
        return self._process.pid

    def run(self, *arguments: str) -> str:
        done = subprocess.run([SCHEDULER, *arguments], env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"scheduler {' '.join(arguments)}: {done.stderr}")
        return done.stdout

    def install(self) -> None:
        """Any command makes the tables."""
        self.run("list")

    def start(self) -> None:
        log = self.home / "daemon.log"
        with log.open("wb") as stream:
            self._process = subprocess.Popen(
                [*self.program, "daemon", "--host", self.host], env=self.env, stderr=stream
            )
        wait_until(
            lambda: self._process.poll() is not None or "is running" in log.read_text(), pause=0.005
        )
        if self._process.returncode is not None:
            raise RuntimeError(f"the daemon said {log.read_text()!r}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def apply(self, schedules: list[dict[str, Any]]) -> float:
        """From TOML, the slower of the two formats. Returns the seconds that the command took."""
        import tomli_w

        path = self.home / f"schedules-{next(_numbers)}.toml"
        path.write_text(tomli_w.dumps({"schedules": schedules}))
        began = time.perf_counter()
        self.run("apply", str(path))
        return time.perf_counter() - began

    def store_crons(self, count: int) -> float:
        return self.apply(cron_schedules(range(count)))

    def fill(self, session: Session, count: int = STORED) -> None:
        """`count` schedules, and ten past runs of each."""
        key = f"product-{count}"
        if key not in session.made:
            for start in range(0, count, STORED):
                self.apply(cron_schedules(range(start, min(count, start + STORED))))
            self.run("run", "stored-0", "--wait")
            self.multiply_run(RUNS_EACH)
            session.made[key] = Path(shutil.copy(self.home / "scheduler.db", session.folder / key))
        else:
            shutil.copy(session.made[key], self.home / "scheduler.db")
            os.chmod(self.home / "scheduler.db", 0o600)
        os.sync()

    def multiply_run(self, times: int, *, for_each_schedule: bool = True) -> None:
        """Copies the latest run in SQL: making a million by running them would take an hour."""
        with closing(sqlite3.connect(self.home / "scheduler.db")) as store, store:
            (last,) = store.execute("SELECT MAX(id) FROM runs").fetchone()

            def copy(table: str, own: dict[str, str], source: str) -> None:
                """The columns that are not in `own` come from the row `old`."""
                columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
                columns.remove("id")
                values = ", ".join(own.get(column, f'old."{column}"') for column in columns)
                store.execute(
                    "WITH RECURSIVE n(i) AS"
                    " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :times)"
                    f" INSERT INTO {table} ({', '.join(map(json.dumps, columns))})"
                    f" SELECT {values} FROM {source}",
                    {"times": times, "last": last},
                )

            own = {"schedule_id": "s.id", "name": "s.name"} if for_each_schedule else {}
            each = "CROSS JOIN schedules s" if own else ""
            source = f"n CROSS JOIN runs old {each} WHERE old.id = :last"
            copy("runs", own | {"occurrence": "NULL"}, source)
            source = "runs r CROSS JOIN tasks old WHERE r.id > :last AND old.run_id = :last"
            copy("tasks", {"run_id": "r.id", "schedule_id": "r.schedule_id"}, source)

    def book(self, jobs: Sequence[Job]) -> None:
        self.apply(
            [
                {
                    "name": f"job-{next(_numbers)}",
                    "command": command,
                    "at": datetime.fromtimestamp(at, UTC).isoformat(),
                }
                for at, command in jobs
            ]
        )

    def add_now(self, command: str) -> float:
        """Returns the time of the commit, heard as a loop hears it: on a host's wakeup."""
        listener = self.home / "scheduler.db.d" / "hosts" / "listener"
        listener.mkdir()
        os.mkfifo(listener / "bell")
        wakeup = os.open(listener / "bell", os.O_RDWR)
        arguments = ["add", f"job-{next(_numbers)}", "--now", "--command", command]
        with subprocess.Popen([SCHEDULER, *arguments], env=self.env, stdout=subprocess.DEVNULL):
            select.select([wakeup], [], [], 60)
            committed = time.time()
        os.close(wakeup)
        shutil.rmtree(listener)
        return committed

    def await_runs(self, state: str, count: int) -> None:
        wanted = ("runs", "--state", state, "--json", "--limit", str(count))
        wait_until(lambda: len(json.loads(self.run(*wanted))) >= count, pause=0.5)
