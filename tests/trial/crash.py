"""The crash trial: bursts of real jobs, under loops that are killed at random instants."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from random import Random

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.errors import StoreUnavailable
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.settings import save_setting
from tests.support.keeper import eventually
from tests.support.storage.relay import Relay
from tests.support.system.disks import small_disk
from tests.trial.audit import Audit
from tests.trial.graphs import approve_all
from tests.trial.loops import Daemon
from tests.trial.person import Person
from tests.trial.triggers import owed_runs
from tests.trial.workload import SILENCE, Workload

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
    # On PostgreSQL, how often a host is cut off from it; and as often again with its keeper killed.
    partitions: int = 1
    lease_seconds: int = 3
    lock_seconds: float = 1
    freeze_seconds: float = 7
    # The round trip to PostgreSQL in milliseconds, for the daemons and the person.
    delay: float = 0
    changes: bool = True


LONG = Plan(
    kills=1000, keeper_kills=50, outages=4, partitions=12, lock_seconds=10, freeze_seconds=60
)


class Trial:
    def __init__(self, plan, folder, postgres=None, far_sides=()):
        """`far_sides` are running rigs, each of which gets some of the jobs."""
        self._far_sides = far_sides
        self.plan = plan
        self.done = Counter()
        self._folder = folder
        self._postgres = postgres
        self._random = Random(plan.seed)
        self._killed_keepers = set()
        self._full_disks = []
        self._struck = self._frozen = None

    def run(self):
        with ExitStack() as stack:
            self._set_up(stack)
            self._work.start_repeats()
            person = Person(self._command, Random(self._random.random()))
            self._strike(person)
            self._await_daemons(self._daemons)
            self.done.update(f"commands: {change.verb}" for change in person.changes)
            changes = person.changes + self._work.stop_repeats()
            self._await_quiet()
            ledger = self._work.ledger
            audit = Audit(self.ws, ledger, self._killed_keepers, self._full_disks, changes)
            audit.faults["wrong result"] += person.mishaps
            return audit

    def _strike(self, person):
        outages = [self._hold_lock]
        if self._postgres:
            outages.append(self._restart_database)
        elif self._small_disk:
            outages.append(self._fill_disk)
        rounds = [self._kill_loop] * self.plan.kills + outages * self.plan.outages
        last = [self._kill_keeper] * self.plan.keeper_kills
        if self._postgres:
            rounds += [self._freeze_loop] + [self._partition] * self.plan.partitions
            last += [partial(self._partition, kills_keeper=True)] * self.plan.partitions
        if self._far_sides:
            rounds += [self._kill_relay] * (self.plan.kills // 5)
            rounds += [partial(self._silence, far) for far in self._far_sides] * self.plan.outages
            wires = [far.wire for far in self._far_sides if hasattr(far, "wire")]
            rounds += [partial(self._cut, wire) for wire in wires] * (self.plan.kills // 10)
        self._random.shuffle(rounds)
        with person if self.plan.changes else nullcontext():
            for strike in rounds:
                self._play(strike)
            eventually(lambda: not self._frozen, 2 * self.plan.freeze_seconds)
            for strike in last:
                self._play(strike)

    def _play(self, strike):
        """One burst and one strike. The daemon that was struck last may still be starting."""
        awake = [each for each in self._daemons if each is not self._frozen]
        daemon = self._struck = self._random.choice(
            [each for each in awake if each is not self._struck] or awake
        )
        # A daemon that finds no store as it starts gives up, so an outage waits for them all.
        self._await_daemons([daemon] if strike == self._kill_loop else awake)
        # Held back while the loops are far behind, so that bursts stay bursts.
        eventually(lambda: self.ws.store.runs.count(_UNFINISHED) < 300, 300)
        self._work.burst(self.plan.jobs_per_kill)
        time.sleep(self._random.expovariate(1 / 0.04))
        strike(daemon)

    def _await_daemons(self, daemons):
        for daemon in daemons:
            daemon.wait_until_running()

    def _set_up(self, stack):
        self._disk = self._folder / "disk"
        self._disk.mkdir()
        size = 40 + self.plan.kills * self.plan.jobs_per_kill // 60
        self._small_disk = not self._postgres and stack.enter_context(small_disk(self._disk, size))
        store = self._postgres.new_database() if self._postgres else str(self._disk / "store.db")
        self.ws = open_workspace(store, self._disk / "one")
        stack.enter_context(closing(self.ws.store))
        self._store = store
        if self.plan.delay:
            self._store = stack.enter_context(Relay(self._postgres, self.plan.delay)).url(store)
        self._work = stack.enter_context(
            closing(Workload(self.ws, self._folder, self._random, self._command, self._far_sides))
        )
        self._daemons, self._relays = [], {}
        for host in ("one", "two", "three") if self._postgres else ("one",):
            log = str(self._folder / f"{host}.log")
            environment = self._environment(host)
            if self._postgres:
                self._relays[host] = stack.enter_context(Relay(self._postgres, self.plan.delay))
                environment["SCHEDULER_STORE"] = self._relays[host].url(store)
                settings = self._disk / host / "config.toml"
                save_setting(settings, "lease_seconds", self.plan.lease_seconds)
            daemon = Daemon(self.ws, host, environment, log)
            stack.callback(daemon.kill_relay)
            stack.callback(daemon.kill)
            daemon.start()
            self._daemons.append(daemon)
        self._await_daemons(self._daemons)

    def _environment(self, host):
        return {"SCHEDULER_STORE": self._store, "SCHEDULER_HOME": str(self._disk / host)}

    def _command(self, *arguments):
        return subprocess.run(
            [sys.executable, "-P", "-m", "scheduler_tui", *arguments],
            env=os.environ | self._environment("one"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def _await_quiet(self):
        """For as long as the backlog shrinks. What never ends is for the audit to name."""
        fewest, since = math.inf, time.monotonic()
        while not self._is_quiet() and time.monotonic() - since < 120:
            if (left := self.ws.store.runs.count(_UNFINISHED)) < fewest:
                fewest, since = left, time.monotonic()
            time.sleep(0.06)

    def _is_quiet(self):
        """Asks twice, since between two answers a flow can book a reminder, and that can fire."""
        approve_all(self.ws)
        store, pending = self.ws.store, ScheduleFilter(kinds=("once", "reminder"), finished=False)
        return not any(
            store.schedules.count(pending) or store.runs.count(_UNFINISHED) or self._owes_runs()
            for _ in range(2)
        )

    def _owes_runs(self):
        schedules = self.ws.store.schedules.find(ScheduleFilter(kinds=("repeat",)))
        counts = owed_runs(schedules, self.ws.store.runs.find(RunFilter()), self._work.inbox)
        return any(made < owed for *_, owed, made in counts)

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

    def _kill_keeper(self, daemon):
        names = daemon.kill_keepers()
        self._killed_keepers.update(names)
        self.done["kills of a keeper"] += len(names)
        if self._random.random() < 0.5:
            self._kill_loop(daemon)
        time.sleep(0.2)

    def _kill_relay(self, daemon):
        self.done["kills of a relay"] += daemon.kill_relay()
        if self._random.random() < 0.3:
            self._kill_loop(daemon)

    def _cut(self, wire, _):
        wire.cut()
        self.done["links cut"] += 1

    def _silence(self, far, _):
        with far.silent():
            time.sleep(SILENCE + 1)
        self.done["silences of a far side"] += 1

    def _hold_lock(self, daemon):
        deadline = time.monotonic() + self.plan.lock_seconds
        with self.ws.transaction():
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

    def _partition(self, _, kills_keeper=False):
        """A host with a re-runnable job hears nothing from the database until another has it."""
        with self._work.holding() as add_job:
            attempt = eventually(lambda: self._started_attempt(add_job()), 300)
            daemon = next(each for each in self._daemons if each.host == attempt.host)
            # Long enough for a renewal, sometimes.
            time.sleep(self._random.uniform(0, self.plan.lease_seconds / 3))
            self._work.burst(self.plan.jobs_per_kill)
            time.sleep(self._random.expovariate(1 / 0.04))
            with self._relays[daemon.host].silent():
                if kills_keeper:
                    self._killed_keepers.update(daemon.kill_keepers())
                # Otherwise its loop hangs in whichever call it makes next.
                if is_killed := self._random.random() < 0.3:
                    daemon.kill()
                # What is never taken over is for the audit to name.
                with suppress(AssertionError):
                    eventually(lambda: self.ws.store.runs.get(attempt.run_id).ended, 120)
            self.done["partitions"] += 1
            self.done["take-overs"] += self.ws.store.attempts.get(attempt.id).state == "lost"
        if is_killed:
            daemon.start()

    def _started_attempt(self, name):
        """The first of the schedule's run, while it goes on."""
        store, wanted = self.ws.store, RunFilter(schedule_id=find_schedule(self.ws, name).id)
        run = eventually(lambda: next((r for r in store.runs.find(wanted) if r.pid), None), 120)
        attempt = store.attempts.of_run(run.id)[0]
        return None if attempt.finished_at else attempt

    def _freeze_loop(self, daemon):
        """If it can be caught in one, inside a transaction, whose locks hold up the others."""
        # Whatever it has locked, and whether or not it is in the middle of a pipeline.
        stalled = (
            "SELECT 1 FROM pg_stat_activity WHERE xact_start IS NOT NULL"
            " AND wait_event = 'ClientRead' AND state_change < now() - interval '0.2 s'"
        )
        for _ in range(50):
            self._work.burst(self.plan.jobs_per_kill)
            time.sleep(self._random.uniform(0, 0.02 + self.plan.delay / 200))
            daemon.send(signal.SIGSTOP)
            time.sleep(0.3 + self.plan.delay / 1000)
            if self._postgres.sql(stalled):
                self.done["freezes inside a transaction"] += 1
                break
            daemon.send(signal.SIGCONT)
        daemon.send(signal.SIGSTOP)
        frozen_at, before = time.monotonic(), self.ws.store.runs.latest_id()
        # The server must free its locks, and the others must go on without it.
        eventually(lambda: not self._postgres.sql(stalled))
        eventually(lambda: self.ws.store.runs.latest_id() > before)
        # The trial goes on too.
        self._frozen = daemon
        thaw = threading.Timer(frozen_at + self.plan.freeze_seconds - time.monotonic(), self._thaw)
        thaw.daemon = True
        thaw.start()

    def _thaw(self):
        self._frozen.send(signal.SIGCONT)
        self.done["frozen loops"] += 1
        self._frozen = None
