import psutil
import pytest

from scheduler_tui.engine.daemon.maintenance import Maintenance
from scheduler_tui.engine.daemon.runner import Runner
from tests.support.alerts import serving_hook
from tests.support.keeper import eventually


@pytest.fixture
def hook():
    with serving_hook() as hook:
        yield hook


@pytest.fixture
def detach(cli):
    yield lambda *flags: cli.process("daemon --detach --json", *flags).json["pid"]
    cli.process("daemon --stop")


def test_add_list_test_and_remove_show_no_secret(cli, hook):
    url = f"json://me:s3cret@{hook.address}/s3cret-path"
    shown = [cli("notify add --on failed --on lost --url -", stdin=f"\ufeff{url}\r\n")]
    (rule,) = cli.json("notify list")
    assert (rule["on"], rule["url"]) == (["failed", "lost"], f"json://***@{hook.address}/***")
    shown.append(cli("notify test"))
    assert "(a test)" in hook.bodies("/s3cret-path")[0]["title"]
    hook.status = 401
    shown.append(cli("notify test 1", code=1))
    assert "401" in shown[-1].out
    shown += map(cli, ["notify", "notify list --csv", "notify remove 1", "history --json"])
    assert not any("s3cret" in each.out + each.err for each in shown)
    assert cli.json("notify list") == []
    cli("notify remove 1", code=3)


def test_a_command_is_tried_only_by_its_id(cli):
    cli("notify add --on failed --command", 'test "$DATA_event_test" = true')
    cli("notify add --on failed --command false")
    cli("notify test", code=2)
    assert [each["ok"] for each in cli.json("notify test 1 2", code=1)] == [True, False]


def test_events_are_listed_and_filtered(bench, cli):
    bench.add("good", now=True)
    bench.settle()
    bench.add("bad", now=True, command="false")
    bench.settle()
    assert [each["kind"] for each in cli.json("events")] == ["failed", "succeeded", "loop_started"]
    assert [each["run"] for each in cli.json("events good")] == [1]
    assert [each["schedule"] for each in cli.json("events --kind failed,lost")] == ["bad"]
    assert "exit code 1" in cli("events --limit 1").out
    cli("events --kind bang", code=2)


def test_a_daemon_pings_alerts_and_tells_of_its_own_stop(cli, hook, detach, tmp_path):
    cli.process("notify add --on failed,loop_stopped --url", hook.url())
    cli.process("notify add --on loop_stopped --command", f"touch '{tmp_path}/stopped'")
    daemon = psutil.Process(detach("--ping", hook.url("/s3cret")))
    assert "s3cret" not in " ".join(daemon.cmdline())
    cli.process("add job --now -- false")
    eventually(lambda: hook.bodies() and hook.bodies("/s3cret"))
    cli.process("daemon --stop")
    eventually(lambda: len(hook.bodies()) == 2 and (tmp_path / "stopped").exists())
    assert [body["kind"] for body in hook.bodies()] == ["failed", "loop_stopped"]


def test_runs_go_on_while_a_target_keeps_silent(cli, hook, detach, tmp_path):
    cli.process("notify add --on succeeded --url", hook.url("/silent"))
    daemon = psutil.Process(detach())
    cli.process("add job --every 1s -- true")
    eventually(lambda: hook.requests)
    (sender,) = [child for child in daemon.children() if "notify" in child.cmdline()]
    assert "silent" not in " ".join(sender.cmdline())
    # Frozen, the sender stays in the middle of its try for as long as the test needs.
    sender.suspend()
    try:
        done = len(cli.json("runs --state succeeded"))
        eventually(lambda: len(cli.json("runs --state succeeded")) >= done + 2)
    finally:
        cli.process("off job")
        sender.resume()
        hook.released.set()


def test_a_run_that_is_waited_for_with_no_loop_still_alerts(cli, hook):
    cli.process("notify add --on failed --url", hook.url())
    cli.process("add job --every 1d -- false")
    cli.process("run job --wait", code=1)
    eventually(hook.bodies)


def test_a_loop_in_trouble_does_not_ping(ws, hook):
    runner = Runner(ws, "here", "daemon")
    runner.maintenance.ping_url = hook.url()
    tended = []
    runner.maintenance.tend = lambda: tended.append(Maintenance.tend(runner.maintenance))
    with ws.transaction():
        ws.store.seal("a copy")
    runner.serve(runner.stop)
    assert (tended, hook.requests) == ([], [])


def test_a_ping_must_be_a_web_address(cli):
    assert "--ping" in cli("daemon --detach --ping example.com/up", code=2).err
