"""A log that nobody reads stops nothing."""

import os
from contextlib import suppress

import pytest

from tests.support.alerts import rule, serving_hook
from tests.support.cli import Cli
from tests.support.keeper import eventually


class FullPipe:
    def __init__(self):
        self.reader, self.writer = os.pipe()
        os.set_blocking(self.reader, False)
        os.set_blocking(self.writer, False)
        with suppress(BlockingIOError):
            while True:
                os.write(self.writer, b"\0" * 4096)
        os.set_blocking(self.writer, True)
        self.streams = {"stdout": self.writer, "stderr": self.writer}
        self._said = b""

    def read(self):
        with suppress(BlockingIOError):
            self._said += os.read(self.reader, 1 << 20).replace(b"\0", b"")
        return self._said.decode()


@pytest.fixture
def pipe():
    full = FullPipe()
    yield full
    os.close(full.reader)
    os.close(full.writer)


def test_jobs_go_on_and_the_dropped_lines_are_counted(live, daemons, pipe):
    cli = Cli(live.ws.store.location, live.ws.clock)
    daemon = daemons.launch("daemon", **pipe.streams)
    for name in ("first", "second"):
        live.add(name, now=True)
        eventually(lambda name=name: live.states(name) == ["succeeded"])
    # That it is running, and each job's start and end.
    eventually(lambda: "dropped 5 lines" in cli("doctor", code=None).out)
    eventually(lambda: "dropped 5 lines" in pipe.read())
    eventually(lambda: "dropped" not in cli("doctor", code=None).out.replace("the_dropped", ""))
    daemon.process.terminate()
    assert daemon.exit_code() == 0
    assert "the daemon has stopped" in pipe.read()


def test_messages_go_on_after_a_complaint_and_the_daemon_stops(live, daemons, pipe):
    daemon = daemons.launch("daemon", **pipe.streams)
    with serving_hook() as failing, serving_hook() as hook:
        failing.status = 500
        for name, target in (("first", failing), ("second", hook)):
            live.add(name, every="1h")
            rule(live, on="succeeded", schedule=name, url=target.url("/"))
            Cli(live.ws.store.location, live.ws.clock)(f"run {name}")
            eventually(lambda target=target: target.requests)
            eventually(lambda: live.ws.store.deliveries.latest_tried(1))
    daemon.process.terminate()
    assert daemon.exit_code() == 0


def test_a_daemon_needs_no_standard_error(live, daemons):
    daemons.launch("daemon", preexec_fn=lambda: os.close(2))
    for name in ("first", "second"):
        live.add(name, now=True)
        eventually(lambda name=name: live.states(name) == ["succeeded"])


def test_a_tick_whose_listing_is_not_read_holds_up_no_job_and_no_later_tick(live, daemons, pipe):
    for name in ("first", "second"):
        live.add(name, now=True)
        daemons.launch("tick", **pipe.streams)
        eventually(lambda name=name: live.states(name) == ["succeeded"])
