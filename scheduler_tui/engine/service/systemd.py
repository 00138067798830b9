"""What the daemon and systemd tell each other."""

import os
import socket
from contextlib import suppress

from scheduler_tui.engine.service.manager_calls import ask

# Seconds that a daemon may take to start, in which it may have a large store to migrate.
START_UP = 900


def tell_ready() -> None:
    _notify(f"READY=1\nWATCHDOG_USEC={os.environ.get('WATCHDOG_USEC', 0)}")


def tell_alive() -> None:
    _notify("WATCHDOG=1")


def tell_restarting() -> None:
    _notify(f"WATCHDOG_USEC={START_UP * 1_000_000}")


def _notify(state: str) -> None:
    """It is one datagram, and systemd's own bindings would have to be compiled."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            # A leading @ stands for the NUL of an abstract address.
            target = "\0" + address[1:] if address[0] == "@" else address
            link.sendto(state.encode(), socket.MSG_DONTWAIT, target)


def is_shutting_down() -> bool:
    """Whether this process's manager is ending all that it runs, and not just this service."""
    if "INVOCATION_ID" not in os.environ:
        return False
    manager = "--user" if "MANAGERPID" in os.environ else "--system"
    return ask("systemctl", manager, "is-system-running")[1] == "stopping"
