"""What the daemon and systemd tell each other, and calls of a service manager's programs."""

import os
import socket
import subprocess
from contextlib import suppress

from scheduler_tui.errors import SchedulerError

# Seconds that a daemon may take to start, in which it may have a large store to migrate.
START_UP = 900
_PATIENCE = 60


def tell_ready() -> None:
    _notify(f"READY=1\nWATCHDOG_USEC={os.environ.get('WATCHDOG_USEC', 0)}")


def tell_alive() -> None:
    _notify("WATCHDOG=1")


def tell_restarting() -> None:
    _notify(f"WATCHDOG_USEC={START_UP * 1_000_000}")


def _notify(state: str) -> None:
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


def ask(*argv: str) -> tuple[int, str]:
    """Its exit code, and what it said."""
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | _own_manager(),
            timeout=_PATIENCE,
        )
    except OSError as error:
        return 127, error.strerror or "it cannot be run"
    except subprocess.TimeoutExpired:
        return 1, f"no answer in {_PATIENCE} s"
    return done.returncode, " ".join(done.stdout.decode(errors="replace").split())


def failure_of(*argv: str) -> str | None:
    code, said = ask(*argv)
    return f"`{' '.join(argv)}` failed ({said or f'exit code {code}'})" if code else None


def require(*argv: str) -> None:
    if failure := failure_of(*argv):
        raise SchedulerError(failure)


def _own_manager() -> dict[str, str]:
    """Under `sudo -u` and `su` the way to the user's manager is not set, or is another user's."""
    with suppress(KeyError, OSError):
        if os.stat(os.environ["XDG_RUNTIME_DIR"]).st_uid == os.geteuid():
            return {}
    folder = f"/run/user/{os.geteuid()}"
    return {"XDG_RUNTIME_DIR": folder, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus"}
