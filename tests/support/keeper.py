"""A real keeper in a temporary folder, and the few moves that tests make with it."""

import os
import signal
import time
from contextlib import suppress

from scheduler_tui.keeper.client import Keeper
from scheduler_tui.keeper.job import Job
from scheduler_tui.keeper.journal import Exited, Journal
from scheduler_tui.keeper.output import read_tail
from scheduler_tui.keeper.processes import is_same_process, process_start
from scheduler_tui.keeper.sessions import kill


def eventually(probe, seconds=60, complaint=lambda: "it never happened"):
    began = time.monotonic()
    while not (found := probe()):
        waited = time.monotonic() - began
        assert waited < seconds, complaint()
        # Less often as the wait goes on, which leaves the processor to other tests.
        time.sleep(min(0.005 + waited / 10, 0.06))
    return found


def is_running(pid):
    return is_same_process(pid, process_start(pid))


def shell_job(folder, attempt, command, **changes):
    return Job(
        attempt=attempt,
        argv=["/bin/sh", "-c", command],
        cwd=str(folder),
        env={"PATH": "/usr/bin:/bin"},
        stdin=None,
        data="{}",
        output=str(folder / "output" / str(attempt)),
        output_limit=1 << 20,
        timeout=None,
        user=None,
        env_file=None,
    )._replace(**changes)


class Rig:
    def __init__(self, folder, grace=0.3):
        self.folder = folder
        self.keeper = Keeper(folder / "keepers", grace=grace)
        self.home = folder / "keepers" / self.keeper.name
        self.journal = Journal(folder / "keepers", self.keeper.name)
        self.starts, self.exits = {}, {}
        self._attempts = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.keeper.close()
        self.look()
        for started in self.starts.values():
            if started.pid and is_same_process(started.pid, started.process_start):
                kill([started.pid])
        if self.journal.keeper_alive():
            with suppress(ProcessLookupError):
                os.kill(self.keeper.pid, signal.SIGKILL)

    def look(self):
        for entry in self.journal.read():
            (self.exits if isinstance(entry, Exited) else self.starts)[entry.attempt] = entry
        return self

    def launch(self, command, **changes):
        self._attempts += 1
        self.keeper.launch([shell_job(self.folder, self._attempts, command, **changes)])
        return self._attempts

    def started(self, attempt):
        eventually(lambda: attempt in self.look().starts and self.starts[attempt].pid)
        return self.starts[attempt]

    def exited(self, attempt):
        return eventually(lambda: self.look().exits.get(attempt))

    def run(self, command, **changes):
        return self.exited(self.launch(command, **changes))

    def printed(self, attempt):
        return read_tail(self.folder / "output" / str(attempt), 1 << 24)

    def output_of(self, command, **changes):
        ended = self.run(command, **changes)
        assert ended.exit_code == 0, (ended, self.printed(ended.attempt))
        return self.printed(ended.attempt).decode()
