import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scheduler_tui.cli.admin import service as service_command
from scheduler_tui.cli.dispatch import run
from scheduler_tui.engine.service import accounts
from scheduler_tui.engine.service import install as service
from scheduler_tui.engine.service.files import systemd_unit
from scheduler_tui.workspace import places
from tests.support.alerts import stand_in

pytestmark = pytest.mark.databases("sqlite")
ANALYZE = shutil.which("systemd-analyze")


@pytest.fixture(autouse=True)
def calls(monkeypatch, tmp_path):
    """No test here can reach the machine's own services."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setattr(service, "_is_launchd", lambda: False)
    monkeypatch.setattr(service_command, "_START_UP", 0)
    monkeypatch.setattr(places, "SYSTEM_UNITS", tmp_path / "system")
    monkeypatch.setattr(service, "_is_root", lambda: False)
    for name in ("systemctl", "launchctl"):
        stand_in(monkeypatch, tmp_path / "bin", name)
    return stand_in(monkeypatch, tmp_path / "bin", "loginctl", "echo Linger=yes")


@pytest.fixture
def unit(tmp_path):
    return tmp_path / ".config/systemd/user/scheduler.service"


def test_install_and_remove(ws, cli, calls, unit):
    printed = cli("service print --ping http://127.0.0.1/up --label gpu").out
    assert not unit.exists()
    assert service.installed_service(ws) is None
    cli("service install --ping http://127.0.0.1/up --label gpu")
    assert (unit.read_text(), unit.stat().st_mode & 0o777) == (printed, 0o600)
    assert "KillMode=process\n" in printed
    assert "-m scheduler_tui daemon --label gpu\n" in printed
    assert service.installed_service(ws) == unit
    cli("service remove")
    assert not unit.exists()
    assert calls.read_text().splitlines() == [
        f"loginctl show-user {os.getuid()} -p Linger",
        "systemctl --user daemon-reload",
        "systemctl --user enable scheduler.service",
        "systemctl --user restart scheduler.service",
        "systemctl --user disable --now scheduler.service",
        "systemctl --user daemon-reload",
    ]
    cli("service remove", code=3)


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")
def test_roots_service_is_the_systems_and_its_unit_has_no_secret(cli, calls, monkeypatch, tmp_path):
    monkeypatch.setattr(service, "_is_root", lambda: True)
    unit, secrets = tmp_path / "system/scheduler.service", tmp_path / "system/scheduler.env"
    assert cli.json("service install", "--ping", 'http://127.0.0.1/$a"b')["path"] == str(unit)
    assert {"User=root", f"EnvironmentFile={secrets}"} < set(unit.read_text().splitlines())
    assert "127.0.0.1/" not in unit.read_text()
    assert 'SCHEDULER_PING="http://127.0.0.1/\\$a\\"b"\n' in secrets.read_text()
    assert [each.stat().st_mode & 0o777 for each in (unit, secrets)] == [0o644, 0o600]
    assert places.service_users() == ["root"]
    assert "no user nobody-at-all" in cli("service install --user nobody-at-all", code=2).err
    cli("service remove")
    assert list(unit.parent.iterdir()) == []
    assert "--user" not in calls.read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")
def test_print_names_the_store_that_install_would(capsys, monkeypatch, tmp_path):
    system = places.Places(tmp_path / "etc", tmp_path / "var")
    for module in (places, accounts):
        monkeypatch.setattr(module, "SYSTEM", system)
    for name in ("SCHEDULER_HOME", "SCHEDULER_STORE", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert run(["service", "print", "--system"]) == 0
    assert f"SCHEDULER_STORE={system.data}/scheduler.db" in capsys.readouterr().out


@pytest.mark.slow
def test_a_store_gets_no_second_service_of_the_other_kind(cli, unit, monkeypatch):
    cli("service install")
    monkeypatch.setattr(service, "_is_root", lambda: True)
    assert cli.json("service install")["path"] == str(unit)
    assert "service remove" in cli("service install --system", code=4).err


@pytest.mark.slow
def test_each_store_keeps_its_own_service(cli, unit, tmp_path):
    other = ("--store", tmp_path / "other.db")
    paths = [cli.json("service install", *flags)["path"] for flags in ((), other, (), other)]
    assert paths == [str(unit), str(unit.with_name("scheduler-2.service"))] * 2


@pytest.mark.slow
def test_with_no_user_manager_nothing_is_left_behind(cli, unit, monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path / "bin", "systemctl", "echo Failed to connect >&2; exit 1")
    said = cli("service install", code=1).err
    assert "Failed to connect" in said
    assert "daemon --detach" in said
    assert list(unit.parent.iterdir()) == []


@pytest.mark.slow
def test_refused_linger_is_told_by_install_and_by_doctor(cli, monkeypatch, tmp_path):
    def verdicts():
        checks = cli.json("doctor", code=None)
        return [check["status"] for check in checks if check["name"] == "service"]

    assert verdicts() == ["warning"]
    cli("service install")
    assert verdicts() == ["ok"]
    stand_in(monkeypatch, tmp_path / "bin", "loginctl", "echo Access denied; exit 1")
    assert "sudo loginctl enable-linger" in cli("service install").err
    assert verdicts() == ["failed"]


def test_the_advice_to_use_sudo_keeps_to_the_store(cli, monkeypatch, tmp_path):
    for name in ("systemctl", "loginctl"):
        stand_in(monkeypatch, tmp_path / "bin", name, "exit 1")
    store = tmp_path / "the team's.db"
    said = cli("service install --store", store, code=1).err
    (advice,) = (each for each in said.split("`") if each.startswith("sudo scheduler"))
    assert shlex.split(advice)[-2:] == ["--store", str(store)]


@pytest.mark.parametrize("kind", ["login", "system", "launchd"])
def test_installing_again_names_the_proxy_that_it_drops(cli, monkeypatch, kind):
    if kind == "system" and os.geteuid() != 0:
        pytest.skip("it needs root")
    monkeypatch.setattr(service, "_is_launchd", lambda: kind == "launchd")
    monkeypatch.setattr(service, "_is_root", lambda: kind == "system")
    monkeypatch.setenv("no_proxy", "near")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:3128")
    for _ in range(2):
        assert "no longer" not in cli("service install").err
    monkeypatch.delenv("HTTPS_PROXY")
    assert "no longer has HTTPS_PROXY;" in cli("service install").err


@pytest.mark.parametrize("is_launchd", [False, True])
def test_options_that_no_daemon_remembered_are_kept(cli, monkeypatch, is_launchd):
    """As after an upgrade from 0.1. Another name would leave running jobs with no loop."""
    monkeypatch.setattr(service, "_is_launchd", lambda: is_launchd)
    ping = 'http://127.0.0.1/a%20%%b$$c"d'
    first = cli.json("service install --host web-1 --label gpu --label ssd --ping", ping)
    written = Path(first["path"]).read_text()
    assert "--host web-1 --label gpu --label ssd --ping" in cli("service install").err
    assert Path(first["path"]).read_text() == written
    relabelled = cli("service print --label fast").out
    assert [word in relabelled for word in ("web-1", "fast", "gpu")] == [True, True, False]
    for flags in ("--forget", "--host web-2"):
        assert not re.search("web-1|gpu|PING", cli(f"service print {flags}").out)
    Path(first["path"]).write_text(written[:-20])
    cli("service install")


def test_launchd(cli, calls, monkeypatch, tmp_path):
    monkeypatch.setattr(service, "_is_launchd", lambda: True)
    store = tmp_path / "a <b> & 100%.db"
    cli("service install --store", store)
    path = tmp_path / "Library/LaunchAgents/local.scheduler.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["EnvironmentVariables"]["SCHEDULER_STORE"] == str(store)
    assert (agent["Label"], agent["AbandonProcessGroup"]) == ("local.scheduler", True)
    assert f"launchctl bootstrap gui/{os.getuid()} {path}" in calls.read_text()
    cli("service remove --store", store)
    assert not path.exists()


def test_awkward_words_are_quoted_for_systemd():
    text = systemd_unit(["/a b/%h$x", "$HOME"], {"A": 'x "%i"\n\\$y'})
    assert 'ExecStart="/a b/%%h$x" "$$HOME"\n' in text
    assert 'Environment="A=x \\x22%%i\\x22\\x0a\\x5c$y"\n' in text


@pytest.mark.skipif(not ANALYZE, reason="systemd-analyze is not installed")
def test_systemd_accepts_the_unit_with_spaces_and_percent_signs(cli, unit, monkeypatch, tmp_path):
    folder = tmp_path / "my 100%z tools"
    folder.mkdir()
    (folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    cli("service install --ping http://127.0.0.1/a%20b --store", folder / "s.db")

    def verify():
        variables = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
        command = [ANALYZE, "--user", "--man=no", "verify", str(unit)]
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        return done.returncode, [line for line in done.stderr.splitlines() if unit.name in line]

    assert verify() == (0, [])
    unit.write_text(unit.read_text().replace("%%", "%"))
    assert verify()[1]
