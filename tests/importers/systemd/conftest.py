"""A machine's folder of units, and a stand-in for systemctl and journalctl."""

import os
import textwrap

import pytest

# A unit is "running" from its start until `gate` is there, or it is stopped.
SYSTEMCTL = """#!/bin/sh
cd "$(dirname "$0")" && shift
echo "$*" >> calls
case $1 in
  start) echo "line one" >> journal; [ ! -e refusal ] || { cat refusal >&2; exit 1; } ;;
  stop) echo Stopped >> journal ;;
  show) [ -e gate ] && echo "line two" >> journal && cat gate || echo ActiveState=active ;;
  list-timers) cat timers ;;
esac
"""
JOURNALCTL = """#!/bin/sh
cd "$(dirname "$0")" && touch journal && cp journal seen
for flag; do case $flag in --sync) exit ;; --after-cursor=*) after=${flag#*=} ;; esac; done
tail -n +$((${after:-0} + 1)) seen
echo "-- cursor: $(wc -l < seen)"
"""


@pytest.fixture(autouse=True)
def stand_in(tmp_path, monkeypatch):
    folder = tmp_path / "stand-in"
    folder.mkdir()
    for name, script in (("systemctl", SYSTEMCTL), ("journalctl", JOURNALCTL)):
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setenv("SCHEDULER_ROOT", str(tmp_path / "machine"))
    return folder


class Units:
    def __init__(self, root):
        self.root = root
        self.folder = root / "etc/systemd/system"

    def write(self, name, text, folder=None):
        file = (self.root / folder if folder else self.folder) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def add(self, name="job", timer="OnCalendar=daily", service="ExecStart=/bin/true", folder=None):
        self.write(f"{name}.service", f"[Service]\n{textwrap.dedent(service)}", folder)
        file = self.write(f"{name}.timer", f"[Timer]\n{textwrap.dedent(timer)}", folder)
        return file if "@" in name else self.enable(file)

    def enable(self, file, name=None):
        link = file.parent / "timers.target.wants" / (name or file.name)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to("/" / file.relative_to(self.root))
        return file


@pytest.fixture
def units(tmp_path):
    return Units(tmp_path / "machine")
