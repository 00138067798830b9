"""An install that does not work must not keep a daemon from its jobs for good."""

import sys

import pytest

from scheduler_tui.engine.daemon import program


class SteadyClock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += 10 * seconds


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """The whole of a program, which the test can replace."""
    (mark := tmp_path / "__init__.py").write_text("")
    monkeypatch.setattr(program, "_MARK", mark)
    monkeypatch.setattr(program, "_PACKAGES", [tmp_path])
    monkeypatch.setattr(program, "SCHEDULER", (sys.executable, "-S", mark))
    monkeypatch.setattr(program, "time", SteadyClock())
    return mark


def test_it_gives_up_on_a_broken_install_and_takes_the_next(mark):
    said = []
    monitor = program.ProgramMonitor(said.append, lambda: False)
    assert not monitor.is_replaced()
    mark.write_text("raise ImportError")
    assert not monitor.is_replaced()
    program.time.now += program.PATIENCE
    before = program.time.now
    assert not monitor.is_replaced()
    assert (program.time.now, len(said)) == (before, 1)
    mark.write_text("pass")
    program.time.now += program.PATIENCE
    assert monitor.is_replaced()


def test_a_daemon_that_is_told_to_stop_meanwhile_does_not_restart(mark):
    monitor = program.ProgramMonitor(pytest.fail, lambda: program.time.now > 0)
    mark.write_text("pass")
    assert not monitor.is_replaced()
