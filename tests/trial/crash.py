"""The crash trial: bursts of real jobs, under loops that are killed at random instants."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from random import Random

from scheduler_tui.cli.wiring import open_workspace
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from tests.support.disks import small_disk
from tests.support.keeper import eventually
from tests.trial.audit import Audit
from tests.trial.loops import Daemon
from tests.trial.workload import Workload

_UNFINISHED = RunFilter(unfinished=True)


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    kills: int = 20
    jobs_per_kill: int = 20
    # After the kills of the loop alone, so that those can be judged by themselves.
    keeper_kills: int = 4
    # How often each outage comes: the held lock, and the full disk or the database's restart.
    outages: int = 1
    lock_seconds: float = 1
    freeze_seconds: float = 7


LONG = Plan(kills=1000, keeper_kills=50, outages=4, lock_seconds=10, freeze_seconds=60)


class Trial:
    def __init__(self, plan, folder, postgres=None):
        self.plan = plan
        self.done = Counter()
        self._folder = folder
        self._postgres = postgres
        self._random = Random(plan.seed)
        self._killed_keepers = set()
        self._full_disks = []

    def run(self):
        with ExitStack() as stack:
            self._set_up(stack)
            self._work.start_repeats()
            outages = [self._hold_lock]
            if self._postgres:
                outages.append(self._restart_database)
            elif self._small_disk:
                outages.append(self._fill_disk)
            rounds = [self._kill_loop] * self.plan.kills + outages * self.plan.outages
            if self._postgres:
                rounds.append(self._freeze_loop)
            self._random.shuffle(rounds)
            for strike in rounds + [self._kill_keeper] * self.plan.keeper_kills:
                daemon = self._random.choice(self._daemons)
                # Held back while the loops are far behind, so that bursts stay bursts.
                eventually(lambda: self.ws.store.runs.count(_UNFINISHED) < 300, 300)
                self._work.burst(self.plan.jobs_per_kill)
                time.sleep(self._random.expovariate(1 / 0.04))
                strike(daemon)
            self._work.stop_repeats()
            # What never ends is for the audit to name.
            with suppress(AssertionError):
                eventually(self._is_quiet, 120)
            return Audit(self.ws, self._work.ledger, self._killed_keepers, self._full_disks)

    def _set_up(self, stack):
        self._disk = self._folder / "disk"
        self._disk.mkdir()
        size = 40 + self.plan.kills * self.plan.jobs_per_kill // 60
        self._small_disk = not self._postgres and stack.enter_context(small_disk(self._disk, size))
        store = self._postgres.new_database() if self._postgres else str(self._disk / "store.db")
        self.ws = open_workspace(store, self._disk / "one")
        stack.enter_context(closing(self.ws.store))

        def environment(host):
            return {"SCHEDULER_STORE": store, "SCHEDULER_HOME": str(self._disk / host)}

        def command(*arguments):
            program = [sys.executable, "-P", "-m", "scheduler_tui", *arguments]
            subprocess.run(
                program, env=os.environ | environment("one"), check=True, stdout=subprocess.DEVNULL
            )

        self._work = stack.enter_context(
            closing(Workload(self.ws, self._folder, self._random, command))
        )
        self._daemons = []
        for host in ("one", "two", "three") if self._postgres else ("one",):
            daemon = Daemon(self.ws, host, environment(host), str(self._folder / f"{host}.log"))
            stack.callback(daemon.kill)
            daemon.start()
            daemon.wait_until_running()
            self._daemons.append(daemon)

    def _is_quiet(self):
        store = self.ws.store
        with self.ws.writing():
            pending = store.schedules.count(
                ScheduleFilter(kinds=("once", "reminder"), finished=False)
            )
            return not pending and not store.runs.count(_UNFINISHED)

    def _kill_loop(self, daemon):
        assert daemon.is_alive(), "a daemon died by itself"
        daemon.kill()
        daemon.start()
        self.done["kills of a loop"] += 1
        # Sometimes again while it starts up and recovers.
        if self._random.random() < 0.2:
            time.sleep(self._random.uniform(0, 0.12))
            daemon.kill()
            daemon.start()
            self.done["kills of a loop"] += 1
        daemon.wait_until_running()

    def _kill_keeper(self, daemon):
        names = daemon.kill_keepers()
        self._killed_keepers.update(names)
        self.done["kills of a keeper"] += len(names)
        if self._random.random() < 0.5:
            self._kill_loop(daemon)
        time.sleep(0.2)

    def _hold_lock(self, daemon):
        deadline = time.monotonic() + self.plan.lock_seconds
        with self.ws.writing():
            while time.monotonic() < deadline:
                time.sleep(0.1)
                # PostgreSQL would end a transaction that stays silent.
                self.ws.store.info()
        self.done["write locks held"] += 1

    def _fill_disk(self, daemon):
        ballast, began = self._disk / "ballast", self.ws.now()
        with ballast.open("wb", buffering=0) as file:
            deadline = time.monotonic() + 3
            # Whatever room the scheduler frees is taken too.
            while time.monotonic() < deadline:
                try:
                    file.write(bytes(1 << 20))
                except OSError:
                    time.sleep(0.005)
        ballast.unlink()
        self._full_disks.append((began, self.ws.now()))
        self.done["full disks"] += 1

    def _restart_database(self, daemon):
        self._postgres.restart(self._random.choice(["fast", "immediate"]))
        # The trial's own connection finds out at one use, and connects again at the next.
        with suppress(StoreUnavailable):
            self.ws.store.info()
        self.done["database restarts"] += 1

    def _freeze_loop(self, daemon):
        """If it can be caught in one, inside a transaction, where it holds up all the others."""
        holding = (
            "SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction'"
            " AND backend_xid IS NOT NULL AND state_change < now() - interval '0.2 s'"
        )
        for _ in range(50):
            self._work.burst(self.plan.jobs_per_kill)
            time.sleep(self._random.uniform(0, 0.02))
            daemon.send(signal.SIGSTOP)
            time.sleep(0.3)
            if self._postgres.sql(holding):
                self.done["freezes inside a transaction"] += 1
                break
            daemon.send(signal.SIGCONT)
        daemon.send(signal.SIGSTOP)
        deadline = time.monotonic() + self.plan.freeze_seconds
        before = self.ws.store.runs.latest_id()
        time.sleep(self.plan.freeze_seconds / 2)
        eventually(lambda: self.ws.store.runs.latest_id() > before)
        time.sleep(max(0, deadline - time.monotonic()))
        daemon.send(signal.SIGCONT)
        self.done["frozen loops"] += 1
