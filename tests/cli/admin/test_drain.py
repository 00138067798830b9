"""`host drain`, `host undrain`, and the hosts' versions."""

from concurrent.futures import ThreadPoolExecutor

from scheduler_tui import __version__
from scheduler_tui.workspace.runs.actions import run_now
from tests.support.bench import GATED
from tests.support.flows import deploy, flow_of_steps


def drain_of(cli, name="a"):
    return next(each["drain"] for each in cli.json("host list") if each["name"] == name)


def test_it_records_what_ends_and_takes_nothing_new_through_a_restart(cli, bench, fleet, clock):
    a = fleet.join("a")
    bench.add("old", now=True, command=GATED)
    fleet.work_until(lambda: bench.states("old") == ["running"], a)
    assert "a is draining, with 1 run (1) left" in cli("host drain a --reason kernel").out
    bench.add(now=True)
    bench.open_gate()
    fleet.work_until(lambda: bench.states(None) == ["succeeded", "queued"], a)
    a.close()
    a = fleet.join("a")
    a.step()
    assert (drain_of(cli), bench.states(), a.next_due) == ("drained", ["queued"], None)
    assert cli.json("status", code=None)["drained"] == ["a"]
    assert "Drained" in cli("status", code=None).out
    assert "a has been drained" in cli("doctor", code=None).out

    assert cli.json("host undrain a")["drain"] is None
    fleet.work_until(lambda: bench.states() == ["succeeded"], a)
    assert "was not drained" in cli("host undrain a").out
    changes = [(each["action"], each["reason"]) for each in cli.json("history")]
    assert [each for each in changes if "host" in each[0]] == [
        ("undrain_host", None),
        ("drain_host", "kernel"),
    ]
    assert "did you mean" in cli("host drain aa", code=3).err


def test_it_claims_nothing_even_before_it_has_heard_of_the_drain(cli, bench, fleet, clock):
    a, b = fleet.join("a"), fleet.join("b")
    bench.add("old", now=True, command=GATED)
    bench.add(every="10s")
    fleet.work_until(lambda: bench.runs("old") and bench.runs("old")[0].pid, a)
    bench.open_gate()
    fleet.work_until(a.keeper.drain)
    cli("host drain a")
    clock.advance(seconds=10)
    a.step()
    assert bench.states(None) == ["succeeded", "queued"]
    fleet.work_until(lambda: bench.states() == ["succeeded"], a, b)
    assert bench.runs()[0].host == "b"


def test_a_flow_stays_for_its_files_until_it_waits(cli, bench, fleet, clock):
    a, b = fleet.join("a"), fleet.join("b")
    # Or b would see to its runs, on SQLite.
    assert a.folder.loop_lock.acquire()
    second = """run = '[ "$SCHEDULER_ATTEMPT" = 2 ]'\nretries = 1"""
    steps = f"run = '{GATED}'", second, "wait_for = '1m'", "run = 'true'"
    deploy(bench.ws, flow_of_steps(*steps))
    bench.add(now=True, flow="f")
    fleet.work_until(lambda: bench.runs() and bench.runs()[0].pid, a)
    cli("host drain a")
    bench.open_gate()
    fleet.work_until(lambda: bench.states() == ["retrying"], a, b)
    assert drain_of(cli) == "draining"
    clock.advance(seconds=10)
    fleet.work_until(lambda: bench.states() == ["waiting"], b, a)
    assert drain_of(cli) == "drained"
    clock.advance(minutes=1)
    fleet.work_until(lambda: bench.states() == ["succeeded"], a, b)
    assert [each.host for each in bench.ws.store.attempts.of_run(1)] == ["a", "a", "a", "b"]


def test_waiting_ends_with_the_last_run_or_when_it_would_be_in_vain(cli, bench, fleet, clock):
    a = fleet.join("a")
    bench.add(now=True, command=GATED)
    fleet.work_until(lambda: bench.states() == ["running"], a)
    clock.advance(minutes=2)
    assert "scheduler host retire a" in cli("host drain a --wait", code=1).err
    a.step()
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(cli.json, "host drain a --wait")
        bench.open_gate()
        fleet.work_until(waiting.done, a)
    assert (waiting.result()["drain"], waiting.result()["running"]) == ("drained", 0)


def test_a_tick_on_a_drained_host_starts_nothing_and_ends(cli, bench):
    cli("tick --host a")
    cli("host drain a")
    bench.add(manual=True)
    run_now(bench.ws, "job")
    cli("tick --host a")
    assert bench.states() == ["queued"]


def test_versions_are_listed_and_doctor_notices_a_mix(cli, bench, fleet):
    def said():
        checks = cli.json("doctor", code=None)
        return [(each["status"], each["message"]) for each in checks if each["name"] == "hosts"]

    for name in "ab":
        loop = fleet.join(name)
        assert loop.folder.loop_lock.acquire()
        loop.step()
    assert said() == [("ok", f"all 2 running hosts have {__version__}")]
    hosts = bench.ws.store.hosts
    hosts.update(hosts.named("b"), version="9.1")
    assert [each["version"] for each in cli.json("host list")] == [__version__, "9.1"]
    assert "9.1" in cli("host list").out
    ((status, message),) = said()
    assert status == "warning"
    assert f"{__version__} on a; 9.1 on b" in message


def test_a_flow_that_stays_waits_behind_no_run_that_waits_for_the_drain(cli, bench, fleet):
    a = fleet.join("a")
    assert a.folder.loop_lock.acquire()
    bench.add("holder", now=True, pool="db", command=GATED)
    bench.add("next", now=True, pool="db")
    deploy(bench.ws, flow_of_steps("run = 'true'", "run = 'true'\npool = 'db'"))
    bench.add(now=True, flow="f")
    fleet.work_until(lambda: [run.reason for run in bench.runs()] == ["pool"], a)
    cli("host drain a")
    a.step()
    assert cli("runs").out.count("waits for pool db") == 2
    bench.open_gate()
    fleet.work_until(lambda: drain_of(cli) == "drained", a)
    assert bench.states(None) == ["succeeded", "queued", "succeeded"]
    cli("host undrain a")
    fleet.work_until(lambda: bench.states("next") == ["succeeded"], a)
