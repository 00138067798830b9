"""Calls of a service manager's programs: systemctl, loginctl and launchctl."""

import os
import subprocess
from contextlib import suppress

from scheduler_tui.errors import SchedulerError

_PATIENCE = 60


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
