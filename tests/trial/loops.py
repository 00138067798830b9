"""Real daemons to kill. They are forked from a process that has done the imports, to save time."""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from scheduler_tui.workspace.spool import HostFolder
from tests.support.far.relays import kill_relay
from tests.support.keeper import eventually

PRELOADED = [
    "scheduler_tui.cli.main",
    "scheduler_tui.cli.admin.daemon",
    "scheduler_tui.cli.workspace",
    "scheduler_tui.engine.daemon.process",
    "storage.postgres.connection",
]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([*PRELOADED, __name__])


def _run_daemon(environment, host, log):
    from scheduler_tui.cli.main import main

    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    sys.argv = ["scheduler", "daemon", "--host", host]
    main()


class Daemon:
    def __init__(self, ws, host, environment, log):
        self._ws = ws
        self.host = host
        self._arguments = (environment, host, log)
        self._process = None

    @property
    def pid(self):
        return self._process.pid

    def start(self):
        self._process = _FORKS.Process(target=_run_daemon, args=self._arguments, daemon=True)
        self._process.start()

    def wait_until_running(self):
        def has_arrived():
            assert self._process.is_alive(), Path(self._arguments[2]).read_text()[-2000:]
            host = self._ws.store.hosts.named(self.host)
            return host and host.pid == self.pid

        eventually(has_arrived)

    def is_alive(self):
        return self._process.is_alive()

    def send(self, number):
        os.kill(self.pid, number)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.join()
            self._process.close()
            self._process = None

    def kill_relay(self):
        """Returns whether it had one."""
        home = self._arguments[0]["SCHEDULER_HOME"]
        spool = Path(home) if self._ws.store.is_server else self._ws.spool.path
        return any(kill_relay(HostFolder(each)) for each in spool.glob(f"**/hosts/{self.host}"))

    def kill_keepers(self):
        """Returns their names."""
        names = []
        for child in psutil.Process(self.pid).children():
            with suppress(psutil.Error):
                homes = [Path(word) for word in child.cmdline() if "/keepers/" in word]
                if homes:
                    names.append(homes[0].name)
                    child.send_signal(signal.SIGKILL)
        return names
