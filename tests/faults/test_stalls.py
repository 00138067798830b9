"""Whatever keeps due work from starting, four places say so within two minutes."""

import os
import signal
from contextlib import ExitStack
from dataclasses import dataclass
from typing import get_args

import pytest

from scheduler_tui.model.alerts.stall import StallCause
from tests.support.app.pilot import LARGE, using
from tests.support.bench import GATED
from tests.support.flows import deploy
from tests.support.hosts import Fleet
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


@pytest.fixture
def scene(bench, cli, store_location, clock, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    with ExitStack() as stack:
        fleet = Fleet(store_location, tmp_path, clock)
        stack.callback(fleet.close)
        yield Scene(bench, cli, fleet, stack)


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


@case("held", "job is held: the store refuses", "scheduler on 1", lags=False)
def a_held_schedule_whose_event_is_past_keeping(scene):
    scene.bench.add(now=True)
    refuse(scene.ws, "INSERT ON runs", "NEW.name = 'job'")
    scene.work()
    scene.work(days=400)
    scene.cli("prune")


@case("held", "job is held: the store refuses", "mend that in the database")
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


def test_every_cause_has_a_case():
    assert {each.cause for each in CASES.values()} == set(get_args(StallCause))


@pytest.mark.parametrize("name", CASES)
async def test_all_four_give_the_cause_and_the_remedy(scene, name):
    wanted, cli = CASES[name], scene.cli
    wanted.arrange(scene)

    status = cli.json("status", code=None)
    stall = status["stalls"][0]
    assert stall["cause"] == wanted.cause
    assert wanted.says in stall["message"]
    assert wanted.remedy in stall["remedy"]
    printed = cli("status", code=0 if status["running"] else 1).out
    assert stall["message"] in printed
    assert stall["remedy"] in printed

    checks = cli.json("doctor", code=int(wanted.doctor == "failed"))
    due = next(each for each in checks if each["name"] == "due")
    assert due["status"] == wanted.doctor
    assert due["message"] == f"{stall['message']}; {stall['remedy']}"

    assert {"cause": wanted.cause} in [m["labels"] for m in scene.metrics("stalled") if m["value"]]
    assert stall["remedy"] in [each["labels"]["remedy"] for each in scene.metrics("stall_seconds")]
    assert (scene.metrics("lag_seconds")[0]["value"] >= 100) == wanted.lags

    async with using(scene.ws, LARGE) as user:
        await user.until(lambda: wanted.says in user.text.partition("\n")[2][:120])
        assert wanted.remedy in user.text.splitlines()[2]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_loop", "no_loop"),
        ("a_rare_tick", "no_loop"),
        ("a_sealed_store", "no_loop"),
        ("a_loop_in_trouble", "loop_trouble"),
        ("a_frozen_loop", "loop_trouble"),
        ("no_such_host", "host"),
        ("max_running", "no_room"),
        ("a_loop_that_signs_but_fires_nothing", "due"),
    ],
)
def test_why_gives_the_same_remedy(scene, name, cause):
    CASES[name].arrange(scene)
    assert scene.cli.json("why job")["cause"] == cause
    assert scene.cli.json("status", code=None)["stalls"][0]["remedy"] in scene.cli("why job").out


def test_a_skip_behind_an_earlier_run_is_not_blamed_on_a_flow_that_was_waiting(scene):
    steps = f"[[steps]]\nwait_for = '1h'\n[[steps]]\nrun = '''{GATED}'''\n"
    deploy(scene.ws, f'name = "slow"\n{steps}')
    scene.bench.add(every="1d", flow="slow")
    scene.cli("run job")
    scene.work()
    # The first of these two has the turn until the loop takes it to its wait.
    scene.clock.advance(minutes=30)
    scene.cli("run job")
    scene.cli("run job", code=None)
    scene.work()
    scene.work(minutes=31)
    scene.bench.step_until(lambda: scene.bench.runs()[0].pid)
    assert scene.bench.states() == ["running", "waiting", "skipped"]
    assert_content(scene)


def assert_content(scene):
    assert scene.cli.json("status", code=None)["stalls"] == []
    assert [each["status"] for each in scene.cli.json("doctor", code=None)][1] == "ok"
    assert not any(each["value"] for each in scene.metrics("stalled"))
    assert scene.metrics("lag_seconds")[0]["value"] == 0


@pytest.mark.parametrize("line", ["pause job --for 1d", "pause --all --for 1d", "env off default"])
@pytest.mark.parametrize("has_loop", [True, False])
def test_what_is_paused_is_not_stalled(scene, line, has_loop):
    scene.begin(every="1m", overlap="queue")
    scene.work(minutes=1)
    scene.cli(line)
    scene.work(minutes=10) if has_loop else (scene.stop_loop(), scene.clock.advance(minutes=10))
    if not has_loop:
        scene.cli("host retire here --yes")
    assert_content(scene)


def test_nor_is_a_wait_a_retry_jitter_a_long_run_or_a_schedule_that_is_off(scene):
    bench = scene.bench
    deploy(scene.ws, 'name = "slow"\n[[steps]]\nwait_for = "1d"\n')
    bench.add("waits", now=True, flow="slow")
    bench.add("retries", now=True, command="false", retries=1, retry_delay="1d")
    bench.add("jittered", cron="1 12 * * *", jitter="12h")
    bench.add("idle", every="1m", off=True)
    bench.settle()
    scene.begin()
    scene.work(minutes=5)
    assert bench.states(None) == ["waiting", "retrying", "running"]
    assert_content(scene)


def test_nor_is_a_backfill_that_has_just_begun(scene):
    scene.bench.add(cron="0 9 * * *", command=GATED)
    scene.cli("backfill job --from 2027-02-01 --to 2027-03-01")
    scene.bench.step_until(lambda: scene.bench.runs()[0].pid)
    # The keeper stamped its start by the machine's clock.
    scene.ws.store.runs.update(scene.bench.runs()[0], started_at=scene.clock.now)
    assert_content(scene)


def test_a_short_wait_is_lag_but_no_stall(scene):
    scene.bench.add(now=True, host="gpu")
    scene.work()
    scene.work(seconds=80)
    status = scene.cli.json("status")
    assert (status["stalls"], status["lag_seconds"]) == ([], 80)


@pytest.mark.databases("sqlite")
async def test_retiring_a_host_ends_its_stall_and_its_series(scene):
    fall_silent(scene)
    scene.work(seconds=100)
    assert len(scene.metrics("loop_up")) == 2
    async with using(scene.ws) as user:
        await user.until("scheduler host retire far")
        scene.cli("host retire far --yes")
        await user.until(lambda: "has been silent" not in user.text)
    assert_content(scene)
    assert 'host="far"' not in scene.cli("metrics").out


def test_a_frozen_loop_is_not_up_even_with_nothing_due(scene):
    scene.clock.advance(seconds=100)
    assert [each["value"] for each in scene.metrics("loop_up")] == [0]
    assert [each["cause"] for each in scene.cli.json("status")["stalls"]] == ["loop_frozen"]
