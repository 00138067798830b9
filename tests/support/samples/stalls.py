"""Each way for due work to stall, and what the product should say of it."""

import os
import signal
from dataclasses import dataclass

from tests.support.bench import GATED
from tests.support.far.jobs import until_waiting
from tests.support.far.relays import kill_relay
from tests.support.storage.constraints import refuse


class Scene:
    """A daemon's loop on the host `here`, which works only when it is told to."""

    def __init__(self, bench, cli, fleet, stack):
        self.bench, self.cli, self.fleet, self.stack = bench, cli, fleet, stack
        self.ws, self.clock = bench.ws, bench.clock
        bench.step()
        self.lock = bench.loop.folder.loop_lock
        assert self.lock.acquire()
        stack.callback(self.lock.release)

    def work(self, **span):
        self.clock.advance(**span)
        self.bench.step()

    def begin(self, name="job", **typed):
        """Adds a schedule, and starts a run of it that goes on until the test ends."""
        self.bench.add(name, command=GATED, **{"every": "1d", **typed})
        self.cli(f"run {name}")
        self.bench.step_until(lambda: self.bench.runs(name)[0].pid)

    def stop_loop(self):
        self.bench.restart_loop()
        self.lock.release()

    def metrics(self, name):
        return [each for each in self.cli.json("metrics") if each["name"] == f"scheduler_{name}"]


@dataclass
class Case:
    arrange: object
    cause: str
    says: str
    remedy: str
    doctor: str
    lags: bool


CASES = {}


def case(cause, says, remedy, doctor="failed", lags=True):
    """The function leaves the clock at most two minutes after something fell due."""

    def add(arrange):
        CASES[arrange.__name__] = Case(arrange, cause, says, remedy, doctor, lags)

    return add


@case("no_loop", "job is due, but no loop is running", "scheduler service install")
def no_loop(scene):
    scene.bench.add(now=True)
    scene.stop_loop()
    scene.clock.advance(seconds=100)


@case("tick", "only `tick` runs", "scheduler service install", "warning")
def a_rare_tick(scene):
    scene.stop_loop()
    scene.cli("tick --host here")
    scene.bench.add(now=True)
    scene.clock.advance(seconds=100)


@case("loop_trouble", "Too many open files", "", lags=True)
def a_loop_in_trouble(scene):
    scene.bench.add(now=True)
    scene.bench.loop.folder.trouble.write_text("Too many open files")
    scene.clock.advance(seconds=100)


@case("loop_frozen", "on here has done nothing", "end its process")
def a_frozen_loop(scene):
    scene.bench.add(now=True)
    scene.clock.advance(seconds=100)


@case("sealed", "the store is sealed", "store review")
def a_sealed_store(scene):
    scene.bench.add(now=True)
    scene.stop_loop()
    scene.ws.store.seal("it is a backup; run `scheduler store review`")
    scene.clock.advance(seconds=100)


def fall_silent(scene, **typed):
    scene.bench.add(every="1h", host="far", command=GATED, **typed)
    scene.cli("run job")
    far = scene.fleet.join("far")
    scene.fleet.work_until(lambda: scene.bench.runs()[0].pid, far)
    return far


@case("silent_host", "holds 1 run", "scheduler host retire far")
def a_silent_host(scene):
    fall_silent(scene)
    scene.work(seconds=100)


@case("silent_host", "holds 1 run, with 1 waiting behind", "scheduler host retire far")
def a_host_that_was_stopped_with_a_run_that_others_wait_for(scene):
    fall_silent(scene, overlap="queue").close()
    scene.cli("run job")
    scene.work(seconds=100)


@case("host", "no host is named or labelled gpu", "--label")
def no_such_host(scene):
    scene.bench.add(now=True, host="gpu")
    scene.work()
    scene.work(seconds=100)


@case("host", "no loop runs on gpu", "on far, run")
def a_labelled_host_that_is_down(scene):
    far = scene.fleet.join("far", "gpu")
    far.step()
    far.close()
    scene.bench.add(now=True, host="gpu")
    scene.work()
    scene.work(seconds=100)


@case("drained", "run 1 of job is due, but here is drained", "scheduler host undrain here")
def a_drained_host(scene):
    scene.cli("host drain here")
    scene.bench.add(now=True)
    scene.work()
    scene.work(seconds=100)


@case("overlap", "170 runs of job wait behind run 1", "scheduler stop 1")
def a_pile_behind_overlap(scene):
    scene.begin(every="1s", overlap="queue")
    for _ in range(5):
        scene.work(seconds=34)


@case("overlap", "job is being skipped, as run 1", "scheduler stop 1", "warning", lags=False)
def a_hung_run_that_has_the_next_ones_skipped(scene):
    scene.begin(every="1m")
    scene.work(minutes=1)
    scene.work(seconds=100)


@case("pool", "waits for pool one, which is full", "scheduler pool set one", "warning", False)
def a_full_pool(scene):
    scene.begin("first", pool="one")
    scene.bench.add(now=True, pool="one")
    scene.work()
    scene.work(seconds=100)


@case("pool", "12 runs of job wait for pool one", "scheduler pool set one")
def a_pool_that_does_not_keep_up(scene):
    scene.begin("first", pool="one")
    scene.bench.add(every="10s", pool="one", overlap="allow")
    for _ in range(4):
        scene.work(seconds=30)


@case("no_room", "max_running allows only 1", "config set max_running", "warning")
def max_running(scene):
    scene.cli("config set max_running 1")
    scene.bench.ws = scene.ws = scene.ws.open_another()
    scene.stack.callback(scene.ws.store.close)
    scene.bench.restart_loop()
    scene.begin("first")
    scene.bench.add(now=True)
    scene.work()
    scene.work(seconds=100)


@case("keeper", "claimed on here cannot get a process", "free disk space")
def a_keeper_that_starts_nothing(scene):
    """As it does while it has no room on the disk."""
    keeper = scene.bench.loop.keeper.pid
    os.kill(keeper, signal.SIGSTOP)
    scene.stack.callback(os.kill, keeper, signal.SIGCONT)
    scene.bench.add(now=True)
    scene.work()
    scene.work(seconds=100)


@case("far_side", "cannot reach ssh://web1: no route", "scheduler stop 1", "warning", lags=False)
def a_server_that_is_down(scene):
    (ssh := scene.bench.folder / "ssh").write_text("#!/bin/sh\necho no route >&2\n")
    ssh.chmod(0o700)
    scene.stack.callback(kill_relay, scene.bench.loop.folder)
    scene.bench.add(now=True, via="ssh://web1", path=str(ssh.parent), via_option="patience=1h")
    until_waiting(scene.bench, "no route")
    scene.work(seconds=100)


@case("held", "job is held: the store refuses", "scheduler on 1", lags=False)
def a_held_schedule_whose_event_is_past_keeping(scene):
    scene.bench.add(now=True)
    refuse(scene.ws, "INSERT ON runs", "NEW.name = 'job'")
    scene.work()
    scene.work(days=400)
    scene.cli("prune")


@case("held", "job is held: the store refuses", "fix that in the database")
def a_schedule_that_cannot_be_written_at_all(scene):
    scene.bench.add(now=True)
    refuse(scene.ws, "UPDATE ON schedules", "NEW.name = 'job'")
    scene.work()
    scene.work(seconds=100)


@case("crontab", "was cut short", "--take-over", lags=False)
def a_take_over_that_was_killed(scene):
    (folder := scene.ws.spool.path / f"crontabs-{os.geteuid()}").mkdir()
    (folder / "unfinished").write_text("crontab:0123")


@case("stopped", "job is stopped", "scheduler on 1", lags=False)
def a_stopped_schedule(scene):
    scene.bench.add(every="1m", cwd=str(scene.bench.folder / "gone"))
    for _ in range(10):
        scene.bench.settle(minutes=1)


@case("unknown", "job is due, but the loop on here is behind", "daemon's log")
def a_loop_that_signs_but_fires_nothing(scene):
    scene.bench.add(now=True)
    scene.clock.advance(seconds=100)
    hosts = scene.ws.store.hosts
    hosts.update(hosts.named("here"), seen_at=scene.clock.now)


@case("unknown", "run 1 of job is queued and does not go on", "daemon's log")
def a_run_that_nothing_will_move_on(scene):
    scene.bench.add(every="1d")
    scene.cli("run job")
    scene.ws.store.database.query("UPDATE tasks SET due_at = NULL")
    scene.work(seconds=100)


@case("unknown", "for a turn that is free", "daemon's log")
def a_run_behind_nothing(scene):
    scene.bench.add(every="1d")
    scene.cli("run job")
    scene.ws.store.database.query("UPDATE tasks SET due_at = NULL, waits_for = 'schedule:1'")
    scene.ws.store.database.query("DELETE FROM slots")
    scene.work(seconds=100)


@case("trigger", "job waits for first, which no longer exists", "--after-success", lags=False)
def a_deleted_schedule_that_another_runs_after(scene):
    scene.bench.add("first", manual=True)
    scene.bench.add(after_success="first")
    scene.cli("delete first --yes")
    scene.work(minutes=2)
