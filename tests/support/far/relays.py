"""Finding and killing the relay of one host's folder."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from scheduler_tui.keeper.processes import all_pids, is_alive
from tests.support.keeper import eventually


def arguments_of(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes().decode(errors="replace").split("\0")
    return []


def relay_pids(folder):
    return [pid for pid in all_pids() if str(folder.relay) in arguments_of(pid)]


def kill_relay(folder):
    """Returns whether there was one."""
    pids = relay_pids(folder)
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, pids)))
    return bool(pids)
