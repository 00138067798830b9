"""Whatever keeps due work from starting, four places say so within two minutes."""

from contextlib import ExitStack
from typing import get_args

import pytest

from scheduler_tui.model.alerts.stall import StallCause
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from tests.support.app.pilot import LARGE, using
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps
from tests.support.hosts import Fleet
from tests.support.samples.stalls import CASES, Scene, fall_silent


@pytest.fixture
def scene(bench, cli, store_location, clock, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    with ExitStack() as stack:
        fleet = Fleet(store_location, tmp_path, clock)
        stack.callback(fleet.close)
        yield Scene(bench, cli, fleet, stack)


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
        ("a_drained_host", "drained"),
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


def test_nor_is_the_time_that_a_question_took(scene):
    deploy(scene.ws, flow_of_steps('approve = "Go?"', 'run = "true"\nhost = "far"'))
    scene.bench.add(now=True, flow="f")
    scene.work()
    scene.work(hours=8)
    scene.cli("approve 1")
    scene.work()
    assert find_stalls(scene.ws).found == []


def test_a_branch_that_waits_does_not_hide_one_that_is_stalled(scene):
    steps = 'wait_for = "1d"', 'run = "true"\nhost = "far"\nneeds = []'
    deploy(scene.ws, flow_of_steps(*steps))
    scene.bench.add(now=True, flow="f")
    scene.work()
    scene.work(minutes=5)
    assert [each.cause for each in find_stalls(scene.ws).found] == ["host"]


def test_the_items_of_one_run_are_no_pile_of_runs(scene):
    deploy(scene.ws, flow_of_steps(f'for_each = {[0] * 16}\npool = "one"\nrun = "{GATED}"'))
    scene.bench.add(now=True, flow="f")
    scene.bench.step_until(lambda: scene.bench.runs()[0].pid)
    scene.work(minutes=5)
    (stall,) = find_stalls(scene.ws).found
    assert not stall.needs_action
    assert stall.message.startswith("1 run of job waits for pool one")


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
