import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from scheduler_tui.engine.daemon.delivery import send_pending
from tests.support.alerts import rule, serving_hook

on_sqlite = pytest.mark.databases("sqlite")


@pytest.fixture(autouse=True)
def _no_services(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def running(bench):
    bench.step()
    assert bench.loop.folder.loop_lock.acquire()
    yield
    bench.loop.folder.loop_lock.release()


def failed(cli):
    checks = cli.json("doctor", code=1)
    return {each["name"]: each["message"] for each in checks if each["status"] == "failed"}


def test_a_sound_set_up_passes(bench, cli, running):
    bench.add(every="1h")
    names = [check["name"] for check in cli.json("doctor")]
    assert set(names) >= {"loop", "service", "zones", "permissions", "disk", "store", "schedules"}


def test_no_loop_fails(cli):
    assert list(failed(cli)) == ["loop"]


def test_a_loop_that_hangs_or_is_in_trouble_fails(bench, cli, running):
    bench.clock.advance(minutes=5)
    assert "done nothing for 5m" in failed(cli)["loop"]
    bench.loop.folder.trouble.write_text("the disk is full")
    assert "the disk is full" in failed(cli)["loop"]


def test_a_missing_program_fails_unless_its_schedule_is_off(bench, cli, running):
    bench.add(every="1h", command="no-such-program --all")
    assert "no-such-program is not on the job's PATH" in failed(cli)["schedules"]
    cli("off job")
    cli("doctor")


def test_a_zone_with_no_data_fails(bench, cli, running):
    schedule = bench.add(every="1h")
    spec = replace(schedule.spec, when=replace(schedule.spec.when, zone="Europe/Atlantis"))
    with bench.ws.transaction():
        bench.ws.store.schedules.update(schedule, spec=spec)
    assert "Europe/Atlantis" in failed(cli)["zones"]


def test_a_full_disk_fails(cli, running, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=3 << 20))
    assert "3 MiB" in failed(cli)["disk"]


def test_a_failing_message_fails(bench, cli, running):
    with serving_hook() as hook:
        hook.status = 404
        rule(bench, on="failed", url=hook.url("/s3cret"))
        bench.add(now=True, command="false")
        bench.settle()
        send_pending(bench.ws)
    assert re.fullmatch(r"rule 1 cannot reach \S+/\*\*\*: .*404.*", failed(cli)["alerts"])


@on_sqlite
def test_a_store_that_others_can_write_fails(cli, running, home):
    (home / "scheduler.db").chmod(0o666)
    assert "chmod go=" in failed(cli)["permissions"]


@on_sqlite
def test_a_damaged_store_fails(cli, home):
    cli("add job --every 1h -- true")
    with (home / "scheduler.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert "damaged" in failed(cli)["store"]
    (home / "scheduler.db").write_text("a shopping list, and no database")
    assert "not a scheduler store" in failed(cli)["store"]


def test_metrics(bench, cli, running):
    bench.add('say "hi" \\ é', every="1m", command="test $SCHEDULER_RUN_ID = 1")
    bench.add("idle", every="1m", off=True)
    for _ in range(3):
        bench.settle(minutes=1)
    bench.clock.advance(seconds=75)
    lines = cli("metrics").out.splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    labels = r'{schedule="say \"hi\" \\ é",environment="default"}'
    assert values["scheduler_schedule_failure_streak" + labels] == "2"
    assert values["scheduler_schedule_last_success_timestamp_seconds" + labels] == "1803902460.0"
    assert values['scheduler_schedules{status="off"}'] == values["scheduler_loops"] == "1"
    assert (values["scheduler_inbox_runs"], values["scheduler_lag_seconds"]) == ("2", "15.0")
    declared = [line.split()[2] for line in lines if line.startswith("# TYPE")]
    assert sorted(declared) == sorted(
        {re.sub(r"(_bucket|_sum|_count)?({.*)?$", "", name) for name in values}
    )
